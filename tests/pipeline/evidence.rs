//! What a user adds to linking: travel times, a metric or a cue. On synthetic embeddings.

use reid::data::Scene;
use reid::{
    CameraId, Component, Context, Cue, Error, FittedCue, Label, Layout, Linker, Linking, Links,
    Matrix, Metric, Model, Result, Sample, Samples, State, Tracklet,
};

use crate::visitors::{Visitors, centering, label, noise, site};

const DIM: usize = 16;

fn link(linking: Linking, visitors: &Visitors) -> Result<Links> {
    linking.link_embeddings(&visitors.rows, &visitors.tracks)
}

#[test]
fn stated_travel_times_help_a_small_site() {
    let gains = [0, 1, 2, 3].map(|seed| {
        let site = site().with_people(30).with_seed(seed);
        // A quiet site, on which the time of an arrival tells much.
        let mut visitors = Visitors::of(site);
        let delays = visitors.truth.people().iter().map(|&person| 1000.0 * person as f64);
        let rows = visitors.tracks.as_slice().iter().zip(delays);
        visitors.tracks =
            rows.map(|(own, delay)| label(None, own, Some(own.time().unwrap() + delay))).collect();
        let plain = Linking::learning(centering());
        let stated = [[0, 1], [0, 2], [1, 2]].into_iter().fold(plain.clone(), |linking, pair| {
            let (usual, [a, b]) =
                (site.travel_seconds(pair[0], pair[1]), pair.map(Scene::camera_name));
            linking.with_travel(&a, &b, 0.7 * usual..=1.4 * usual)
        });
        let [with, without] =
            [stated, plain].map(|own| visitors.idf1(&link(own, &visitors).unwrap()));
        println!("{with:.1} against {without:.1}");
        with - without
    });
    assert!(gains.iter().sum::<f64>() / 4.0 > 2.0, "{gains:?}");
}

#[test]
fn bad_travel_times_are_refused() {
    let visitors = Visitors::of(site().with_people(10));
    for (camera, least, most, words) in [
        ("cam01", 9.0, 3.0, "not 9 to 3"),
        ("cam01", -1.0, 3.0, "not -1 to 3"),
        ("cam01", f64::NAN, 3.0, "not NaN to 3"),
        ("cam01", 1.0, f64::INFINITY, "not 1 to inf"),
        ("attic", 1.0, 3.0, "`attic`"),
    ] {
        let linking = Linking::learning(centering()).with_travel("cam00", camera, least..=most);
        let message = link(linking, &visitors).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// Knows that `cam01` negates every number.
#[derive(Debug)]
struct Signed {
    layout: Layout,
    is_broken: bool,
}

fn sign(camera: Option<CameraId>) -> Result<f32> {
    let camera = camera.ok_or_else(|| Error::input("the metric got no camera"))?;
    Ok(if camera == CameraId::named("cam01") { -1.0 } else { 1.0 })
}

impl Component for Signed {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("signed", 1))
    }
}

impl Metric for Signed {
    fn input_dim(&self) -> usize {
        DIM
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        if self.is_broken {
            return Err(Error::input("the metric is broken"));
        }
        for (item, distance) in gallery.iter().zip(out) {
            let sign = sign(query.camera())? * sign(item.camera())?;
            let pairs = query.values().iter().zip(item.values());
            *distance = pairs.map(|(a, b)| (a - sign * b).abs()).sum();
        }
        Ok(())
    }
}

/// Visitors whom only the model's metric can match across the two cameras.
fn signed(is_broken: bool) -> (Visitors, Model) {
    let visitors = Visitors::of(site().with_people(100).with_cameras(2));
    let rows = Matrix::from_fn(visitors.truth.len(), DIM, |row, column| {
        let looks = noise((visitors.truth.people()[row], column)) + 0.2 * noise((row, column, 0));
        sign(visitors.truth.cameras()[row]).unwrap() * looks
    });
    let metric = Signed { layout: Layout::vector(DIM), is_broken };
    (Visitors { rows, ..visitors }, Model::from_parts(None, Box::new(metric)).unwrap())
}

fn replay(model: Model, visitors: &Visitors) -> Result<Links> {
    Linker::new(model).replay_embeddings(&visitors.rows, &visitors.tracks, &Context::new())
}

#[test]
fn a_metric_gets_each_sides_camera() {
    let (visitors, model) = signed(false);
    let score = visitors.idf1(&link(Linking::new(model), &visitors).unwrap());
    assert!(score > 95.0, "{score} against {}", visitors.idf1_unlinked());
}

#[test]
fn a_metric_gets_each_sides_camera_live() {
    let (visitors, model) = signed(false);
    // The same distances, with no camera that negates.
    let rows = Matrix::from_fn(visitors.truth.len(), DIM, |row, column| {
        sign(visitors.truth.cameras()[row]).unwrap() * visitors.rows.row(row)[column]
    });
    let renamed = |label: &Label| {
        label.clone().with_camera(label.camera().unwrap().replace("cam01", "cam02"))
    };
    let tracks = visitors.tracks.as_slice().iter().map(renamed).collect();
    let twin = replay(model.clone(), &Visitors { rows, tracks, ..visitors.clone() }).unwrap();
    assert!(twin.person_count() < twin.track_count());
    assert_eq!(replay(model, &visitors).unwrap().people(), twin.people());
}

#[test]
fn a_metric_that_is_not_euclidean_links_well_live() {
    let (visitors, model) = signed(false);
    let score = visitors.idf1(&replay(model, &visitors).unwrap());
    assert!(score > 85.0, "{score} against {}", visitors.idf1_unlinked());
}

#[test]
fn a_metrics_error_is_an_error() {
    let (visitors, model) = signed(true);
    let error = link(Linking::new(model), &visitors).map(|own| own.person_count()).unwrap_err();
    assert!(error.to_string().contains("the metric is broken"), "{error}");
}

#[test]
fn a_metrics_error_is_an_error_live() {
    let (visitors, model) = signed(true);
    let error = replay(model, &visitors).map(|own| own.person_count()).unwrap_err();
    assert!(error.to_string().contains("the metric is broken"), "{error}");
}

#[derive(Debug, Clone, Copy)]
struct Babbling {
    has_pairs: bool,
}

impl Component for Babbling {}

impl Cue for Babbling {
    fn fit(&self, _: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        Ok(Box::new(*self))
    }
}

impl FittedCue for Babbling {
    fn name(&self) -> &str {
        "babbling"
    }

    fn log_odds(&self, _: &Tracklet, _: &Tracklet) -> Result<f32> {
        Ok(f32::NAN)
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        self.has_pairs.then(|| vec![[0, tracklets.len() - 1]])
    }
}

#[test]
fn a_cue_that_gives_nan_is_a_clear_error() {
    let visitors = Visitors::of(site().with_people(20));
    for has_pairs in [true, false] {
        let linking = Linking::learning(centering()).with_cue(Babbling { has_pairs });
        let outcome = link(linking, &visitors).map(|own| own.person_count());
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("`babbling`") && message.contains("NaN"), "{message}");
    }
}
