//! The forms that exports take, and what they must all give.

use reid::{CancelToken, Component, Context, ErrorKind, Extractor, Network};

use crate::tiny::{ANY, DIM, Tiny, naive_embedding, value};
use crate::{assert_close, built_in, embed, engines, people};

#[track_caller]
fn assert_embeds_like_the_twin(network: &Network) {
    let crops = people(7);
    assert_eq!(network.layout().dim(), DIM);
    let expected = Vec::from_iter(crops.iter().flat_map(naive_embedding));
    assert_close(embed(network, &crops).as_slice(), &expected);
    assert_eq!(embed(network, &[]).nrows(), 0);
}

#[test]
fn free_and_fixed_batches_run_one_crop_at_a_time() {
    let folded = Tiny::trunk(4).reshape("pooled", "flat", &[4, -1]).giving(&["flat"]);
    for options in engines() {
        for tiny in [Tiny::embedder(ANY), Tiny::embedder(1), Tiny::embedder(4), folded.clone()] {
            let network = tiny.open(&options).unwrap();
            assert_eq!((network.batch_size(), network.size()), (1, (48, 128)));
            assert_embeds_like_the_twin(&network);
        }
    }
}

#[test]
fn a_batch_that_cannot_shrink_is_filled_up() {
    let tied = Tiny::embedder(4)
        .weights("zeros", &[4, DIM as i64], [0.0; 4 * DIM])
        .node("Add", &["embedding", "zeros"], "sum", &[])
        .giving(&["sum"]);
    for options in engines() {
        let network = tied.open(&options).unwrap();
        assert_eq!(network.batch_size(), 4);
        assert_embeds_like_the_twin(&network);
    }
}

#[test]
fn axes_of_one_and_weights_listed_as_inputs_change_nothing() {
    let shaped = |shape| Tiny::trunk(1).reshape("pooled", "out", shape).giving(&["out"]);
    let mut old = Tiny::embedder(ANY);
    old.0.input.insert(0, value("filters", Some(&[6, 3, 1, 1])));
    for options in engines() {
        for tiny in [&shaped(&[1, -1, 1, 1]), &shaped(&[1, 1, -1]), &shaped(&[-1]), &old] {
            assert_embeds_like_the_twin(&tiny.open(&options).unwrap());
        }
    }
}

#[test]
fn the_embedding_is_found_among_the_outputs_or_named() {
    let with_map = Tiny::embedder(ANY).giving(&["filtered", "embedding"]);
    let with_scores = Tiny::embedder(ANY).node("Softmax", &["embedding"], "scores", &[]);
    let with_scores = with_scores.giving(&["scores", "embedding"]);
    for options in engines() {
        assert_embeds_like_the_twin(&with_map.open(&options).unwrap());
        let unsure = with_scores.open(&options).unwrap_err().to_string();
        assert!(unsure.contains("`scores`") && unsure.contains("`embedding`"), "{unsure}");
        assert_embeds_like_the_twin(
            &with_scores.open(&options.clone().with_output("embedding")).unwrap(),
        );
        let unknown = with_scores.open(&options.with_output("embeding")).unwrap_err().to_string();
        assert!(unknown.contains("did you mean `embedding`"), "{unknown}");
    }
}

#[test]
fn a_free_size_can_be_chosen_and_a_fixed_one_cannot() {
    for options in engines() {
        let free = Tiny::echo(&[ANY; 4]);
        assert_eq!(free.open(&options).unwrap().size(), (128, 256));
        let options = options.with_size(5, 9);
        assert_eq!(free.open(&options).unwrap().layout().dim(), 3 * 5 * 9);
        let refusal = Tiny::embedder(ANY).open(&options).unwrap_err().to_string();
        assert!(refusal.contains("48 wide and 128 high"), "{refusal}");
    }
}

#[test]
fn tiny_weights_become_zero_but_a_guard_of_a_division_stays() {
    let scaled = |factors: [f32; 3], guard: f32| {
        Tiny::taking(&[1, 3, 1, 1])
            .weights("factors", &[3, 1, 1], factors)
            .weights("guard", &[1], [guard])
            .node("Mul", &["images", "factors"], "product", &[])
            .node("Add", &["product", "guard"], "sum", &[])
            .giving(&["sum"])
    };
    for options in engines() {
        let network = scaled([1e-40, -1e-20, 1.0], 1e-30).open(&options).unwrap();
        assert_eq!(embed(&network, &people(1)).row(0)[..2], [1e-30; 2]);
        let clean = scaled([0.0, 0.0, 1.0], 1e-30).open(&options).unwrap();
        assert_eq!(network.to_state().unwrap(), clean.to_state().unwrap());
    }
}

/// After `Neg`, which ends the trunk, the first becomes matrix products, and the second runs as it is.
#[test]
fn a_depthwise_convolution_equals_a_full_one_with_zeros_between_channels() {
    let (crops, options) = (people(2), built_in());
    for (kernel, strides, dilations, pads, inputs) in [
        ([3, 3], [1, 1], [1, 1], [1, 1, 1, 1], &["negative", "kernel", "bias"][..]),
        ([5, 2], [2, 3], [1, 1], [2, 0, 1, 3], &["negative", "kernel"]),
        ([2, 3], [1, 2], [3, 2], [0, 4, 0, 0], &["negative", "kernel", "bias"]),
    ] {
        let area = (kernel[0] * kernel[1]) as usize;
        let weight = |channel: usize, tap: usize| ((channel * area + tap).pow(2) as f32).cos();
        let own = (0..3 * area).map(|at| weight(at / area, at % area));
        let is_own = |at: usize| at / (3 * area) == at / area % 3;
        let full =
            (0..9 * area).map(|at| if is_own(at) { weight(at / area % 3, at % area) } else { 0.0 });
        let [depthwise, full] =
            [(3, Vec::from_iter(own)), (1, Vec::from_iter(full))].map(|(groups, weights)| {
                let lists = [
                    ("kernel_shape", &kernel[..]),
                    ("strides", &strides),
                    ("dilations", &dilations),
                    ("pads", &pads),
                ];
                let tiny = Tiny::taking(&[ANY, 3, 11, 9])
                    .node("Neg", &["images"], "negative", &[])
                    .weights("kernel", &[3, 3 / groups, kernel[0], kernel[1]], weights)
                    .weights("bias", &[3], [0.5, -1.0, 2.0])
                    .node("Conv", inputs, "map", &lists)
                    .with("group", groups)
                    .node("Flatten", &["map"], "flat", &[]);
                embed(&tiny.giving(&["flat"]).open(&options).unwrap(), &crops)
            });
        assert_close(depthwise.as_slice(), full.as_slice());
    }
}

fn resizing(mode: &str, coordinates: &str, given: &[&str]) -> Tiny {
    Tiny::taking(&[1, 3, 11, 9])
        .weights("scales", &[4], [1.0, 1.0, 0.57, 1.5])
        .integers("sizes", &[1, 3, 17, 4])
        .node("Resize", &[&["images", ""], given].concat(), "map", &[])
        .with_text("mode", mode)
        .with_text("coordinate_transformation_mode", coordinates)
        .node("Flatten", &["map"], "flat", &[])
        .giving(&["flat"])
}

#[test]
#[cfg_attr(not(onnx_runtime), ignore = "set REID_ONNX_RUNTIME to ONNX Runtime's library")]
fn cubic_resizing_equals_onnx_runtimes() {
    for coordinates in ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"] {
        for given in [&["scales"][..], &["", "sizes"]] {
            let tiny = resizing("cubic", coordinates, given);
            let rows = engines().map(|options| embed(&tiny.open(&options).unwrap(), &people(1)));
            let rows = Vec::from_iter(rows);
            assert_close(rows[0].as_slice(), rows[1].as_slice());
        }
    }
}

#[test]
fn cubic_resizing_never_turns_linear() {
    let options = built_in();
    let open = |mode| resizing(mode, "half_pixel", &["scales"]).open(&options).unwrap();
    let [cubic, linear] = ["cubic", "linear"].map(|mode| embed(&open(mode), &people(1)));
    assert!(cubic.row(0).iter().zip(linear.row(0)).any(|(a, b)| (a - b).abs() > 0.01));
}

#[test]
fn the_thread_count_changes_no_bit() {
    let crops = people(24);
    for options in engines() {
        let network = Tiny::embedder(ANY).open(&options).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| embed(&network, &crops))
        });
        assert_eq!(one, three);
    }
}

#[test]
fn extraction_stops_when_it_is_cancelled() {
    let (token, crops) = (CancelToken::new(), people(1));
    let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |_| token.cancel());
    let network = Tiny::embedder(ANY).open(&built_in()).unwrap();
    let error = network.extract(&[crops[0].view(); 50], &cx).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
