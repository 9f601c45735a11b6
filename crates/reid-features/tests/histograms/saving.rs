//! States rebuild the same descriptor.

use reid_core::{Extractor, Options, State};
use reid_features::{Concat, Dch, Dense, Lomo, Whsv};

use crate::{NAMES, crops, describe, named, registry};

#[test]
fn a_loaded_descriptor_gives_the_same_numbers() {
    let customized: [Box<dyn Extractor>; 5] = [
        Box::new(Dense::color().with_size(33, 70).unwrap()),
        Box::new(Dch::msch().with_square_root(true).with_size(60, 64).unwrap()),
        Box::new(Lomo::new().with_size(41, 57).unwrap()),
        Box::new(Concat::new().with(Dch::new(), 0.3).with(Whsv::new(), 2.0)),
        registry().extractor("dch", &Options::new().with("square-root", true)).unwrap(),
    ];
    let image = crops::random(1, 55, 120);
    for saved in NAMES.map(named).into_iter().chain(customized) {
        let state = saved.to_state().unwrap();
        let loaded = registry().load_extractor(&state).unwrap();
        assert!(loaded.layout() == saved.layout(), "{state:?}");
        assert!(describe(&loaded, &image) == describe(&saved, &image), "{state:?}");
    }
}

#[test]
fn damaged_states_are_refused_with_their_cause() {
    let state = |name| named(name).to_state().unwrap();
    let concat = |weights: Vec<f32>| {
        State::new("concat", 1).with_parameter("weights", weights).with_child(state("whsv"))
    };
    let cases = [
        (state("dense").with_parameter("width", 0_usize), "width"),
        (state("dch").with_parameter("height", 1_usize << 30), "height"),
        (state("lomo").with_parameter("width", 12_usize), "width"),
        (State::new("lomo", 1), "width"),
        (concat(vec![1.0, 1.0]), "one weight for each"),
        (concat(vec![-1.0]), "positive"),
    ];
    for (state, cause) in cases {
        let message = registry().load_extractor(&state).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
