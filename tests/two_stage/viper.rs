//! Table 5.1 and figure 5.8 of Hirzer (2014).

use reid::data::read_splits;
use reid::eval::{Plan, Protocol};
use reid::features::{FeatureKind, Pool};
use reid::two_stage::TwoStage;
use reid::{Comparison, Context, Pipeline, Preset};

use crate::{data, descriptive, open, rates};

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn both_stages_and_their_oracle_reach_their_floors() {
    let viper = open("VIPeR");
    let splits = read_splits(data().join("viper-splits.csv")).unwrap();
    let comparison = Comparison::new(&viper).with_protocol(Protocol::Shuffled).with_splits(splits);
    let scores = comparison.run(&[Pipeline::preset(Preset::Boosted)]).unwrap();
    let floors = [
        ("boosted", [11.0, 35.0, 48.0]),
        ("descriptive", [12.0, 36.0, 48.0]),
        ("oracle", [16.0, 46.0, 61.0]),
    ];
    let measured: Vec<_> =
        scores.entries().iter().map(|entry| rates(entry.name(), entry.evaluation())).collect();
    for (row, (name, floor)) in floors.into_iter().enumerate() {
        assert_eq!(scores.entries()[row].name(), name);
        assert!(measured[row].iter().zip(floor).all(|(&rate, floor)| rate >= floor), "{name}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn color_is_the_strongest_cue_and_texture_the_weakest() {
    let (viper, model) = (open("VIPeR"), descriptive());
    let plan = Plan::new(Protocol::Shuffled).with_trials(1);
    let rank_20 = |name: &str, pool: Pool| {
        let mut method = TwoStage::thesis().with_pool(pool).method(&model, &viper);
        rates(name, &plan.evaluate(viper.labels(), &mut method, &Context::new()).unwrap())[2]
    };
    let kinds = [FeatureKind::SigmaPoints, FeatureKind::Haar, FeatureKind::Hog, FeatureKind::Lbp];
    let [color, haar, hog, lbp] =
        kinds.map(|kind| rank_20(kind.name(), Pool::random(kind, 300, 0).unwrap()));
    let joined = rank_20("haar and sigma-points", Pool::new());
    assert!(color.min(joined) > haar && haar > hog.max(lbp));
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn mixing_the_stages_beats_the_first() {
    let model = descriptive();
    let benchmarks = [("VIPeR", Protocol::Shuffled), ("prid_2011", Protocol::Prid2011)];
    for (name, protocol) in benchmarks {
        let (people, plan) = (open(name), Plan::new(protocol).with_trials(2));
        let [first_stage, mixed, _] = [1.0, 0.5, 0.0].map(|weight| {
            let mut method =
                TwoStage::new().with_first_stage_weight(weight).method(&model, &people);
            let scores = plan.evaluate(people.labels(), &mut method, &Context::new()).unwrap();
            rates(&format!("{name}, first stage {weight}"), &scores)
        });
        assert!(mixed.iter().sum::<f64>() > first_stage.iter().sum::<f64>(), "{name}");
    }
}
