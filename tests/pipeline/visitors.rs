//! Synthetic embeddings for the visitors of a generated site, so that no image need be drawn.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use reid::data::Site;
use reid::eval::IdentityScore;
use reid::metric::{BandedXqda, Euclidean};
use reid::{Context, Label, Labels, Links, Matrix, Model, Pipeline, Samples, Side};

/// The first columns tell people apart, and the others only how they stand.
const TELLING: usize = 24;
const DIM: usize = 32;

/// About normal, and the same for the same `key`.
pub(crate) fn noise(key: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish().to_le_bytes().map(f32::from).iter().sum::<f32>() - 1020.0) / 209.0
}

#[derive(Clone)]
pub(crate) struct Visitors {
    pub(crate) rows: Matrix,
    pub(crate) truth: Labels,
    /// As the tracker gives them.
    pub(crate) tracks: Labels,
}

pub(crate) fn site() -> Site {
    Site::new().with_people(400).with_frames(2)
}

pub(crate) fn learning() -> Pipeline {
    Pipeline::for_embeddings(BandedXqda::new())
}

pub(crate) fn centering() -> Pipeline {
    Pipeline::for_embeddings(Euclidean::new())
}

/// Learned from [`Visitors::strangers`].
pub(crate) fn earlier_days_model() -> Model {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Visitors::strangers().teach(learning()));
    MODEL.clone()
}

/// A label with these parts, if there are any.
pub(crate) fn label(person: Option<&str>, like: &Label, time: Option<f64>) -> Label {
    let label = person.map_or_else(Label::unnamed, Label::new).with_camera(like.camera().unwrap());
    time.into_iter().fold(label.with_track(like.track().unwrap()), Label::with_time)
}

impl Visitors {
    pub(crate) fn of(site: Site) -> Self {
        let [truth, tracks] =
            [site.dataset(), site.unlabeled()].map(|all| all.unwrap().labels().clone());
        let rows = Matrix::from_fn(truth.len(), DIM, |row, column| {
            let (person, camera) = (truth.as_slice()[row].person(), truth.as_slice()[row].camera());
            let (looks, pose) = if column < TELLING { (1.0, 0.55) } else { (0.0, 1.6) };
            looks * noise((person, column))
                + pose * noise((person, camera, column))
                + noise((camera, column))
                + 0.3 * noise((person, row, column))
        });
        Self { rows, truth, tracks }
    }

    /// Other people at the same place.
    pub(crate) fn strangers() -> Self {
        Self::of(site().with_seed(99).with_people(700))
    }

    pub(crate) fn with_times(self, time: impl Fn(&Label) -> Option<f64>) -> Self {
        let [truth, tracks] = [self.truth, self.tracks].map(|labels| {
            labels.as_slice().iter().map(|own| label(own.known_person(), own, time(own))).collect()
        });
        Self { truth, tracks, ..self }
    }

    pub(crate) fn only(&self, keeps: impl Fn(&Label) -> bool) -> Self {
        let kept =
            Vec::from_iter((0..self.truth.len()).filter(|&at| keeps(&self.truth.as_slice()[at])));
        let [truth, tracks] = [&self.truth, &self.tracks].map(|labels| labels.select(&kept));
        Self { rows: self.rows.view().select(&kept), truth, tracks }
    }

    pub(crate) fn teach(&self, pipeline: Pipeline) -> Model {
        pipeline.train_embeddings(&self.rows, &self.tracks).unwrap()
    }

    /// In percent.
    pub(crate) fn idf1(&self, links: &Links) -> f64 {
        100.0 * IdentityScore::of_items(self.truth.people().iter().zip(links.people())).idf1()
    }

    /// The same of the tracker's own numbers.
    pub(crate) fn idf1_unlinked(&self) -> f64 {
        100.0 * IdentityScore::of_items(self.truth.people().iter().zip(self.tracks.tracks())).idf1()
    }

    pub(crate) fn codes(&self, model: &Model) -> Matrix {
        let samples = Samples::new(&self.rows).with_cameras(self.truth.cameras()).unwrap();
        model.encode(&samples, Side::Gallery, &Context::new()).unwrap()
    }

    /// How often, in percent, the nearest frame of another camera shows the same person.
    pub(crate) fn rank_1(&self, model: &Model, uses_time: bool) -> f64 {
        let (codes, labels) = (self.codes(model), self.truth.as_slice());
        let codes = Samples::new(&codes);
        let distances = model.distances(&codes, &codes, &Context::new()).unwrap();
        let (people, cameras) = (self.truth.people(), self.truth.cameras());
        let moment = |at: usize| (labels[at].camera().unwrap(), labels[at].time().unwrap());
        let times = model.travel_times().filter(|_| uses_time);
        let is_right = |query: usize| {
            let others = (0..labels.len()).filter(|&at| cameras[at] != cameras[query]);
            others.clone().find(|&at| people[at] == people[query])?;
            let cost = |at| times.map_or(0.0, |times| times.cost(moment(query), moment(at)));
            let costs = others.map(|at| (at, distances.row(query)[at] + cost(at)));
            Some(people[costs.min_by(|a, b| a.1.total_cmp(&b.1))?.0] == people[query])
        };
        let answers = Vec::from_iter((0..labels.len()).step_by(2).filter_map(is_right));
        100.0 * answers.iter().filter(|&&right| right).count() as f64 / answers.len() as f64
    }
}
