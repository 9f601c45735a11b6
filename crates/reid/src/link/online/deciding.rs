//! Takes frames in, and gives answers out.

use std::collections::HashSet;

use reid_core::{CameraId, Error, ImageView, Result, Side};
use reid_gallery::{Filter, Record};
use reid_track::{FALSE_MATCH_RATE, Gauge, Look, Question, Track, Verdict, covers, is_clear, microseconds};

use super::answer::{Answer, Detection};
use super::following::{Following, View};
use super::linker::Linker;
use crate::gallery::Batch;
use crate::link::batch::checked_caution;
use crate::link::keeping::{LAST_NUMBER, item, visit};
use crate::model::Appearance;

/// A track has ended when it has not been seen for this long.
const PATIENCE: i64 = 10_000_000;

/// A provisional answer looks only at this many of the people seen last.
const PROVISIONAL_REACH: usize = 4096;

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
        let covers = covers(&Vec::from_iter(detections.iter().map(|one| one.bounds.bounds())));
        let glimpses = detections.iter().zip(covers).map(|(one, cover)| Glimpse {
            track: one.track,
            appearance: frame.crop(one.bounds).ok().map(Appearance::Crop),
            is_clear: is_clear(cover),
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
        let time = microseconds(seconds);
        let camera = self.camera(name, time)?;
        if time < self.cameras[camera].time {
            let last = self.cameras[camera].time as f64 / 1e6;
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
            (own.span.end, own.last_seen) = (time, now);
            unsettled.extend((own.person == 0).then_some(*track));
        }
        for (glimpse, view) in wanted.into_iter().zip(views) {
            let Some(own) = self.following.get_mut(&(camera, glimpse.track)) else { continue };
            if let Some(last) = &own.last_look {
                self.memory.note_frames(
                    Gauge::of(self.model.metric()),
                    last,
                    &Look::of(&view.code),
                );
            }
            let has_news = own.describe(view, glimpse.is_clear);
            unsettled.extend((has_news && own.person != 0).then_some(glimpse.track));
        }
        for track in unsettled {
            self.answer((camera, track), false)?;
        }
        Ok(glimpses.iter().map(|glimpse| self.following[&(camera, glimpse.track)].person).collect())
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
    fn advance(&mut self, camera: usize, time: i64) -> Result<i64> {
        self.cameras[camera].time = time;
        let now = self.clock.unwrap_or(i64::MIN).max(time - self.cameras[camera].offset);
        self.clock = Some(now);
        self.end_tracks(|own_camera, own| {
            now - own.last_seen > PATIENCE || own_camera == camera && time - own.span.end > PATIENCE
        })?;
        let span = i64::try_from(self.memory_span.as_micros()).unwrap_or(i64::MAX);
        self.memory.forget_before(now.saturating_sub(span));
        Ok(now)
    }

    fn views(&self, camera: &str, time: i64, appearances: &[Appearance<'_>]) -> Result<Vec<View>> {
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
            Ok(View { time, code: code.to_vec(), crop })
        };
        codes.iter().zip(appearances).map(view).collect()
    }

    fn end_tracks(&mut self, has_ended: impl Fn(usize, &Following) -> bool) -> Result<()> {
        let ended = self.following.iter().filter(|((camera, _), own)| has_ended(*camera, own));
        let mut ended = Vec::from_iter(ended.map(|(&key, own)| (own.last_seen, key)));
        ended.sort_unstable();
        ended.into_iter().try_for_each(|(_, key)| self.answer(key, true))
    }

    /// Decides on a track. If the gallery cannot be written, the track stays as it was.
    fn answer(&mut self, key: (usize, u64), is_final: bool) -> Result<()> {
        let verdict = self.verdict(key, is_final)?;
        let person =
            match verdict.person.map(|(person, _)| person).or(self.following[&key].own_number) {
                Some(person) => person,
                None => self.new_number()?,
            };
        if is_final {
            self.keep(key, person)?;
        }
        let Some(own) = self.following.get_mut(&key) else { return Ok(()) };
        own.own_number = own.own_number.or(verdict.person.is_none().then_some(person));
        let (previous, span) = (std::mem::replace(&mut own.person, person), own.span);
        if is_final || previous != 0 && previous != person {
            let (camera, confidence) =
                (self.cameras[key.0].name.clone(), verdict.person.map(|found| found.1));
            let previous = if previous == 0 { person } else { previous };
            self.answers.push(Answer {
                camera,
                track: key.1,
                person,
                previous,
                confidence,
                span,
                is_final,
            });
        }
        if is_final {
            let track = Track { camera: key.0, span: Some(span), person: None };
            self.memory.remember(person, track, &own.look, own.last_seen);
            self.memory.learn(verdict);
            self.following.remove(&key);
        }
        Ok(())
    }

    fn verdict(&mut self, key: (usize, u64), is_final: bool) -> Result<Verdict> {
        let own = &self.following[&key];
        // A final answer overrules the provisional ones of others, which then change.
        let others = self.following.range((key.0, 0)..=(key.0, u64::MAX));
        let others = others.filter(|&(other, beside)| {
            !is_final && *other != key && beside.span.overlaps(own.span)
        });
        let beside = Vec::from_iter(others.map(|(_, beside)| beside.person));
        loop {
            let (people, calibration) = (self.memory.person_count(), self.model.calibration());
            let verdict = self.memory.judge(&Question {
                track: Track { camera: key.0, span: Some(own.span), person: None },
                look: &own.look,
                beside: &beside,
                reach: if is_final { usize::MAX } else { PROVISIONAL_REACH },
                gauge: Gauge::of(self.model.metric()),
                timetable: &self.timetable,
                threshold: calibration
                    .and_then(|own| own.threshold(FALSE_MATCH_RATE, people, 0).ok()),
                caution: self.caution as f32,
            });
            // Another program may have erased the person, or they may have expired.
            match verdict.person.zip(self.gallery.as_ref()) {
                Some(((person, _), gallery))
                    if gallery.count(&Filter::new().with_person(person.to_string()))? == 0 =>
                {
                    self.memory.forget(person);
                }
                _ => return Ok(verdict),
            }
        }
    }

    /// The gallery hears of a number before anybody else does, so a kill cannot make it be reused.
    fn new_number(&mut self) -> Result<usize> {
        if let Some(gallery) = &self.gallery {
            gallery.write(Batch::new().raise_counter(LAST_NUMBER, self.last_number as i64 + 1))?;
        }
        self.last_number += 1;
        Ok(self.last_number)
    }

    /// Writes a track's visit and views together.
    fn keep(&self, key: (usize, u64), person: usize) -> Result<()> {
        let Some(gallery) = &self.gallery else { return Ok(()) };
        let (own, person, track) = (&self.following[&key], person.to_string(), key.1.to_string());
        let place = (self.cameras[key.0].name.as_str(), track.as_str());
        let mut batch = Batch::new().add_visit(visit(&person, place, own.span)?);
        for View { time, code, crop } in &own.views {
            let seconds = *time as f64 / 1e6;
            let item =
                item(&format!("{}/{track}/{seconds:.3}", place.0), &person, place, Some(seconds))?;
            batch = batch.add_record(Record::new(item, code.clone()).with_crop(crop.clone()));
        }
        gallery.write(batch).map(drop)
    }
}
