//! Writes a linker's people to its gallery, and notices what others do to them there.

use std::collections::{HashMap, HashSet};

use reid_core::{Image, Result, Span, Time};
use reid_gallery::{Filter, Record, Visit};
use reid_track::live::{Answer, ClockOffsets, Frame, Ledger, LiveLinker, Merge};

use super::track_names::TrackNames;
use crate::gallery::{Batch, Gallery};
use crate::link::keeping::{item, number_named, visit};
use crate::model::Appearance;

/// A leg gives the gallery this many views, of up to that many that its track has at hand.
const VIEWS_PER_LEG: usize = 3;
const MOST_VIEWS: usize = 8;

/// A camera's lead is kept from this many seconds on. A smaller one forgets nobody.
const LEAST_LEAD: f64 = 3600.0;

/// Counters only rise. So a clock's has its milliseconds in these low bits, under a count of changes.
const CLOCK_BITS: u32 = 48;

#[derive(Debug)]
struct View {
    time: Time,
    code: Vec<f32>,
    crop: Option<Image>,
}

#[derive(Debug, Default)]
pub(in crate::link) struct Keeper {
    pub(super) gallery: Option<Gallery>,
    pub(in crate::link) tracks: TrackNames,
    /// The group of each name.
    pub(in crate::link) groups: HashMap<String, String>,
    /// Whom the gallery knows by something other than their number.
    pub(super) labels: HashMap<usize, String>,
    /// Those whom another program has renamed or merged, of which the linker has yet to hear.
    renamed: Vec<usize>,
    /// The tracks of this run's corrections, which the gallery may show wrongly.
    pub(super) corrected: HashSet<(String, u64)>,
    /// By camera: when its last visit of an earlier run ended, and its clock as the gallery has it.
    pub(super) stored_until: HashMap<String, Time>,
    clocks: HashMap<String, ClockOffsets>,
    views: HashMap<(String, u64), Vec<View>>,
}

impl Keeper {
    fn label(&self, person: usize) -> String {
        self.labels.get(&person).map_or_else(|| person.to_string(), String::clone)
    }

    pub(super) fn add_views(
        &mut self,
        frame: &Frame<'_>,
        looks: &[Option<Appearance<'_>>],
        codes: Vec<Option<Vec<f32>>>,
    ) -> Result<()> {
        let Some(gallery) = &self.gallery else { return Ok(()) };
        for ((detection, look), code) in frame.detections().iter().zip(looks).zip(codes) {
            let Some(code) = code else { continue };
            let crop = match look {
                Some(Appearance::Crop(crop)) => gallery.crop_to_keep(*crop)?,
                _ => None,
            };
            let views =
                self.views.entry((frame.camera().to_owned(), detection.track())).or_default();
            // The one that is nearest in time to its neighbors tells least.
            let gap =
                |&at: &usize| views[at + 1].time.micros().abs_diff(views[at - 1].time.micros());
            if let Some(at) =
                (views.len() == MOST_VIEWS).then(|| (1..MOST_VIEWS - 1).min_by_key(gap)).flatten()
            {
                views.remove(at);
            }
            views.push(View { time: frame.time(), code, crop });
        }
        Ok(())
    }

    pub(super) fn retain_views(&mut self, keeps: impl Fn(&str, u64) -> bool) {
        self.views.retain(|(camera, track), _| keeps(camera, *track));
    }

    pub(super) fn erase(&mut self, person: usize) -> Result<()> {
        self.gallery.iter().try_for_each(|own| own.remove_person(&self.label(person)).map(drop))?;
        self.labels.remove(&person);
        Ok(())
    }

    /// Tells `live` whom others have named or merged in the gallery.
    pub(super) fn pass_on_names(&mut self, live: &mut LiveLinker) -> Result<()> {
        while let Some(person) = self.renamed.pop() {
            let label = self.label(person);
            match number_named(&label) {
                _ if !live.knows(person) => {}
                Some(other) if live.knows(other) => live.merge([person, other], self)?,
                Some(_) => {}
                None => live.name_person(person, &label, self)?,
            }
        }
        Ok(())
    }

    /// Gives a person's views and visits a new label.
    pub(super) fn rename(&mut self, person: usize, name: &str) -> Result<()> {
        if let Some(gallery) = self.gallery.as_ref().filter(|_| self.label(person) != name) {
            gallery.merge(&self.label(person), name)?;
            self.labels.insert(person, name.to_owned());
        }
        Ok(())
    }

    /// How the gallery says that a camera's clock is read.
    pub(super) fn stored_clock(&mut self, gallery: &Gallery, camera: &str) -> Result<ClockOffsets> {
        let [jumps, lead] = clock_counters(camera).map(|name| gallery.counter(&name));
        let seconds = |counter: Option<i64>| {
            counter.map_or(0.0, |own| (own << (64 - CLOCK_BITS) >> (64 - CLOCK_BITS)) as f64 / 1e3)
        };
        let offsets = ClockOffsets::new(seconds(jumps?), seconds(lead?));
        self.clocks.insert(camera.to_owned(), offsets);
        Ok(offsets)
    }

    pub(super) fn keep_clock(&mut self, camera: &str, live: &LiveLinker) -> Result<()> {
        let (Some(gallery), Some(now)) = (&self.gallery, live.clock_offsets(camera)) else {
            return Ok(());
        };
        let old = self.clocks.get(camera).copied().unwrap_or_default();
        if now.jumps() != old.jumps() || (now.lead() - old.lead()).abs() >= LEAST_LEAD {
            let mut batch = Batch::new();
            for (name, seconds) in clock_counters(camera).into_iter().zip([now.jumps(), now.lead()])
            {
                let changes = (gallery.counter(&name)?.unwrap_or(0) >> CLOCK_BITS) + 1;
                let low = (seconds * 1e3).round() as i64 & ((1 << CLOCK_BITS) - 1);
                batch = batch
                    .raise_counter(name, changes.min(i64::MAX >> CLOCK_BITS) << CLOCK_BITS | low);
            }
            gallery.write(batch)?;
            self.clocks.insert(camera.to_owned(), now);
        }
        Ok(())
    }

    /// The visit that an earlier run has stored of a part of this leg.
    fn stored_visit(&self, answer: &Answer) -> Result<Option<Visit>> {
        let (span, until) = (answer.span(), self.stored_until.get(answer.camera()));
        let is_past = until.is_some_and(|&until| span.start() <= until);
        let Some(gallery) = self.gallery.as_ref().filter(|_| is_past) else { return Ok(None) };
        let (label, track) = (self.label(answer.person()), self.tracks.name(answer.track()));
        let during = Filter::new().with_camera(answer.camera()).since(span.start().shifted(-1.0));
        let stored = gallery.visits(&during.before(span.end().shifted(1.0)))?;
        Ok(stored.into_iter().find(|own| {
            let is_it = own.person() == label || own.end() == span.end();
            is_it && own.track() == track && own.span().overlaps(span)
        }))
    }

    /// Footage that is played again keeps its people, with their names, even if they seem new.
    fn recognize(&mut self, answer: &Answer, stored: &Visit) -> Result<()> {
        let (person, track) = (answer.person(), (answer.camera().to_owned(), answer.track()));
        let is_open = answer.name().is_none() && !self.corrected.contains(&track);
        let Some(gallery) = self.gallery.as_ref().filter(|_| is_open) else { return Ok(()) };
        if gallery.visits(&Filter::new().with_person(self.label(person)))?.is_empty() {
            self.rename(person, stored.person())?;
            self.renamed.push(person);
        }
        Ok(())
    }
}

fn clock_counters(camera: &str) -> [String; 2] {
    ["jumps", "lead"].map(|part| format!("clock {part}/{camera}"))
}

impl Ledger for Keeper {
    /// The gallery hears of a number before anybody else does, so a kill cannot make it be reused.
    fn take_number(&mut self, least: usize) -> Result<usize> {
        self.gallery.as_ref().map_or(Ok(least), |gallery| gallery.take_number(least))
    }

    fn keep(&mut self, answer: &Answer) -> Result<()> {
        answer.name().map_or(Ok(()), |name| self.rename(answer.person(), name))?;
        let stored = if answer.is_nobody() { None } else { self.stored_visit(answer)? };
        stored.iter().try_for_each(|own| self.recognize(answer, own))?;
        let Some(gallery) = &self.gallery else { return Ok(()) };
        let key = (answer.camera().to_owned(), answer.track());
        let all = self.views.get(&key).map_or(&[][..], |own| own);
        let views = &all
            [..all.iter().rposition(|own| own.time <= answer.span().end()).map_or(0, |at| at + 1)];
        if !answer.is_nobody() {
            let (label, track) = (self.label(answer.person()), self.tracks.name(answer.track()));
            let (place, count) =
                ((answer.camera(), track.as_str()), views.len().min(VIEWS_PER_LEG));
            // With the start of the stored visit, this one takes its place.
            let span = stored.map_or(answer.span(), |own| {
                Span::between(own.start(), own.end().max(answer.span().end()))
            });
            let mut batch = Batch::new().add_visit(visit(&label, place, span)?);
            for part in 0..count {
                let View { time, code, crop } = &views[(2 * part + 1) * views.len() / (2 * count)];
                let item = item(
                    &format!("{}/{track}/{time:.3}", place.0),
                    &label,
                    place,
                    Some(time.seconds()),
                )?;
                batch = batch.add_record(Record::new(item, code.clone()).with_crop(crop.clone()));
            }
            if let Some(group) = self.groups.get(&label) {
                batch = batch.set_group(&label, Some(group));
            }
            gallery.write(batch)?;
        }
        let used = views.len();
        if let Some(mut rest) = self.views.remove(&key).filter(|all| all.len() > used) {
            self.views.insert(key, rest.split_off(used));
        }
        Ok(())
    }

    fn merge(&mut self, merge: Merge) -> Result<()> {
        let Some(gallery) = &self.gallery else { return Ok(()) };
        let labels = [merge.person(), merge.retired()].map(|own| self.label(own));
        let kept = labels.iter().find(|own| number_named(own).is_none()).unwrap_or(&labels[0]);
        gallery.write(labels.iter().fold(Batch::new(), |batch, own| batch.merge(own, kept)))?;
        self.labels.remove(&merge.retired());
        if *kept != merge.person().to_string() {
            self.labels.insert(merge.person(), kept.clone());
        }
        Ok(())
    }

    fn has_erased(&mut self, person: usize) -> Result<bool> {
        let (Some(gallery), label) = (&self.gallery, self.label(person)) else { return Ok(false) };
        let filter = Filter::new().with_person(&label);
        if gallery.count(&filter)? > 0 || !gallery.visits(&filter)?.is_empty() {
            return Ok(false);
        }
        let Some((_, now)) = gallery.former_names()?.into_iter().find(|own| own.0 == label) else {
            return Ok(true);
        };
        self.labels.insert(person, now);
        self.renamed.push(person);
        Ok(false)
    }
}
