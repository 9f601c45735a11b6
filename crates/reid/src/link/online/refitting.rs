//! Runs the linker's refits on a thread of their own.
//!
//! A lesson is adopted a set time after its refit began, so the same frames give the same answers. A
//! caller who is not ahead of real time never waits for it, and gets it as soon after as it is ready.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use reid_core::{CancelToken, Context, Error, Event, FittedCue, Metric, Result, Time, Tracklet};
use reid_track::cues::{Overlap, SharedFloors};
use reid_track::live::{Lesson, Refit, Teacher};

use super::linker::Linker;
use crate::gallery::Gallery;
use crate::model::{Model, Site};
use crate::pipeline::Pipeline;

/// A refit is given this share of the time that the linker has run, but at most that many seconds.
const DELAY_SHARE: f64 = 0.05;
const LONGEST_DELAY: f64 = 10.0;

/// Whoever is this many seconds ahead of real time is playing a recording, and waits up to that many.
const LEAST_LEAD: f64 = 3.0;
const MOST_LEAD: f64 = 60.0;

/// Trains a pipeline for the linker.
#[derive(Debug)]
pub(super) struct Teaching {
    pub(super) pipeline: Pipeline,
    latest: Mutex<Option<Model>>,
}

impl Teaching {
    pub(super) fn new(pipeline: Pipeline) -> Self {
        Self { pipeline: pipeline.with_calibration_share(0.0), latest: Mutex::default() }
    }
}

impl Teacher for Teaching {
    fn teach(
        &self,
        tracklets: &[Tracklet],
        sure_groups: Option<&[usize]>,
        cx: &Context,
    ) -> Result<Arc<dyn Metric>> {
        let pipeline = self.pipeline.clone().with_context(cx.clone());
        let model = pipeline.train_tracklets(tracklets, sure_groups)?;
        Ok(locked(&self.latest).insert(model).encoder().metric().clone())
    }
}

/// The lesson, the model with what it teaches, and the warnings on the way.
type Outcome = Result<(Lesson, Model, Vec<String>)>;

#[derive(Debug)]
struct Running {
    outcome: Mutex<Receiver<Outcome>>,
    /// On the linker's clock.
    due: Time,
    token: CancelToken,
    /// A process that is forked off has no thread to wait for.
    process: u32,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.token.cancel();
    }
}

#[derive(Debug, Default)]
pub(super) struct Refits {
    running: Option<Running>,
    /// The seconds that the linker has run, and by which it is ahead of real time.
    age: f64,
    lead: f64,
}

impl Refits {
    /// Hears that the linker's clock has made a `step` in a `pause` of real time.
    pub(super) fn note_pace(&mut self, step: f64, pause: f64) {
        // One long step is a leap of a clock as likely as a recording.
        let step = step.clamp(0.0, LEAST_LEAD);
        (self.age, self.lead) = (self.age + step, (self.lead + step - pause).clamp(0.0, MOST_LEAD));
    }
}

impl Linker {
    pub(super) fn start_refit(&mut self) -> Result<()> {
        let refit = self.refits.running.is_none().then(|| self.live.refit()).flatten();
        refit.map_or(Ok(()), |refit| self.spawn(refit))
    }

    /// Adopts the running refit's lesson, if it is due and ready.
    pub(super) fn collect_refit(&mut self) -> Result<()> {
        let patience = match self.refits.lead {
            _ if self.refits.running.as_ref().is_none_or(|own| self.live.now() < own.due) => {
                return Ok(());
            }
            _ if self.is_replaying => f64::INFINITY,
            lead => lead - LEAST_LEAD,
        };
        self.wait(patience)
    }

    /// Learns from all that there is, however long that takes.
    pub(super) fn refit_now(&mut self) -> Result<()> {
        self.wait(f64::INFINITY)?;
        self.live.last_refit().map_or(Ok(()), |refit| self.spawn(refit))?;
        self.wait(f64::INFINITY)
    }

    fn spawn(&mut self, refit: Refit) -> Result<()> {
        let ((sender, outcome), token) = (channel(), CancelToken::new());
        let cx = Context::new().with_seed(self.cx.seed()).with_cancel_token(token.clone());
        let (model, teaching, gallery) =
            (self.model.clone(), self.teaching.clone(), self.keeper.gallery.clone());
        // In the caller's pool, each frame would queue behind the refit's long jobs.
        let threads = rayon::current_num_threads() - usize::from(!self.is_replaying);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
        let pool =
            pool.map_err(|cause| Error::input(format!("no thread can be started: {cause}")))?;
        pool.spawn(move || {
            let work = std::panic::AssertUnwindSafe(|| {
                run(refit, model, teaching.as_deref(), gallery, cx)
            });
            // A panic drops the sender, and so becomes the caller's error.
            std::panic::catch_unwind(work).into_iter().for_each(|outcome| _ = sender.send(outcome));
        });
        let due = self.live.now().shifted((DELAY_SHARE * self.refits.age).min(LONGEST_DELAY));
        self.refits.running =
            Some(Running { outcome: outcome.into(), due, token, process: std::process::id() });
        Ok(())
    }

    fn wait(&mut self, seconds: f64) -> Result<()> {
        self.refits.running.take_if(|own| own.process != std::process::id());
        let (Some(running), start) = (&self.refits.running, Instant::now()) else { return Ok(()) };
        let outcome = loop {
            let left = seconds - start.elapsed().as_secs_f64();
            match locked(&running.outcome)
                .recv_timeout(Duration::from_secs_f64(left.clamp(0.0, 0.05)))
            {
                Ok(outcome) => break outcome,
                Err(RecvTimeoutError::Timeout) if left <= 0.0 => return Ok(()),
                Err(RecvTimeoutError::Timeout) => self.cx.check_cancelled()?,
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(Error::input("a refit has crashed"));
                }
            }
        };
        self.refits.running = None;
        let (lesson, model, warnings) = outcome?;
        warnings.iter().for_each(|warning| self.cx.emit(&Event::Warning(warning)));
        self.model = model;
        self.live.adopt(lesson, &mut self.keeper)
    }
}

fn run(
    refit: Refit,
    old: Model,
    teaching: Option<&Teaching>,
    gallery: Option<Gallery>,
    cx: Context,
) -> Outcome {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = warnings.clone();
    let lesson = refit.run(&cx.with_observer(move |event| {
        if let Event::Warning(text) = event {
            locked(&heard).push((*text).to_owned());
        }
    }))?;
    let mut warnings = std::mem::take(&mut *locked(&warnings));
    // A restart then knows the floors and the clocks' offsets from its first frame.
    if let Some(mut gallery) = gallery.filter(|_| has_moved(&old, lesson.floors())) {
        let failure = gallery.set_model(informed(gallery.model().clone(), &lesson)).err();
        warnings
            .extend(failure.map(|error| format!("the gallery could not keep the floors: {error}")));
    }
    let model =
        informed(teaching.and_then(|own| locked(&own.latest).take()).unwrap_or(old), &lesson);
    Ok((lesson, model, warnings))
}

/// `model` with the floors and the travel times of `lesson`.
fn informed(model: Model, lesson: &Lesson) -> Model {
    let (mut site, floors) = (Site::clone(model.site()), lesson.floors().clone());
    site.cues.retain(|cue| cue.downcast_ref::<SharedFloors>().is_none());
    site.cues.extend((!floors.overlaps().is_empty()).then_some(floors as Arc<dyn FittedCue>));
    site.travel_times = lesson
        .travel_times()
        .into_iter()
        .fold(site.travel_times, |own, new| own.with_routes_of(new));
    model.with_site(site)
}

/// Whether a camera's floor or clock is no longer as `model` has it.
fn has_moved(model: &Model, floors: &SharedFloors) -> bool {
    let old = model.cues().find_map(|cue| cue.downcast_ref::<SharedFloors>());
    let is_known = |new: &Overlap| {
        old.into_iter().flat_map(SharedFloors::overlaps).any(|old| {
            old.homography() == new.homography()
                && (old.clock_offset() - new.clock_offset()).abs() < 0.1
        })
    };
    !floors.overlaps().iter().all(is_known)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
