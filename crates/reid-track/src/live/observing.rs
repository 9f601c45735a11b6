//! Takes frames in, and cuts their tracks into pieces.

use reid_core::{CameraId, Error, Result, Sighting, Time, Tracklet};

use super::WINDOW_SECONDS;
use super::clocks::Reading;
use super::frame::{Detection, Frame};
use super::linker::LiveLinker;
use super::look::Look;
use super::marks::Marks;
use super::news::Ledger;
use super::presence::Presence;
use super::window::{Following, Piece, TrackKey};
use crate::cutting::{HIGH_CONFIDENCE, LONGEST_BLINK, TRACKLET_SECONDS, among_others, shows_feet};

/// No shorter step of a clock is taken for a jump.
const LEAST_JUMP: f64 = 600.0;

/// Boxes that overlap by this much are on one spot.
const ONE_SPOT: f32 = 0.3;

/// A track is described again in the first clear frame after the shorter pause, and in any after the
/// longer one.
const PAUSES: [f64; 2] = [0.7, 1.0];

/// A frame is clear if it has this share of its track's usual clarity.
const CLEAR_SHARE: f32 = 0.95;

/// The share of a new value in a running mean.
const FOLLOWING_RATE: f32 = 0.1;

/// What a frame shows of one track.
#[derive(Debug, Clone, Copy)]
struct Glimpse {
    key: TrackKey,
    sighting: Option<Sighting>,
    clarity: f32,
}

impl LiveLinker {
    /// The places of the detections that are worth describing: each track's about once a second. It
    /// fails as [`update`](Self::update) would for a bad frame.
    pub fn wants(&self, frame: &Frame<'_>) -> Result<Vec<usize>> {
        let time = self.read(frame)?.time;
        let is_wanted = |glimpse: &Glimpse| {
            let Some(own) = self.window.tracks.get(&glimpse.key) else { return true };
            let is_clear = glimpse.clarity >= CLEAR_SHARE * own.usual_clarity;
            time - own.last_described >= PAUSES[usize::from(!is_clear)]
                || self.is_lost(glimpse, own, time)
                || glimpse.sighting.is_none() && self.starts_piece(glimpse, own, time)
        };
        let glimpses = self.glimpses(frame, time);
        Ok((0..glimpses.len()).filter(|&at| is_wanted(&glimpses[at])).collect())
    }

    /// Takes a frame with a code for some of its detections, and gives the person of each for now.
    ///
    /// A camera's frames come in order of time. A bad one is refused, and changes nothing.
    pub fn update(
        &mut self,
        frame: &Frame<'_>,
        codes: &[Option<Vec<f32>>],
        ledger: &mut dyn Ledger,
    ) -> Result<Vec<usize>> {
        let reading = self.read(frame)?;
        if codes.len() != frame.detections.len() {
            let (codes, detections) = (codes.len(), frame.detections.len());
            return Err(Error::input(format!(
                "there are {codes} codes for {detections} detections"
            )));
        }
        let given = Vec::from_iter(codes.iter().map(|code| code.as_deref().unwrap_or_default()));
        let camera = self.camera(frame.camera)?;
        let codes = self.codes(camera, &given)?;
        self.clocks.advance(camera, reading);
        self.move_on(ledger)?;

        let glimpses = self.glimpses(frame, reading.time);
        let surest = &mut self.cameras[camera].surest;
        *surest = frame.detections.iter().map(|own| own.confidence).fold(*surest, f32::max);
        for ((glimpse, code), given) in glimpses.iter().zip(codes).zip(given) {
            self.follow(glimpse, reading);
            let descriptor = if self.teacher.is_some() { given } else { &[] };
            let own = self.window.tracks.get_mut(&glimpse.key).filter(|_| !given.is_empty());
            if let Some(Following { pieces, last_described, is_ranked, .. }) = own {
                (*last_described, *is_ranked) = (reading.time, false);
                let last = pieces.last_mut().into_iter();
                last.for_each(|last| last.look.describe(&code, descriptor, glimpse.clarity));
            }
        }
        self.decide(ledger)?;
        let person = |own: &Glimpse| self.window.tracks.get(&own.key).map_or(0, |own| own.told);
        Ok(glimpses.iter().map(person).collect())
    }

    /// The codes by which the caller's are compared.
    pub(super) fn codes(&mut self, camera: usize, given: &[&[f32]]) -> Result<Vec<Vec<f32>>> {
        let mut described = given.iter().filter(|code| !code.is_empty());
        let dim = self.code_dim.or(described.clone().next().map(|code| code.len()));
        if !described.all(|own| Some(own.len()) == dim && own.iter().all(|own| own.is_finite())) {
            return Err(Error::input("the codes must be finite, and of one length"));
        }
        self.code_dim = dim;
        let (fittings, id) =
            (&self.knowledge.fittings, CameraId::named(&self.cameras[camera].name));
        let mut codes = match self.teacher.is_some() || fittings.learned.is_some() {
            true => fittings.encode(&Vec::from_iter(given.iter().map(|&own| (id, own))))?,
            false => given.iter().map(|own| own.to_vec()).collect(),
        };
        codes.iter_mut().for_each(|code| self.light.correct(camera, code));
        Ok(codes)
    }

    fn read(&self, frame: &Frame<'_>) -> Result<Reading> {
        frame.check()?;
        let camera = self.place(frame.camera);
        // Somebody who has kept their track and their spot shows that no long time has passed.
        let has_stayed = |own: &Detection| {
            let known = self.window.tracks.get(&(camera, own.track));
            let last = known.and_then(|known| known.last().look.tracklet.sightings().last());
            last.zip(own.bounds).is_some_and(|(last, now)| last.bounds().overlap(now) > ONE_SPOT)
        };
        let believed =
            if frame.detections.iter().any(has_stayed) { 0.0 } else { self.memory_seconds / 2.0 };
        let reading = self.clocks.read(camera, frame.time, believed.max(LEAST_JUMP) + frame.pause);
        reading.map_err(|error| error.at(format!("camera `{}`", frame.camera)))
    }

    fn glimpses(&self, frame: &Frame<'_>, time: Time) -> Vec<Glimpse> {
        let camera = self.place(frame.camera);
        // Some detectors are never very sure, and their people must not all become scraps.
        let surest = self.cameras.get(camera).map_or(0.0, |own| own.surest);
        let surest = frame.detections.iter().map(|own| own.confidence).fold(surest, f32::max);
        let scale = (HIGH_CONFIDENCE / surest).max(1.0);
        let boxes = Vec::from_iter(frame.detections.iter().filter_map(|own| own.bounds));
        let mut places = 0..;
        let glimpse = |own: &Detection| {
            let key = (camera, own.track);
            let Some((bounds, place)) = own.bounds.and_then(|own| Some((own, places.next()?)))
            else {
                return Glimpse { key, sighting: None, clarity: 1.0 };
            };
            let (overlap, clarity) = among_others(&boxes, place);
            let has_feet = frame.height.is_none_or(|height| shows_feet(bounds, height));
            let sighting = Sighting::new(time, bounds).with_overlap(overlap).with_feet(has_feet);
            Glimpse { key, sighting: Some(sighting), clarity: clarity * scale * own.confidence }
        };
        frame.detections.iter().map(glimpse).collect()
    }

    /// Whether the tracker had lost the track, and so may have picked up somebody else.
    fn is_lost(&self, glimpse: &Glimpse, own: &Following, time: Time) -> bool {
        let step = self.cameras.get(glimpse.key.0).and_then(|own| own.step);
        let blink = step.filter(|_| glimpse.sighting.is_some()).map(|step| 1.5 * step);
        time - own.last().span.end() > blink.unwrap_or(WINDOW_SECONDS).max(LONGEST_BLINK)
    }

    fn starts_piece(&self, glimpse: &Glimpse, own: &Following, time: Time) -> bool {
        let (last, boxes) = (own.last(), own.last().look.tracklet.sightings().len());
        let marks_at = |time: Time| self.marks_at(glimpse.key, time.shifted(own.jumps));
        // Two boxes at least, so that it has a speed.
        time - last.span.start() >= TRACKLET_SECONDS && boxes != 1
            || self.is_lost(glimpse, own, time)
            || last.has_left
            || marks_at(time) != marks_at(last.span.end())
            || glimpse.sighting.is_some() != (boxes > 0)
    }

    /// What has been said of a track at a `time` of its camera's clock.
    pub(super) fn marks_at(&self, key: TrackKey, time: Time) -> Marks {
        let (rules, mut marks) = (self.rules.get(&key).into_iter().flatten(), Marks::default());
        rules
            .filter(|own| own.span.overlaps(time.into()))
            .for_each(|own| marks.overrule(&own.mark));
        marks
    }

    fn follow(&mut self, glimpse: &Glimpse, Reading { time, now, offsets, .. }: Reading) {
        let (known, place) = (self.window.tracks.get(&glimpse.key), glimpse.key.0);
        let starts_piece = known.is_none_or(|own| self.starts_piece(glimpse, own, time));
        let marks = self.marks_at(glimpse.key, time.shifted(offsets.jumps));
        let camera = &mut self.cameras[place];
        let gap = known.map(|own| time - own.last().span.end());
        if let Some(gap) = gap.filter(|&gap| gap > 0.0 && glimpse.sighting.is_some()) {
            let step = camera.step.unwrap_or(gap);
            camera.step = Some(step + f64::from(FOLLOWING_RATE) * (gap.min(2.0 * step) - step));
        }
        let step = camera.step.map(|step| step.min(TRACKLET_SECONDS) as f32);
        let presence = glimpse.sighting.map_or(Presence::of_person(now), |own| {
            Presence::of_box(now, (place, own), step.unwrap_or(1.0), glimpse.clarity)
        });

        let own = self.window.tracks.entry(glimpse.key).or_default();
        if starts_piece {
            let next = own.pieces.last().map(|last| (last.id().0, last.last_place + 1));
            let (track, place) = next.unwrap_or((self.track_count, 0));
            self.track_count = self.track_count.max(track + 1);
            // Without boxes, somebody stays in view until the track's next frame.
            if let Some(last) = own.pieces.last_mut().filter(|_| glimpse.sighting.is_none()) {
                let span = Some(last.span.with(time.into()));
                (last.look.tracklet, last.is_stale) =
                    (last.look.tracklet.clone().with_span(span), true);
            }
            own.pieces.push(Piece {
                look: Look::new(Tracklet::new(&camera.name, track).with_place(place)),
                last_place: place,
                span: time.into(),
                presence: presence.clone(),
                clarity: 0.0,
                marks,
                person: own.told,
                confidence: own.pieces.last().and_then(|last| last.confidence),
                is_stale: true,
                has_left: false,
            });
            self.schedule.count_piece();
        }
        let rate = if gap.is_some() { FOLLOWING_RATE } else { 1.0 };
        own.usual_clarity += rate * (glimpse.clarity - own.usual_clarity);
        (own.jumps, self.has_changed) = (offsets.jumps, true);
        if let Some(last) = own.pieces.last_mut() {
            // A camera's first box was counted before its rate was known.
            if starts_piece
                || last.look.tracklet.sightings().len() == 1
                    && last.presence.is_snapshot()
                    && !presence.is_snapshot()
            {
                last.presence = presence;
            } else {
                last.presence.absorb(&presence);
            }
            last.extend(time, glimpse, step.unwrap_or(1.0));
        }
    }
}

impl Piece {
    /// Adds a frame that stands for `step` seconds.
    fn extend(&mut self, time: Time, glimpse: &Glimpse, step: f32) {
        (self.span, self.is_stale) = (self.span.with(time.into()), true);
        self.clarity += glimpse.clarity;
        let (old, code) = (self.look.tracklet.clone(), self.look.tracklet.code().to_vec());
        self.look.tracklet = match glimpse.sighting {
            Some(new) => {
                let sightings = [old.sightings(), &[new]].concat();
                old.with_sightings(sightings).with_code(code, step * self.clarity)
            }
            None => old.with_span(Some(self.span)).with_code(code, 1.0),
        };
    }
}
