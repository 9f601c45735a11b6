//! Gives tracks their answers.

use reid_core::Result;
use reid_gallery::{Filter, Record};
use reid_track::Track;
use reid_track::live::{FALSE_MATCH_RATE, Gauge, Question, Verdict};

use super::answer::Answer;
use super::following::{Following, View};
use super::linker::Linker;
use crate::gallery::Batch;
use crate::link::keeping::{LAST_NUMBER, item, visit};

/// A provisional answer looks only at this many of the people seen last.
const PROVISIONAL_REACH: usize = 4096;

impl Linker {
    pub(super) fn end_tracks(
        &mut self,
        has_ended: impl Fn(usize, &Following) -> bool,
    ) -> Result<()> {
        let ended = self.following.iter().filter(|((camera, _), own)| has_ended(*camera, own));
        let mut ended = Vec::from_iter(ended.map(|(&key, own)| (own.last_seen, key)));
        ended.sort_unstable();
        ended.into_iter().try_for_each(|(_, key)| self.answer(key, true))
    }

    /// Decides on a track. If the gallery cannot be written, the track stays as it was.
    pub(super) fn answer(&mut self, key: (usize, u64), is_final: bool) -> Result<()> {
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
            self.memory.remember(
                person,
                track,
                (Gauge::of(self.model.metric()), &own.look),
                own.last_seen,
            );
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
            })?;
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
        for View { time, code, crop, .. } in &own.views {
            let seconds = time.seconds();
            let item =
                item(&format!("{}/{track}/{seconds:.3}", place.0), &person, place, Some(seconds))?;
            batch = batch.add_record(Record::new(item, code.clone()).with_crop(crop.clone()));
        }
        gallery.write(batch).map(drop)
    }
}
