//! Networks with 8-bit weights, whose products overflow 16 bits.

use reid::Image;
use rten_onnx::onnx::DataType;

use crate::tiny::Tiny;
use crate::{embed, engines};

/// Three channels of four pixels.
const LEVELS: usize = 12;

#[test]
fn products_are_exact() {
    let crop = Image::from_fn(4, 1, |x, _| [255, 250 - x as u8, 240]).unwrap();
    let level = |at: usize| i32::from(crop.rgb()[at % 4 * 3 + at / 4]) - 2;
    let bytes = |filter: usize, at: usize| [255 - at as u8, 127 - at as u8][filter];
    for (kind, zero) in [(DataType::UINT8, 3), (DataType::INT8, 0)] {
        let weight = |filter, at| match kind {
            DataType::INT8 => i32::from(bytes(filter, at) as i8),
            _ => i32::from(bytes(filter, at)) - i32::from(zero),
        };
        let expected = [0, 1]
            .map(|filter| (0..LEVELS).map(|at| level(at) * weight(filter, at)).sum::<i32>() as f32);

        let start = Tiny::taking(&[1, 3, 1, 4])
            .weights("one", &[], [1.0])
            .constant("none", DataType::UINT8, &[], vec![0])
            .constant("two", DataType::UINT8, &[], vec![2])
            .constant("zero", kind, &[], vec![zero])
            .node("QuantizeLinear", &["images", "one", "none"], "levels", &[]);
        let by_filter = (0..2 * LEVELS).map(|at| bytes(at / LEVELS, at % LEVELS)).collect();
        let convolution = start.clone().constant("weights", kind, &[2, 3, 1, 4], by_filter).node(
            "ConvInteger",
            &["levels", "weights", "two", "zero"],
            "sums",
            &[("kernel_shape", &[1, 4])],
        );
        let by_level = (0..2 * LEVELS).map(|at| bytes(at % 2, at / 2)).collect();
        let product = start
            .constant("weights", kind, &[LEVELS as i64, 2], by_level)
            .reshape("levels", "row", &[1, -1])
            .node("MatMulInteger", &["row", "weights", "two", "zero"], "sums", &[]);

        for tiny in [convolution, product] {
            let tiny =
                tiny.node("Cast", &["sums"], "floats", &[]).with("to", 1).giving(&["floats"]);
            // With signed weights, ONNX Runtime's own result depends on its version.
            for options in engines().take(if kind == DataType::INT8 { 1 } else { 2 }) {
                let network =
                    tiny.open(&options).unwrap().with_preprocessing("fast-reid".parse().unwrap());
                assert_eq!(embed(&network, std::slice::from_ref(&crop)).row(0), expected);
            }
        }
    }
}
