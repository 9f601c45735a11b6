//! A trained network.

use reid::metric::Euclidean;
use reid::{Comparison, Dataset, Network, NetworkOptions, Pipeline, Preset};

use crate::{assert_close, built_in, data, embed, people, runtime};

fn osnet(options: &NetworkOptions) -> Network {
    Network::open_with(data("osnet_x0_25_msmt17.onnx"), options).unwrap()
}

#[test]
#[cfg_attr(not(all(real_data, onnx_runtime)), ignore = "set REID_DATA and REID_ONNX_RUNTIME")]
fn both_engines_agree() {
    let (crops, options) = (people(8), built_in());
    let built_in = embed(&osnet(&options), &crops);
    let installed = embed(&osnet(&options.with_engine(runtime().unwrap())), &crops);
    assert_close(built_in.as_slice(), installed.as_slice());
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn it_finds_vipers_people() {
    let pipeline = Pipeline::new(osnet(&built_in()), Euclidean::new());
    let viper = Dataset::open(data("VIPeR")).unwrap();
    let scores =
        Comparison::new(&viper).without_baseline().run(&[pipeline.with_unit_length()]).unwrap();
    println!("{scores}");
    assert!(scores.entries()[0].evaluation().matching_rate(1).mean() > 0.43, "{scores}");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn joined_to_balanced_it_finds_prids_people_with_labels_and_without() {
    let joined = Pipeline::preset(Preset::Balanced).with_network(osnet(&built_in()));
    let prid = Dataset::open(data("prid_2011")).unwrap();
    let scores = Comparison::new(&prid)
        .without_baseline()
        .run(&[joined.clone(), joined.without_labels()])
        .unwrap();
    println!("{scores}");
    for (entry, floor) in scores.entries().iter().zip([0.52, 0.467]) {
        assert!(entry.evaluation().matching_rate(1).mean() >= floor, "{scores}");
    }
}
