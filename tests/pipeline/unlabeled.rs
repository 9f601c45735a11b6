//! Learning from tracks gains where it can, and does no harm where it cannot.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reid::data::Site;
use reid::metric::Kissme;
use reid::{
    Component, Context, Label, Labels, Metric, MetricLearner, Model, Pipeline, Preset, Result,
    TrainingSet,
};

use crate::visitors::{Visitors, centering, label, learning, noise, site};
use crate::with_warnings;

/// The points of rank 1 that `pipeline` gains over the cameras' means alone.
fn gain(pipeline: Pipeline, visitors: &Visitors) -> f64 {
    let strangers = Visitors::strangers();
    let [learned, centered] = [pipeline, centering()].map(|own| visitors.teach(own));
    strangers.rank_1(&learned, false) - strangers.rank_1(&centered, false)
}

fn with_and_without_times(site: Site) -> [Visitors; 2] {
    [Visitors::of(site), Visitors::of(site).with_times(|_| None)]
}

#[test]
fn tracks_teach_nearly_as_much_as_labels() {
    let (strangers, visitors) = (Visitors::strangers(), Visitors::of(site()));
    let labeled = learning().with_camera_means().train_embeddings(&visitors.rows, &visitors.truth);
    let [labeled, centered] =
        [labeled.unwrap(), visitors.teach(centering())].map(|own| strangers.rank_1(&own, false));
    assert!(labeled > centered + 15.0, "{labeled} and {centered}");
    for visitors in with_and_without_times(site()) {
        let model = visitors.teach(learning());
        let guessed = strangers.rank_1(&model, false);
        assert!(guessed > labeled - 5.0, "{guessed} and {labeled}");
        let joins = model.joins().unwrap();
        assert_eq!(joins.len(), 3);
        assert!(joins.iter().all(|own| own.count() > 100 && own.sureness() > 0.2), "{joins:?}");
    }
}

#[test]
fn it_does_no_harm_when_a_tenth_of_the_people_pass_two_cameras() {
    for seed in 0..3 {
        for visitors in with_and_without_times(site().with_seed(seed).with_crossing_share(0.1)) {
            let gain = gain(learning(), &visitors);
            assert!(gain >= -1.0, "{gain}");
        }
    }
}

#[test]
fn it_learns_only_means_and_says_so_where_nothing_can_be_guessed() {
    let cases = [
        (site().with_crossing_share(0.0), "too few people"),
        (site().with_crossing_share(0.0).with_seed(1), "too few people"),
        (site().with_people(10), "too few people"),
        (site().with_cameras(1), "one camera"),
    ];
    for (site, cause) in cases {
        for visitors in with_and_without_times(site) {
            let (model, warnings) = with_warnings(|cx| visitors.teach(learning().with_context(cx)));
            assert!(warnings.contains(cause), "{warnings}");
            assert_eq!(model.joins(), Some(&[][..]));
            assert_eq!(model.fingerprint(), visitors.teach(centering()).fingerprint());
        }
    }
}

#[test]
fn splicing_a_tenth_of_the_tracks_costs_little() {
    let [whole, spliced] =
        [0.0, 0.1].map(|share| gain(learning(), &Visitors::of(site().with_swapped_share(share))));
    assert!(spliced >= whole - 5.0, "{spliced} and {whole}");
}

#[test]
fn shuffled_names_change_no_bit() {
    let site = Site::new().with_people(70).with_cameras(2).with_frames(2);
    let dataset = site.dataset().unwrap();
    let rows = dataset.labels().as_slice();
    let mut names = Vec::from_iter(rows.iter().map(Label::known_person).enumerate());
    names.sort_by(|a, b| noise(a.0).total_cmp(&noise(b.0)));
    let renamed = rows.iter().zip(names).map(|(own, (_, name))| label(name, own, own.time()));
    let shuffled = dataset.clone().with_labels(renamed.collect()).unwrap();

    let pipeline = Pipeline::preset(Preset::Fast).without_labels();
    let [named, shuffled, unnamed] =
        [dataset, shuffled, site.unlabeled().unwrap()].map(|own| pipeline.train(&own).unwrap());
    assert!(named.joins().unwrap()[0].count() > 20);
    let bytes = named.to_bytes().unwrap();
    assert!(bytes == shuffled.to_bytes().unwrap() && bytes == unnamed.to_bytes().unwrap());
}

#[test]
fn the_order_of_the_rows_tells_nothing() {
    let visitors = Visitors::of(site()).with_times(|_| None);
    let mut by_person = Vec::from_iter(0..visitors.truth.len());
    by_person.sort_by_key(|&row| visitors.truth.people()[row]);
    let (rows, tracks) =
        (visitors.rows.view().select(&by_person), visitors.tracks.select(&by_person));
    let sorted = learning().train_embeddings(&rows, &tracks).unwrap();
    assert_eq!(sorted.fingerprint(), visitors.teach(learning()).fingerprint());
}

#[test]
fn people_who_are_named_are_kept_as_certain() {
    // Among so many who never come back, nobody could be guessed.
    let (crossing, passing) =
        (site().with_people(60).with_crossing_share(1.0), site().with_seed(1));
    let [mut all, passing] = [crossing, passing.with_crossing_share(0.0)]
        .map(|site| Visitors::of(site).with_times(|_| None));
    let unnamed = passing
        .tracks
        .as_slice()
        .iter()
        .map(|own| own.clone().with_track(format!("x{:?}", own.track())));
    all.tracks = all.truth.as_slice().iter().cloned().chain(unnamed).collect();
    all.rows.append(passing.rows.view()).unwrap();
    let (named, ignored) = (gain(learning(), &all), gain(learning().without_labels(), &all));
    assert!(named > 10.0 && named > ignored, "{named} and {ignored}");
}

/// A learner from outside, which knows nothing of tracks.
#[derive(Debug)]
struct Counting(Arc<AtomicUsize>);

impl Component for Counting {}

impl MetricLearner for Counting {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Kissme::new().fit(data, cx)
    }
}

#[test]
fn a_downstream_learner_learns_from_tracks() {
    let fits = Arc::new(AtomicUsize::new(0));
    let gain = gain(Pipeline::for_embeddings(Counting(fits.clone())), &Visitors::of(site()));
    assert!(gain > 10.0 && fits.load(Ordering::Relaxed) > 1, "{gain}");
}

#[test]
fn a_saved_model_keeps_its_site() {
    let visitors = Visitors::of(site());
    let model = visitors.teach(learning());
    let loaded = Model::from_bytes(&model.to_bytes().unwrap(), &reid::registry()).unwrap();
    assert!(model.travel_times().is_some() && model.calibration().unwrap().is_relative());
    assert_eq!(loaded.travel_times(), model.travel_times());
    assert_eq!((loaded.joins(), loaded.calibration()), (model.joins(), model.calibration()));
    assert!(visitors.codes(&loaded) == visitors.codes(&model));
}

#[test]
fn with_unit_length_no_rows_length_matters() {
    let visitors = Visitors::of(site());
    let mut spoiled = visitors.clone();
    spoiled.rows.row_mut(5).iter_mut().for_each(|value| *value *= 2f32.powi(27));
    let fingerprints = |labels: &Labels| {
        let pipeline = centering().with_unit_length();
        [&visitors, &spoiled]
            .map(|own| pipeline.train_embeddings(&own.rows, labels).unwrap().fingerprint())
    };
    for [clean, spoiled] in [&visitors.truth, &visitors.tracks].map(fingerprints) {
        assert_eq!(clean, spoiled);
    }
}
