//! Each graph takes 64 × 64 pixels. It reports one person at a fixed place, and something else
//! beside them, but only if the input is what its makers would give it for the test's frame.

use reid::{Detector, Engine, Image, ImageView, PixelFormat};
use rten_onnx::onnx::DataType;

use super::{Metadata, assert_boxes, detect, engines, open};
use crate::tiny::{ANY, Tiny, value_of};

/// Of the grids with strides of 8, 16 and 32.
const CELLS: usize = 64 + 16 + 4;
const COLOR: [u8; 3] = [200, 100, 50];
/// In the frame, which is 128 wide and 64 high.
const PERSON: [f32; 5] = [32.0, 16.0, 16.0, 32.0, 0.8];
const YOLO: Metadata<'_> = &[("stride", "32"), ("names", "{0: 'car', 1: 'Person', 2: \"dog's\"}")];

fn frame() -> Image {
    Image::from_fn(128, 64, |_, _| COLOR).unwrap()
}

/// The input for the frame: its `color` in these `rows`, and `padding` in the others.
fn input(rows: std::ops::Range<usize>, color: [f32; 3], padding: f32) -> Vec<f32> {
    let level = |at: usize| if rows.contains(&(at / 64 % 64)) { color[at / 4096] } else { padding };
    (0..3 * 4096).map(level).collect()
}

fn yolox() -> Vec<f32> {
    input(0..32, [50.0, 100.0, 200.0], 114.0)
}

fn letterboxed() -> Vec<f32> {
    input(16..48, COLOR.map(|level| f32::from(level) / 255.0), 114.0 / 255.0)
}

fn stretched() -> Vec<f32> {
    input(0..64, COLOR.map(|level| f32::from(level) / 255.0), 0.0)
}

fn normalized() -> Vec<f32> {
    input(0..64, [1.3070, -0.2850, -0.9330], 0.0)
}

/// A graph whose value `is_close` says whether it got the `expected` input.
fn expecting(expected: Vec<f32>) -> Tiny {
    Tiny::taking(&[ANY, 3, 64, 64])
        .weights("expected", &[1, 3, 64, 64], expected)
        .weights("tolerance", &[], [1e-3])
        .node("Sub", &["images", "expected"], "difference", &[])
        .node("Abs", &["difference"], "distances", &[])
        .node("ReduceMax", &["distances"], "worst", &[])
        .with("keepdims", 0)
        .node("Less", &["worst", "tolerance"], "is_close", &[])
}

impl Tiny {
    /// An output of `count` rows. It has the `rows` at their places, and `blank` elsewhere. For
    /// any other input than the expected, its rows are all blank but for their boxes.
    fn table(self, name: &str, count: usize, blank: f32, rows: &[(usize, Vec<f32>)]) -> Self {
        let width = rows[0].1.len();
        let filled = |columns: usize| {
            let mut table = vec![blank; count * width];
            for (place, row) in rows {
                table[place * width..][..columns].copy_from_slice(&row[..columns]);
            }
            table
        };
        let ([right, wrong], shape) = (
            ["right", "wrong"].map(|end| format!("{name}-{end}")),
            [1, count as i64, width as i64],
        );
        let boxes = if blank == 0.0 { 4 } else { 0 };
        self.weights(&right, &shape, filled(width)).weights(&wrong, &shape, filled(boxes)).node(
            "Where",
            &["is_close", &right, &wrong],
            name,
            &[],
        )
    }
}

fn one_table(expected: Vec<f32>, count: usize, rows: &[(usize, Vec<f32>)]) -> Tiny {
    expecting(expected).table("output", count, 0.0, rows).giving(&["output"])
}

fn columns(rows: &[(usize, Vec<f32>)]) -> Tiny {
    let turned = [("perm", &[0, 2, 1][..])];
    one_table(letterboxed(), CELLS, rows)
        .node("Transpose", &["output"], "output0", &turned)
        .giving(&["output0"])
}

#[track_caller]
fn assert_finds_the_person(tiny: &Tiny, metadata: Metadata<'_>, family: &str) {
    for engine in engines() {
        let detector = open(tiny, metadata, &engine).unwrap();
        assert_eq!(detector.family(), family);
        assert_boxes(&detect(&detector, &frame()), &[PERSON], 0.01);
        assert!(detect(&detector, &Image::from_fn(64, 64, |_, _| [9; 3]).unwrap()).is_empty());
    }
}

#[test]
fn yolox_raw_and_decoded() {
    let ln_2 = 2.0_f32.ln();
    let raw = [
        (2 * 8 + 2, vec![0.5, 0.0, 0.0, ln_2, 0.9, 0.8 / 0.9, 0.1]),
        // The same person on the second grid, less sure.
        (64 + 4 + 1, vec![0.25, 0.0, -ln_2, 0.0, 0.9, 0.5, 0.1]),
        (6, vec![0.5, 0.5, 0.0, 0.0, 0.9, 0.3, 0.9]),
    ];
    assert_finds_the_person(&one_table(yolox(), CELLS, &raw), &[], "YOLOX");
    let decoded = [
        (18, vec![20.0, 16.0, 8.0, 16.0, 0.9, 0.8 / 0.9, 0.1]),
        (6, vec![52.0, 4.0, 8.0, 8.0, 0.9, 0.01, 0.9]),
    ];
    assert_finds_the_person(&one_table(yolox(), CELLS, &decoded), &[], "YOLOX");
}

#[test]
fn ultralytics_with_the_person_class_from_its_metadata() {
    let v5 = [
        (7, vec![20.0, 32.0, 8.0, 16.0, 0.9, 0.0, 0.8 / 0.9, 0.0]),
        (9, vec![50.0, 32.0, 8.0, 8.0, 0.9, 0.9, 0.0, 0.0]),
    ];
    let listed = [("stride", "32"), ("names", "['car', 'person', 'dog']")];
    assert_finds_the_person(&one_table(letterboxed(), 3 * CELLS, &v5), &listed, "YOLOv5");

    let v8 = [
        (7, vec![20.0, 32.0, 8.0, 16.0, 0.0, 0.8, 0.0]),
        (8, vec![20.5, 32.0, 8.0, 16.0, 0.0, 0.6, 0.0]),
        (9, vec![50.0, 32.0, 8.0, 8.0, 0.9, 0.3, 0.0]),
    ];
    assert_finds_the_person(&columns(&v8), YOLO, "Ultralytics YOLO");
    let pose = [(7, vec![20.0, 32.0, 8.0, 16.0, 0.8, 21.0, 30.0, 0.9])];
    assert_finds_the_person(
        &columns(&pose),
        &[("task", "pose"), ("names", "{0: 'person'}")],
        "Ultralytics YOLO",
    );
    let segment = columns(&pose).giving(&["output0", "distances"]);
    assert_finds_the_person(
        &segment,
        &[("task", "segment"), ("names", "{0: 'class0'}")],
        "Ultralytics YOLO",
    );

    let chosen =
        [(0, vec![46.0, 28.0, 54.0, 36.0, 0.9, 0.0]), (1, vec![16.0, 24.0, 24.0, 40.0, 0.8, 1.0])];
    assert_finds_the_person(
        &one_table(letterboxed(), 300, &chosen),
        YOLO,
        "Ultralytics YOLO, end to end",
    );
}

/// The person's box in fractions of the frame, and then `rest`.
fn relative(rest: &[f32]) -> Vec<f32> {
    [&[0.3125, 0.5, 0.125, 0.5], rest].concat()
}

#[test]
fn ultralytics_rt_detr_with_all_scores_or_one() {
    for [person, car] in [[&[0.01, 0.8, 0.01][..], &[0.9, 0.01, 0.01]], [&[0.8, 1.0], &[0.9, 0.0]]]
    {
        let tiny = one_table(stretched(), 300, &[(4, relative(person)), (5, relative(car))]);
        assert_finds_the_person(&tiny, YOLO, "Ultralytics RT-DETR");
    }
}

#[test]
fn the_detr_family_with_logits() {
    let odds = 4.0_f32.ln();
    let rf_detr =
        [("rfdetr_inference", r#"{"task":"detect","class_id_to_name":{"1":"car","2":"person"}}"#)];
    for (family, expected, [logits, boxes], queries, classes, person, metadata) in [
        ("DETR", normalized(), ["logits", "pred_boxes"], 100, 92, 1, &[][..]),
        ("Deformable DETR", normalized(), ["logits", "pred_boxes"], 300, 91, 1, &[]),
        ("RT-DETR", stretched(), ["logits", "pred_boxes"], 300, 80, 0, &[]),
        ("RF-DETR", normalized(), ["labels", "dets"], 300, 91, 1, &[]),
        ("RF-DETR", normalized(), ["labels", "dets"], 300, 4, 2, &rf_detr),
    ] {
        let row = |class: usize| {
            let mut row = vec![-30.0; classes];
            // A softmax gives 0.8 too, but only with the last class's logit.
            let shift = if family == "DETR" { 3.0 } else { 0.0 };
            (row[classes - 1], row[class]) = (shift, odds + shift);
            row
        };
        let mut tiny = expecting(expected)
            .table(logits, queries, -30.0, &[(4, row(person)), (5, row(person + 1))])
            .table(boxes, queries, 0.0, &[(4, relative(&[])), (5, relative(&[]))])
            .giving(&[boxes, logits]);
        if family == "DETR" {
            tiny.0.input.push(value_of(DataType::INT64, "pixel_mask", Some(&[ANY, 64, 64])));
        }
        assert_finds_the_person(&tiny, metadata, family);
    }
}

#[test]
fn rt_detr_and_d_fine_as_their_makers_export_them() {
    let mut tiny = expecting(stretched())
        .weights("corners", &[1, 2, 2, 2], [0.25, 0.25, 0.375, 0.75, 0.5, 0.5, 0.9, 0.9])
        .node("Cast", &["orig_target_sizes"], "sizes", &[])
        .with("to", 1)
        .node("Mul", &["corners", "sizes"], "scaled", &[])
        .reshape("scaled", "boxes", &[1, 2, 4])
        .table("column", 2, -1.0, &[(0, vec![0.8]), (1, vec![0.9])])
        .reshape("column", "scores", &[1, 2])
        .integers("classes", &[0, 2])
        .reshape("classes", "labels", &[1, 2])
        .giving(&["boxes", "scores"]);
    tiny.0.input.push(value_of(DataType::INT64, "orig_target_sizes", Some(&[ANY, 2])));
    tiny.0.output.insert(0, value_of(DataType::INT64, "labels", None));
    assert_finds_the_person(&tiny, &[], "RT-DETR");
}

#[test]
fn boxes_end_at_the_frames_edge_in_any_pixel_format() {
    let rows =
        [(0, vec![-4.0, 10.0, 8.0, 24.0, 0.8, 1.0]), (1, vec![8.0, 0.0, 20.0, 15.0, 0.9, 1.0])];
    let detector = open(&one_table(letterboxed(), 300, &rows), YOLO, &Engine::BuiltIn).unwrap();
    assert_boxes(&detect(&detector, &frame()), &[[0.0, 0.0, 16.0, 16.0, 0.8]], 0.01);
    let bgra = [50, 100, 200, 7].repeat(128 * 64);
    let bgra = ImageView::new(&bgra, 128, 64, PixelFormat::Bgra).unwrap();
    assert_eq!(detector.detect(bgra).unwrap(), detector.detect(frame().view()).unwrap());
}

#[test]
fn the_fingerprint_covers_weights_and_classes_but_not_the_engine() {
    let fingerprint = |score, metadata, engine: &Engine| {
        let tiny = columns(&[(7, vec![20.0, 32.0, 8.0, 16.0, 0.0, score, 0.0])]);
        open(&tiny, metadata, engine).unwrap().fingerprint()
    };
    let own = fingerprint(0.8, YOLO, &Engine::BuiltIn);
    assert!(engines().all(|engine| fingerprint(0.8, YOLO, &engine) == own));
    assert_ne!(fingerprint(0.7, YOLO, &Engine::BuiltIn), own);
    assert_ne!(fingerprint(0.8, &[], &Engine::BuiltIn), own);
}

#[test]
fn others_are_refused_with_the_cause() {
    let v8 = columns(&[(7, vec![20.0, 32.0, 8.0, 16.0, 0.8])]);
    let yolov6 = Vec::from_iter((0..CELLS).map(|at| (at, vec![20.0, 32.0, 8.0, 16.0, 1.0, 0.8])));
    let constant = |rows: &[_]| {
        expecting(yolox())
            .table("output", CELLS, 0.0, rows)
            .node("Identity", &["output-right"], "all", &[])
            .giving(&["all"])
    };
    for (tiny, metadata, cause) in [
        (Tiny::embedder(1), &[][..], "`embedding` with shape [1, 24]. Expected are YOLOX's"),
        (one_table(yolox(), 77, &[(0, vec![1.0; 9])]), &[], "[1, 4 + classes, 84]"),
        (constant(&yolov6), &[], "not a known detector"),
        (constant(&[(0, vec![f32::NAN; 6])]), &[], "NaN"),
        (v8.clone(), YOLO, "not a known detector"),
        (v8.clone(), &[("names", "{0: 'face'}")], "no class `person`"),
        (v8, &[("task", "obb")], "no upright boxes"),
    ] {
        let error = open(&tiny, metadata, &Engine::BuiltIn).unwrap_err().to_string();
        assert!(error.contains("tiny.onnx") && error.contains(cause), "{error}");
    }
}
