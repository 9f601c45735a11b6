//! The linker, and its settings.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reid_core::{Context, Correction, Result, Statement};
use reid_track::live::{Answer, LiveLinker, Merge};

use super::keeper::Keeper;
use super::refitting::{Refits, Teaching};
use crate::gallery::Gallery;
use crate::model::Model;
use crate::pipeline::{Pipeline, Preset};

/// Tells who is who while the cameras run.
///
/// Give it each frame with the tracker's boxes, and it answers at once with a person's number for
/// each. That answer is provisional, and is final ten seconds later. [`answers`](Self::answers) tells
/// when a track's person changes and when the track has ended, and [`merges`](Self::merges) when two
/// people turn out to be one.
///
/// It adds up the same evidence as [`Linking`](crate::Linking), learns the site on another thread as it
/// runs, and uses nothing from the future. It forgets people after a day, so its memory is flat.
/// Numbers count from 1, and are never given out twice. A provisional one may go unused.
///
/// ```
/// use reid::{Linker, Model};
///
/// let mut linker = Linker::new(Model::for_embeddings("my network", 3)?);
/// let (ann, bob) = ([1.0, 0.1, 0.0], [0.0, 0.1, 1.0]);
/// assert_eq!(linker.update_with("door", 0.0, [(1, &ann), (2, &bob)])?, [1, 2]);
/// assert_eq!(linker.update_with("hall", 60.0, [(1, &bob)])?, [2]);
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug)]
pub struct Linker {
    pub(in crate::link) live: LiveLinker,
    /// What describes crops for `live`, and the same with all that has been learned since.
    pub(super) describer: Model,
    pub(super) model: Model,
    pub(super) teaching: Option<Arc<Teaching>>,
    pub(in crate::link) keeper: Keeper,
    pub(super) refits: Refits,
    pub(super) caution: f64,
    pub(super) cx: Context,
    /// When the last frame came.
    pub(super) last_frame: Option<Instant>,
    /// A recording's gaps are real, and it can wait for a refit.
    pub(in crate::link) is_replaying: bool,
    answers: Vec<Answer>,
    merges: Vec<Merge>,
}

impl Default for Linker {
    /// Starts with nothing, and [learns](Self::learning) [`Preset::Fast`].
    fn default() -> Self {
        Self::learning(Pipeline::preset(Preset::Fast)).expect("a preset's descriptor makes a model")
    }
}

impl Linker {
    /// A linker that knows nobody yet. With a `model` from [linking](crate::Links::model) earlier tracks
    /// of the same cameras, it knows their looks, floors and travel times from the first frame.
    pub fn new(model: Model) -> Self {
        let (site, metric) = (model.site(), model.encoder().metric().clone());
        let live = LiveLinker::new()
            .with_metric(metric)
            .with_travel_times(Some(site.travel_times.clone()));
        Self::of(site.cues.iter().cloned().fold(live, LiveLinker::with_cue), model.clone())
    }

    /// A linker that needs no model: it trains `pipeline` on the tracks as they come.
    /// [`model`](Self::model) is the result so far.
    pub fn learning(pipeline: Pipeline) -> Result<Self> {
        // The first embedding tells their true length.
        let model = pipeline.descriptor_model(1)?;
        let linker = match model.extractor() {
            Some(_) => Self::new(model),
            None => Self::of(LiveLinker::new(), model),
        };
        Ok(linker.with_teaching(pipeline))
    }

    fn of(live: LiveLinker, model: Model) -> Self {
        Self {
            live,
            describer: model.clone(),
            model,
            teaching: None,
            keeper: Keeper::default(),
            refits: Refits::default(),
            caution: 0.0,
            cx: Context::new(),
            last_frame: None,
            is_replaying: false,
            answers: Vec::new(),
            merges: Vec::new(),
        }
    }

    pub(super) fn with_teaching(self, pipeline: Pipeline) -> Self {
        let teaching = Arc::new(Teaching::new(pipeline));
        Self { live: self.live.with_teacher(teaching.clone()), teaching: Some(teaching), ..self }
    }

    /// Forgets people who have not been seen for `span`: a day by default. A gallery keeps them until
    /// they [expire](Gallery::with_max_age) there.
    #[must_use]
    pub fn with_memory(self, span: Duration) -> Self {
        Self { live: self.live.with_memory(span), ..self }
    }

    /// Trades false merges against splits, as for [`Linking`](crate::Linking::with_caution).
    #[must_use]
    pub fn with_caution(self, caution: f64) -> Self {
        Self { live: self.live.with_caution(caution as f32), caution, ..self }
    }

    /// Neither learns nor uses travel times.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { live: self.live.with_travel_times(None), ..self }
    }

    /// Sets the seed, the observer of warnings, and the cancellation.
    #[must_use]
    pub fn with_context(self, cx: Context) -> Self {
        Self { cx, ..self }
    }

    /// The model with all that it has learned about the site so far. Save it for the next run.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Where it keeps its people, if anywhere.
    pub fn gallery(&self) -> Option<&Gallery> {
        self.keeper.gallery.as_ref()
    }

    /// What the last call changed or made final, in order.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The people whom the last call found to be one. That holds for its answers too.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The number of people that it remembers: those with a final answer.
    pub fn person_count(&self) -> usize {
        self.live.person_count()
    }

    /// The name that a person has been given, here or in the gallery.
    pub fn name_of(&self, person: usize) -> Option<&str> {
        self.live.name_of(person)
    }

    /// Takes in corrections about tracks that are past, in view or yet to come. Final answers are named
    /// and merged, but never parted.
    pub fn correct(&mut self, corrections: &[Correction]) -> Result<()> {
        for correction in corrections {
            let stretches = correction.stretches().iter();
            let tracks = stretches.clone().map(|own| self.keeper.tracks.number(own.track()));
            let tracks = Vec::from_iter(tracks);
            let cameras = stretches.map(|own| own.camera().to_owned());
            self.keeper.corrected.extend(cameras.zip(tracks.iter().copied()));
            self.live.correct(correction, &tracks, &mut self.keeper)?;
            if let Statement::Name(_, name) = correction.statement() {
                self.keeper
                    .groups
                    .extend(correction.group().map(|own| (name.clone(), own.to_owned())));
                self.live.person_named(name).map_or(Ok(()), |own| self.keeper.rename(own, name))?;
            }
        }
        self.publish()
    }

    /// Names a person. Whoever has the name already is merged with them.
    pub fn name_person(&mut self, person: usize, name: &str) -> Result<()> {
        self.live.name_person(person, name, &mut self.keeper)?;
        self.live.person_named(name).map_or(Ok(()), |person| self.keeper.rename(person, name))?;
        self.publish()
    }

    /// Says that two people are one. The lower number stays.
    pub fn merge(&mut self, person: usize, other: usize) -> Result<()> {
        self.live.merge([person, other], &mut self.keeper)?;
        self.publish()
    }

    /// Forgets a person, and erases their views and visits from the gallery. A track that shows them
    /// now is dropped, and starts afresh with its next frame.
    pub fn remove_person(&mut self, person: usize) -> Result<()> {
        self.keeper.erase(person)?;
        self.live.remove_person(person);
        self.keeper.retain_views(|camera, track| self.live.follows(camera, track));
        Ok(())
    }

    /// Ends a call, so that its news can be read.
    pub(super) fn publish(&mut self) -> Result<()> {
        self.keeper.pass_on_names(&mut self.live)?;
        (self.answers, self.merges) = self.live.take_news();
        Ok(())
    }
}
