//! YOLOX-nano, on three of VIPeR's people pasted onto grey.

use reid::data::read_image;
use reid::{Image, OnnxDetector};

use super::{assert_boxes, detect, engines};
use crate::data;

/// By OpenCV's scaling and suppression and ONNX Runtime in Python, in the steps of YOLOX's demo.
const PEERS_BOXES: [[f32; 5]; 4] = [
    [131.16, 50.55, 44.06, 122.08, 0.89],
    [232.84, 75.40, 42.79, 120.88, 0.87],
    [32.40, 28.29, 45.12, 126.79, 0.87],
    [263.77, 99.08, 14.85, 62.49, 0.22],
];

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn yolox_gives_the_boxes_of_its_makers_demo() {
    let crops =
        [0, 1, 2].map(|at| read_image(data(&format!("VIPeR/cam_a/00{at}_45.bmp"))).unwrap());
    let pixel = |x: usize, y: usize| {
        let (number, x) = (x.checked_sub(30)? / 100, (x - 30) % 100);
        let y = y.checked_sub(30 + 20 * number).filter(|&y| y < 128 && x < 48)?;
        Some(crops[number].rgb().as_chunks().0[y * 48 + x])
    };
    let frame = Image::from_fn(320, 240, |x, y| pixel(x, y).unwrap_or([90; 3])).unwrap();
    let open = |engine| OnnxDetector::open_with(data("yolox_nano.onnx"), &engine).unwrap();
    let mut found = Vec::from_iter(engines().map(|engine| detect(&open(engine), &frame)));
    found.iter().for_each(|boxes| assert_boxes(boxes, &found[0], 0.01));
    // The second and third are about equally sure.
    found[0][1..3].sort_by(|a, b| b[0].total_cmp(&a[0]));
    assert_boxes(&found[0], &PEERS_BOXES, 0.5);
}
