//! The built-in engine's own kernels, against RTen's and ONNX Runtime's.

use crate::tiny::Tiny;
use crate::{assert_close, built_in, embed, engines, people};

/// No vector's length divides it.
const CHANNELS: i64 = 19;

fn varied(count: i64) -> impl Iterator<Item = f32> {
    (0..count).map(|at| ((at * at % 1009) as f32 + 0.3).sin())
}

/// `graph` must lead from `x`, a map of 19 × 13 × 11, to `y`.
#[track_caller]
fn assert_engines_agree(graph: impl Fn(Tiny) -> Tiny) {
    // The trunk ends at `Max`, which leaves everything to RTen.
    let [own, rtens] =
        [("Identity", &["images"][..]), ("Max", &["images"; 2])].map(|(first, inputs)| {
            let start = Tiny::taking(&[1, 3, 13, 11])
                .node(first, inputs, "start", &[])
                .weights("spread", &[CHANNELS, 3, 1, 1], varied(3 * CHANNELS))
                .node("Conv", &["start", "spread"], "x", &[("kernel_shape", &[1, 1])]);
            graph(start).node("Flatten", &["y"], "flat", &[]).giving(&["flat"])
        });
    let crops = people(2);
    let expected = embed(&rtens.open(&built_in()).unwrap(), &crops);
    for options in engines() {
        assert_close(embed(&own.open(&options).unwrap(), &crops).as_slice(), expected.as_slice());
    }
}

#[test]
fn convolutions() {
    for (kernel, strides, dilations, pads) in [
        ([1, 1], [1, 1], [1, 1], [0, 0, 0, 0]),
        ([1, 1], [2, 2], [1, 1], [0, 0, 0, 0]),
        ([3, 3], [1, 1], [1, 1], [1, 1, 1, 1]),
        ([3, 1], [1, 1], [1, 1], [0, 0, 0, 0]),
        ([5, 2], [2, 3], [1, 1], [2, 0, 1, 3]),
        ([2, 3], [1, 2], [3, 2], [0, 4, 0, 0]),
        ([13, 11], [1, 1], [1, 1], [0, 0, 0, 0]),
    ] {
        let lists = [
            ("kernel_shape", &kernel[..]),
            ("strides", &strides),
            ("dilations", &dilations),
            ("pads", &pads),
        ];
        for (filters, groups) in [(2, 1), (37, 1), (CHANNELS, CHANNELS)] {
            let shape = [filters, CHANNELS / groups, kernel[0], kernel[1]];
            assert_engines_agree(|tiny| {
                tiny.weights("kernel", &shape, varied(shape.iter().product()))
                    .weights("bias", &[filters], varied(filters))
                    .node("Conv", &["x", "kernel", "bias"], "y", &lists)
                    .with("group", groups)
            });
        }
    }
}

#[test]
fn poolings() {
    for (operator, side, pad, flag) in [
        ("MaxPool", 3, 1, "storage_order"),
        ("MaxPool", 2, 0, "ceil_mode"),
        ("AveragePool", 2, 0, "count_include_pad"),
        ("AveragePool", 3, 1, "count_include_pad"),
    ] {
        let lists = [("kernel_shape", &[side; 2][..]), ("strides", &[2; 2]), ("pads", &[pad; 4])];
        let is_set = flag != "storage_order";
        assert_engines_agree(|tiny| {
            tiny.node(operator, &["x"], "y", &lists).with(flag, is_set.into())
        });
    }
    assert_engines_agree(|tiny| tiny.node("ReduceMean", &["x"], "y", &[("axes", &[-1, -2])]));
}

#[test]
fn normalizations_and_constants() {
    let numbers = |tiny: Tiny| {
        tiny.weights("signed", &[CHANNELS], varied(CHANNELS))
            .weights("positive", &[CHANNELS], varied(CHANNELS).map(|number| number + 1.5))
            .weights("each", &[CHANNELS, 1, 1], varied(CHANNELS).map(|number| number + 1.5))
            .weights("low", &[], [-0.5])
            .weights("high", &[], [0.7])
    };
    for (operator, inputs) in [
        ("BatchNormalization", &["x", "positive", "signed", "signed", "positive"][..]),
        ("InstanceNormalization", &["x", "signed", "positive"]),
        ("Clip", &["x", "low", "high"]),
        ("Add", &["each", "x"]),
        ("Sub", &["x", "each"]),
        ("Sub", &["each", "x"]),
        ("Mul", &["low", "x"]),
        ("Div", &["x", "each"]),
    ] {
        assert_engines_agree(|tiny| numbers(tiny).node(operator, inputs, "y", &[]));
    }
}

#[test]
fn activations_leave_their_input_to_its_other_readers() {
    assert_engines_agree(|tiny| {
        tiny.weights("far", &[], [40.0]).node("Mul", &["x", "far"], "wide", &[]).node(
            "Sigmoid",
            &["wide"],
            "y",
            &[],
        )
    });
    for other in ["x", "alias", "gate"] {
        assert_engines_agree(|tiny| {
            tiny.node("Identity", &["x"], "alias", &[])
                .node("Sigmoid", &["alias"], "gate", &[])
                .node("Mul", &["alias", "gate"], "silu", &[])
                .node("Relu", &["silu"], "active", &[])
                .node("GlobalAveragePool", &["active"], "mean", &[])
                .node("Mul", &["mean", "active"], "gated", &[])
                .node("Sub", &["gated", other], "y", &[])
        });
    }
}

#[test]
fn slices_joins_and_enlargements() {
    assert_engines_agree(|tiny| {
        let mut tiny = tiny
            .integers("parts", &[9, 10])
            .node("Split", &["x", "parts"], "first", &[])
            .with("axis", 1);
        tiny.0.node.last_mut().unwrap().output.push("second".into());
        tiny.weights("kernel", &[4, 10, 1, 1], varied(40))
            .node("Conv", &["second", "kernel"], "mixed", &[("kernel_shape", &[1, 1])])
            .node("Relu", &["first"], "active", &[])
            .node("Concat", &["mixed", "active", "x"], "y", &[])
            .with("axis", 1)
    });
    assert_engines_agree(|tiny| {
        tiny.integers("starts", &[1, -9])
            .integers("ends", &[i64::MAX, -1])
            .integers("axes", &[2, -1])
            .integers("steps", &[2, 3])
            .node("Slice", &["x", "starts", "ends", "axes", "steps"], "part", &[])
            .integers("pads", &[0, 0, 1, 2, 0, 0, 3, 0])
            .node("Pad", &["part", "pads"], "padded", &[])
            .node("Transpose", &["padded"], "turned", &[("perm", &[0, 3, 1, 2])])
            .weights("scales", &[4], [1.0, 1.0, 2.0, 3.0])
            .node("Resize", &["turned", "", "scales"], "large", &[])
            .with_text("mode", "nearest")
            .with_text("coordinate_transformation_mode", "asymmetric")
            .with_text("nearest_mode", "floor")
            .node("Concat", &["large", "large"], "y", &[])
            .with("axis", 3)
    });
}
