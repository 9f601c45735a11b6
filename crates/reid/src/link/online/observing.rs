//! Takes frames in, and follows their tracks.

use std::collections::HashSet;

use reid_core::{CameraId, Error, ImageView, Result, Side, Span, Time};
use reid_track::live::{Gauge, clear_boxes};

use super::answer::{Answer, Detection};
use super::following::{Following, View};
use super::linker::Linker;
use crate::link::batch::checked_caution;
use crate::model::Appearance;

/// A track has ended when it has not been seen for these seconds.
const PATIENCE: f64 = 10.0;

/// A track in one frame.
#[derive(Clone, Copy)]
struct Glimpse<'a> {
    track: u64,
    /// `None` for a box that misses the frame.
    appearance: Option<Appearance<'a>>,
    is_clear: bool,
}

impl Linker {
    /// Takes one frame of `camera` at the time `seconds`, and gives the person of each detection.
    ///
    /// A camera's frames come in order of time. Give those without detections too, so that tracks end
    /// on time. Only some crops are described, so most frames cost next to nothing.
    pub fn update(
        &mut self,
        camera: &str,
        seconds: f64,
        frame: ImageView<'_>,
        detections: &[Detection],
    ) -> Result<Vec<usize>> {
        let clear = clear_boxes(&Vec::from_iter(detections.iter().map(|one| one.bounds)));
        let glimpses = detections.iter().zip(clear).map(|(one, is_clear)| Glimpse {
            track: one.track,
            appearance: frame.crop(one.bounds).ok().map(Appearance::Crop),
            is_clear,
        });
        self.observe(camera, seconds, &Vec::from_iter(glimpses))
    }

    /// As [`update`](Self::update), for tracks with their embeddings or ready-cut crops.
    pub fn update_with<'a>(
        &mut self,
        camera: &str,
        seconds: f64,
        tracks: impl IntoIterator<Item = (u64, impl Into<Appearance<'a>>)>,
    ) -> Result<Vec<usize>> {
        let glimpse = |(track, own): (_, _)| Glimpse {
            track,
            appearance: Some(Into::into(own)),
            is_clear: true,
        };
        self.observe(camera, seconds, &Vec::from_iter(tracks.into_iter().map(glimpse)))
    }

    /// Ends all tracks now, and gives their final answers.
    pub fn finish(&mut self) -> Result<&[Answer]> {
        self.answers.clear();
        self.end_tracks(|_, _| true)?;
        Ok(&self.answers)
    }

    /// Forgets a person, and erases their views and visits from the gallery. A track that shows them
    /// now is dropped, and starts afresh with its next frame.
    pub fn remove_person(&mut self, person: usize) -> Result<()> {
        self.gallery
            .iter()
            .try_for_each(|gallery| gallery.remove_person(&person.to_string()).map(drop))?;
        self.memory.forget(person);
        self.following.retain(|_, own| own.person != person && own.own_number != Some(person));
        Ok(())
    }

    fn observe(
        &mut self,
        name: &str,
        seconds: f64,
        glimpses: &[Glimpse<'_>],
    ) -> Result<Vec<usize>> {
        self.check(seconds, glimpses).map_err(|error| error.at(format!("camera `{name}`")))?;
        let time = Time::from_seconds(seconds)?;
        let camera = self.camera(name, time)?;
        if time < self.cameras[camera].time {
            let last = self.cameras[camera].time;
            return Err(Error::input(format!(
                "camera `{name}` goes back in time, from {last} to {seconds}"
            )));
        }
        self.answers.clear();
        let now = self.advance(camera, time)?;

        let is_wanted = |glimpse: &&Glimpse<'_>| {
            self.following
                .get(&(camera, glimpse.track))
                .is_none_or(|own| own.wants(time, glimpse.is_clear))
        };
        let wanted =
            glimpses.iter().filter(is_wanted).filter_map(|one| Some((one, one.appearance?)));
        let (wanted, appearances): (Vec<&Glimpse<'_>>, Vec<_>) = wanted.unzip();
        let views = self.views(name, time, &appearances)?;

        let mut unsettled = Vec::new();
        for Glimpse { track, .. } in glimpses {
            let own =
                self.following.entry((camera, *track)).or_insert_with(|| Following::new(time));
            (own.span, own.last_seen) = (own.span.with(time.into()), now);
            unsettled.extend((own.person == 0).then_some(*track));
        }
        for (glimpse, view) in wanted.into_iter().zip(views) {
            let has_news = self.describe((camera, glimpse.track), view, glimpse.is_clear)?;
            if has_news && !unsettled.contains(&glimpse.track) {
                unsettled.push(glimpse.track);
            }
        }
        for track in unsettled {
            self.answer((camera, track), false)?;
        }
        Ok(glimpses.iter().map(|glimpse| self.following[&(camera, glimpse.track)].person).collect())
    }

    /// Takes in a frame, and tells whether the answer should be checked. Two frames in a row of somebody
    /// else end the track, and start it anew.
    fn describe(&mut self, key: (usize, u64), view: View, is_clear: bool) -> Result<bool> {
        let (gauge, look) = (Gauge::of(self.model.metric()), view.look());
        let Some(own) = self.following.get_mut(&key) else { return Ok(false) };
        let stray = own.stray.take();
        if !own.is_settled() || !self.memory.are_unlike(gauge, &own.look, &look)? {
            own.last_look
                .iter()
                .try_for_each(|last| self.memory.note_frames(gauge, last, &look))?;
            return Ok(own.describe(view, is_clear));
        }
        let differs =
            stray.as_ref().map(|stray| self.memory.are_unlike(gauge, &stray.look(), &look));
        let is_confirmed = differs.transpose()? == Some(false);
        let Some(first) = stray.filter(|_| is_confirmed) else {
            own.stray = Some(view);
            return Ok(false);
        };
        let mut next = Following::new(first.time);
        (next.span, next.last_seen) = (Span::between(first.time, view.time), own.last_seen);
        own.span = Span::between(own.span.start(), first.time.shifted(-1e-6));
        next.describe(first, true);
        next.describe(view, true);
        self.answer(key, true)?;
        self.following.insert(key, next);
        Ok(true)
    }

    fn check(&self, seconds: f64, glimpses: &[Glimpse<'_>]) -> Result<()> {
        if !seconds.is_finite() {
            return Err(Error::input(format!("the time {seconds} is no number of seconds")));
        }
        let mut tracks = HashSet::new();
        for Glimpse { track, appearance, .. } in glimpses {
            if !tracks.insert(track) {
                return Err(Error::input(format!(
                    "track {track} occurs twice at the time {seconds}"
                )));
            }
            appearance.iter().try_for_each(|&own| self.model.check_appearance(own))?;
        }
        checked_caution(self.caution).map(drop)
    }

    /// Moves the clocks on, ends the tracks that were lost, and gives the shared time.
    fn advance(&mut self, camera: usize, time: Time) -> Result<Time> {
        self.cameras[camera].time = time;
        let now = self.clock.unwrap_or(Time::MIN).max(time.shifted(-self.cameras[camera].offset));
        self.clock = Some(now);
        self.end_tracks(|own_camera, own| {
            now - own.last_seen > PATIENCE
                || own_camera == camera && time - own.span.end() > PATIENCE
        })?;
        self.memory.forget_before(now.shifted(-self.memory_span.as_secs_f64()));
        Ok(now)
    }

    fn views(&self, camera: &str, time: Time, appearances: &[Appearance<'_>]) -> Result<Vec<View>> {
        if appearances.is_empty() {
            return Ok(Vec::new());
        }
        let cameras = vec![Some(CameraId::named(camera)); appearances.len()];
        let codes = self.model.codes_of(appearances, &cameras, Side::Gallery, &self.cx.silent())?;
        let view = |(code, appearance): (&[f32], &Appearance<'_>)| {
            let crop = match (appearance, &self.gallery) {
                (Appearance::Crop(crop), Some(gallery)) => gallery.crop_to_keep(*crop)?,
                _ => None,
            };
            Ok(View { time, code: code.to_vec(), camera: CameraId::named(camera), crop })
        };
        codes.iter().zip(appearances).map(view).collect()
    }
}
