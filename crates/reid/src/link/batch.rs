//! Links all tracks at once.

use reid_core::{Context, Error, Event, Label, Labels, Result, Rows};
use reid_data::Dataset;
use reid_track::{Candidates, FALSE_MATCH_RATE, Gauge, Look, Looks, Problem, Shot, Timetable};

use super::links::Links;
use super::material::Material;
use crate::model::Model;
use crate::pipeline::{Input, Pipeline, Timeline};

const MOST_CAUTION: f64 = 10.0;

/// The shares of the likeliest matches from which missing travel times are learned, round by round.
const TIMETABLE_SHARES: [f64; 2] = [0.6, 0.8];

/// A camera and a track's name.
type TrackName = (String, String);

#[derive(Debug, Clone)]
enum Eyes {
    Given(Model),
    Learned(Pipeline),
}

/// Links tracks into people, all at once.
///
/// It splits a track that jumps to another person, carries tracks across short gaps where boxes are
/// known, and joins them by looks and travel times. It works out for itself how many people recur, so
/// there is no threshold to find. Tracks that one camera sees at once are never joined, and people
/// that the data names are kept as certain. The order of the rows changes nothing.
///
/// ```
/// use reid::{Linking, Pipeline, Preset, data::Site};
///
/// let tracks = Site::new().with_people(80).with_cameras(2).with_frames(2).unlabeled()?;
/// let links = Linking::learning(Pipeline::preset(Preset::Fast)).link(&tracks)?;
/// assert!(links.person_count() < links.track_count());
/// for leg in links.legs().iter().filter(|leg| leg.person() == 1) {
///     println!("{} at {:?}", leg.camera(), leg.start());
/// }
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Linking {
    eyes: Eyes,
    caution: f64,
    uses_time: bool,
    same: Vec<[TrackName; 2]>,
    different: Vec<[TrackName; 2]>,
    cx: Context,
}

impl Linking {
    /// Links with a model that you have.
    pub fn new(model: Model) -> Self {
        Self::of(Eyes::Given(model))
    }

    /// First trains `pipeline` on the tracks that are to be linked. [`Links::model`] is the result.
    pub fn learning(pipeline: Pipeline) -> Self {
        Self::of(Eyes::Learned(pipeline))
    }

    fn of(eyes: Eyes) -> Self {
        Self {
            eyes,
            caution: 0.0,
            uses_time: true,
            same: vec![],
            different: vec![],
            cx: Context::new(),
        }
    }

    /// Trades one error for the other. From the default of 0, a step up to 1 or 2 merges fewer
    /// strangers and splits more people, and a step down does the opposite.
    #[must_use]
    pub fn with_caution(self, caution: f64) -> Self {
        Self { caution, ..self }
    }

    /// Neither learns nor uses travel times. Times still tell what happens within one camera's view.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { uses_time: false, ..self }
    }

    /// Pins two tracks, each a camera and a track's name, as one person.
    #[must_use]
    pub fn with_same(mut self, a: (&str, &str), b: (&str, &str)) -> Self {
        self.same.push([a, b].map(|(camera, track)| (camera.to_owned(), track.to_owned())));
        self
    }

    /// Pins two tracks as different people.
    #[must_use]
    pub fn with_different(mut self, a: (&str, &str), b: (&str, &str)) -> Self {
        self.different.push([a, b].map(|(camera, track)| (camera.to_owned(), track.to_owned())));
        self
    }

    /// Sets the seed, observer and cancellation. A pipeline's own context is not used.
    #[must_use]
    pub fn with_context(self, cx: Context) -> Self {
        Self { cx, ..self }
    }

    /// Links the tracks of `dataset`. An image with no track is a track of its own.
    pub fn link(&self, dataset: &Dataset) -> Result<Links> {
        let input = Input::Images(dataset);
        self.link_material(input, &Material::of_labels(input, &self.cx)?)
    }

    /// Links tracks of embeddings, one row for each label.
    pub fn link_embeddings<'a>(
        &self,
        embeddings: impl Into<Rows<'a>>,
        labels: &'a Labels,
    ) -> Result<Links> {
        let input = Input::embeddings(embeddings.into(), labels)?;
        self.link_material(input, &Material::of_labels(input, &self.cx)?)
    }

    /// Links a site file's tracks. The rows of the result are those of all its recordings, in order.
    #[cfg(feature = "images")]
    pub fn link_footage(&self, footage: &super::footage::Footage) -> Result<Links> {
        self.link_material(Input::Images(footage.crops()), &footage.material)
    }

    fn link_material(&self, input: Input<'_>, material: &Material) -> Result<Links> {
        let caution = checked_caution(self.caution)?;
        if material.takes.is_empty() {
            return Err(Error::input("there are no tracks to link"));
        }
        let (tracks, cx) = (&material.timeline.tracks[..], &self.cx);
        let (same, different) = (places(&self.same, material)?, places(&self.different, material)?);
        if let Some(pair) = reid_track::contradiction(tracks, &same, &different) {
            let [(camera, track), (other_camera, other_track)] = &self.same[pair];
            return Err(Error::input(format!(
                "track `{track}` of `{camera}` and track `{other_track}` of `{other_camera}` cannot be \
                 one person: that would join tracks that are seen at once, named apart or pinned apart"
            )));
        }
        let model = self.model(input)?;
        let shots = material.shots(&model, input, cx)?;
        let gauge = Gauge::of(model.metric());
        let timetable = self.timetable(&model, &material.timeline, &shots)?;
        let threshold = |others| model.calibration()?.threshold(FALSE_MATCH_RATE, others, 0).ok();
        let (same, different, timetable, threshold) =
            (&same[..], &different[..], &timetable, &threshold);
        let problem = Problem {
            tracks,
            shots: &shots,
            gauge,
            timetable,
            same,
            different,
            caution,
            threshold,
        };
        let solution = problem.solve(cx)?;
        Ok(Links::of_solution(model.clone(), input, material, &solution))
    }

    fn model(&self, input: Input<'_>) -> Result<Model> {
        let pipeline = match &self.eyes {
            Eyes::Learned(pipeline) => pipeline.clone().with_context(self.cx.clone()),
            Eyes::Given(model) => {
                model.warn_of_unseen(input.labels().as_slice().iter().map(Label::camera), &self.cx);
                return Ok(model.clone());
            }
        };
        if self.uses_time {
            return pipeline.train_on(input);
        }
        let untimed =
            input.labels().as_slice().iter().map(|label| label.clone().with_time(f64::NAN));
        let (labels, pipeline) = (Labels::from_iter(untimed), pipeline.with_calibration_share(0.0));
        match input {
            Input::Images(dataset) => pipeline.train(&dataset.clone().with_labels(labels)?),
            Input::Embeddings(rows, _) => pipeline.train_embeddings(rows, &labels),
        }
    }

    /// The model's travel times, or if it has none for these cameras, those that the tracks show.
    fn timetable(&self, model: &Model, timeline: &Timeline, shots: &[Shot]) -> Result<Timetable> {
        let Timeline { cameras, tracks, .. } = timeline;
        if !self.uses_time || tracks.iter().all(|track| track.span.is_none()) {
            return Ok(Timetable::default());
        }
        let mut timetable =
            model.travel_times().map(|times| times.timetable(cameras)).unwrap_or_default();
        if timetable.is_empty() && matches!(self.eyes, Eyes::Given(_)) {
            let mut looks = vec![Look::default(); tracks.len()];
            shots.iter().for_each(|shot| looks[shot.track].absorb(&shot.look));
            let looks = Looks::of(looks.iter(), Gauge::of(model.metric()))?;
            for share in TIMETABLE_SHARES {
                let candidates = Candidates::find(tracks, &looks, &timetable, &self.cx)?;
                timetable = candidates.travel_times(cameras, tracks, share).timetable(cameras);
            }
        }
        if timetable.is_empty() && cameras.len() > 1 {
            self.cx.emit(&Event::Warning("the times show no pattern, so looks alone decide"));
        }
        Ok(timetable)
    }
}

pub(super) fn checked_caution(caution: f64) -> Result<f32> {
    if caution.is_nan() || caution.abs() > MOST_CAUTION {
        let problem = format!("must be from -{MOST_CAUTION} to {MOST_CAUTION}, not {caution}");
        return Err(Error::parameter("caution", problem));
    }
    Ok(caution as f32)
}

/// The places of pinned tracks.
fn places(pins: &[[TrackName; 2]], material: &Material) -> Result<Vec<[usize; 2]>> {
    let place = |(camera, name): &TrackName| {
        let is_it =
            |&track: &usize| material.names[track].0 == *name && material.camera(track) == camera;
        match Vec::from_iter((0..material.names.len()).filter(is_it))[..] {
            [track] => Ok(track),
            [] => Err(Error::input(format!("the camera `{camera}` has no track `{name}` to pin"))),
            _ => Err(Error::input(format!("the camera `{camera}` has several tracks `{name}`"))),
        }
    };
    pins.iter().map(|[a, b]| Ok([place(a)?, place(b)?])).collect()
}
