//! Finds and follows the people in live streams, for a [`Linker`](crate::Linker).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use rayon::prelude::*;
use reid_core::{Detector, Image, Result, ScoredBox, Time};
use reid_data::{MotionGate, Stream, StreamEvent, Streams};
use reid_track::live::Detection;
use reid_track::tracking::{BoxTracker, LOOK_SECONDS};

/// A camera that has sent no frame for this long gets a blank one, so that its tracks end on time.
const SILENCE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_millis(200);

/// A linker refuses a frame that is up to this many seconds before the last.
const LONGEST_SLIP: f64 = 10.0;

/// What a [`Watch`] has seen.
#[derive(Debug, Clone)]
pub struct Watched {
    camera: String,
    event: StreamEvent,
    detections: Vec<Detection>,
}

impl Watched {
    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// A frame, or what else has happened to the stream.
    pub fn event(&self) -> &StreamEvent {
        &self.event
    }

    /// The tracks in a frame.
    pub fn detections(&self) -> &[Detection] {
        &self.detections
    }
}

#[derive(Debug)]
struct Camera {
    name: String,
    gate: MotionGate,
    boxes: Vec<ScoredBox>,
    tracker: BoxTracker,
    /// Its last frame's time, and when that came.
    last: (Time, Instant),
    has_ended: bool,
    waiting: Option<StreamEvent>,
}

/// The frames of some streams, with their tracks. It ends only if all of them are files.
///
/// ```no_run
/// use reid::data::{Stream, StreamEvent};
/// use reid::{Linker, link::Watch};
///
/// # fn watch(detector: impl reid::Detector + 'static) -> reid::Result<()> {
/// let mut linker = Linker::default();
/// for seen in Watch::open(&[Stream::parse("rtsp://camera.example/door")?], detector)? {
///     let seen = seen?;
///     if let StreamEvent::Frame(time, frame) = seen.event() {
///         let people = linker.update(seen.camera(), time.seconds(), frame.view(), seen.detections())?;
///         println!("{people:?}");
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Watch {
    streams: Streams,
    detector: Arc<dyn Detector>,
    cameras: Vec<Camera>,
    /// The event that starts the next round, as its camera had one in the last.
    next: Option<(usize, StreamEvent)>,
    ready: VecDeque<Result<Watched>>,
}

impl Watch {
    /// Connects to `streams`, and looks at five frames of each in a second.
    pub fn open(streams: &[Stream], detector: impl Detector + 'static) -> Result<Self> {
        let camera = |stream: &Stream| Camera {
            name: stream.camera().to_owned(),
            gate: MotionGate::new(),
            boxes: Vec::new(),
            tracker: BoxTracker::new(),
            last: (Time::MIN, Instant::now()),
            has_ended: false,
            waiting: None,
        };
        Ok(Self {
            cameras: streams.iter().map(camera).collect(),
            streams: Streams::open(streams, LOOK_SECONDS.recip())?,
            detector: Arc::new(detector),
            next: None,
            ready: VecDeque::new(),
        })
    }

    /// Takes up to one event of each camera, and looks at their frames side by side.
    fn round(&mut self) {
        self.next = self.next.take().or_else(|| self.streams.next(PATIENCE));
        while let Some((place, event)) =
            self.next.take_if(|own| self.cameras[own.0].waiting.is_none())
        {
            self.cameras[place].waiting = Some(event);
            self.next = self.streams.next(Duration::ZERO);
        }
        let is_idle = self.next.is_none();
        let seen = self.cameras.par_iter_mut().filter_map(|own| match own.waiting.take() {
            Some(event) => Some(own.see(event, &*self.detector)),
            None => (is_idle && own.last.1.elapsed() > SILENCE).then(|| own.blank()),
        });
        self.ready.extend(seen.collect::<Vec<_>>());
    }
}

impl Iterator for Watch {
    type Item = Result<Watched>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.cameras.iter().all(|own| own.has_ended) {
            self.round();
        }
        self.ready.pop_front()
    }
}

impl Camera {
    fn see(&mut self, mut event: StreamEvent, detector: &dyn Detector) -> Result<Watched> {
        let mut detections = Vec::new();
        self.has_ended |= matches!(event, StreamEvent::Ended);
        if let StreamEvent::Frame(time, frame) = &mut event {
            *time = self.stamp(*time);
            if self.gate.has_changed(frame.view()) {
                self.boxes = detector.detect(frame.view())?;
            }
            let tracks = self.tracker.update(*time, &self.boxes).into_iter().zip(&self.boxes);
            detections.extend(tracks.filter_map(|(track, own)| {
                Some(Detection::new(track?, own.bounds()).with_confidence(own.confidence()))
            }));
        }
        Ok(Watched { camera: self.name.clone(), event, detections })
    }

    fn blank(&mut self) -> Result<Watched> {
        let event =
            StreamEvent::Frame(self.stamp(SystemTime::now().into()), Image::new(vec![0; 3], 1, 1)?);
        Ok(Watched { camera: self.name.clone(), event, detections: Vec::new() })
    }

    /// A frame's time. Small steps back are evened out, and the linker sees to large ones.
    fn stamp(&mut self, time: Time) -> Time {
        let is_slip = (0.0..=LONGEST_SLIP).contains(&(self.last.0 - time));
        self.last = (if is_slip { self.last.0.shifted(1e-3) } else { time }, Instant::now());
        self.last.0
    }
}
