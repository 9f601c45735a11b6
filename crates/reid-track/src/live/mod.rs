//! The people seen so far, against whom one track at a time is judged. It knows no future.
//!
//! A track matches the person who stands far enough above the next best, by looks and time. How far
//! is learned from the last few hundred tracks: the fewer of them seem to have been seen before, the
//! more it takes.

mod look;
mod plain;

use std::collections::{BTreeMap, HashMap, VecDeque};

use reid_core::{BoundingBox, Result, Time};

use crate::cues::TIME_TRUST;
use crate::statistics::{highest, mean, probability, tail_scale};
use crate::{Timetable, Track};
use look::Norms;
pub use look::{Gauge, Look};
pub use plain::FALSE_MATCH_RATE;
use plain::Plain;

/// The best person is judged against this many after them.
const RIVALS: usize = 8;

/// The fall from the third score to the eleventh, in scales, where scores thin out exponentially. Where
/// they fall less, a lead counts for that much more.
const RIVALS_SPREAD: f32 = 1.43;

/// With fewer people than this, a pair is judged by itself.
const FEWEST_PEOPLE: usize = 24;

/// A lead of this many scales is clear. These shares of newcomers and of those who recur have one.
const CLEAR_LEAD: f32 = 3.0;
const CLEAR_AMONG_NEWCOMERS: f32 = 0.15;
const CLEAR_AMONG_RECURRING: f32 = 0.8;

/// The lead that is needed where half of the tracks recur, and its fall with the log of their odds.
const EVEN_LEAD: f32 = 2.85;
const LEAD_PER_ODDS: f32 = 0.4;

/// The most that is needed within the threshold of the model's calibration.
const LEAD_WHEN_NEAR: f32 = 2.5;

/// The share of tracks that recur is kept within these, and starts at the first for some tracks.
const RECURRING: [f32; 2] = [0.04, 0.85];
const FIRST_RECURRING: (f32, usize) = (0.3, 16);

/// A cut cannot be taken back, so it takes looks that are nearly as unlike as those of strangers.
const JUMP_SAMENESS: f32 = 0.15;

const CANDIDATES: usize = 128;
const RECENT_TRACKS: usize = 96;
const TRACKS_PER_PERSON: usize = 8;

/// A box is clear if no other covers more than this share of it.
const MOST_COVER: f32 = 0.2;

/// Whether each box of one frame shows its person well.
pub fn clear_boxes(boxes: &[BoundingBox]) -> Vec<bool> {
    let is_clear = |(place, &own): (usize, &BoundingBox)| {
        let mut others = boxes.iter().enumerate().filter(|&(other, _)| other != place);
        others.all(|(_, &other)| own.shared_area(other) <= MOST_COVER * own.area())
    };
    boxes.iter().enumerate().map(is_clear).collect()
}

#[derive(Debug)]
struct Person {
    /// One for all cameras, or for each if only the metric can compare codes.
    looks: Vec<Look>,
    tracks: VecDeque<Track>,
}

impl Person {
    fn mean(&self, measure: impl Fn(&Look) -> Result<f32>) -> Result<f32> {
        Ok(self.looks.iter().map(measure).sum::<Result<f32>>()? / self.looks.len() as f32)
    }
}

/// A track that asks who it is.
#[derive(Debug, Clone, Copy)]
pub struct Question<'a> {
    /// Where and when.
    pub track: Track,
    /// What it looks like.
    pub look: &'a Look,
    /// People who are in the same view under other tracks.
    pub beside: &'a [usize],
    /// Only this many of the people seen last are looked at.
    pub reach: usize,
    /// Compares looks.
    pub gauge: Gauge<'a>,
    /// The travel times.
    pub timetable: &'a Timetable,
    /// The distance that strangers seldom reach among the people, if the model is calibrated.
    pub threshold: Option<f32>,
    /// Each unit asks for `e` times the odds.
    pub caution: f32,
}

/// Who a track is.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    /// The person and a confidence from a half to 1, or `None` for somebody new.
    pub person: Option<(usize, f32)>,
    lesson: Option<Lesson>,
    stranger: Option<f32>,
}

/// What one search tells about the site.
#[derive(Debug, Clone, Copy)]
struct Lesson {
    scale: f32,
    spread: f32,
    lead: f32,
}

/// A running mean that forgets slowly.
#[derive(Debug, Clone, Copy, Default)]
struct Typical(f32, usize);

impl Typical {
    fn add(&mut self, value: f32) {
        self.1 = RECENT_TRACKS.min(self.1 + 1);
        self.0 += (value - self.0) / self.1 as f32;
    }

    fn get(self) -> Option<f32> {
        (self.1 > 0).then_some(self.0)
    }
}

/// People, by their numbers.
#[derive(Debug, Default)]
pub struct Memory {
    /// By when they were last seen, and their numbers.
    people: BTreeMap<(Time, usize), Person>,
    last_seen: HashMap<usize, Time>,
    clear_leads: Typical,
    scale: Typical,
    spread: Typical,
    stranger: Typical,
    same_track: Typical,
}

impl Memory {
    /// The number of people.
    pub fn person_count(&self) -> usize {
        self.people.len()
    }

    /// Adds a track to `person`, who may be new, at the time `now` on a clock that all cameras share.
    pub fn remember(
        &mut self,
        person: usize,
        track: Track,
        (gauge, look): (Gauge<'_>, &Look),
        now: Time,
    ) {
        let known =
            self.last_seen.insert(person, now).and_then(|then| self.people.remove(&(then, person)));
        let mut own = known.unwrap_or(Person { looks: Vec::new(), tracks: VecDeque::new() });
        // Frames of one track are much alike, so they count less than in full.
        if look.weight > 0.0 {
            let look = look.clone().with_weight(look.weight.sqrt());
            match own
                .looks
                .iter_mut()
                .find(|own| gauge.opaque.is_none() || own.camera == look.camera)
            {
                Some(own) => own.absorb(&look),
                None => own.looks.push(look),
            }
        }
        if own.tracks.len() == TRACKS_PER_PERSON {
            own.tracks.pop_front();
        }
        own.tracks.push_back(track);
        self.people.insert((now, person), own);
    }

    /// Forgets one person.
    pub fn forget(&mut self, person: usize) {
        self.last_seen.remove(&person).and_then(|then| self.people.remove(&(then, person)));
    }

    /// Forgets those who were last seen before `time`.
    pub fn forget_before(&mut self, time: Time) {
        while let Some(oldest) = self.people.first_entry().filter(|oldest| oldest.key().0 < time) {
            self.last_seen.remove(&oldest.remove_entry().0.1);
        }
    }

    /// Learns how alike two frames of one track are.
    pub fn note_frames(&mut self, gauge: Gauge<'_>, a: &Look, b: &Look) -> Result<()> {
        self.same_track.add(gauge.likeness(a, b)?);
        Ok(())
    }

    /// Whether two looks of one track are so unlike that it may have jumped between them.
    pub fn are_unlike(&self, gauge: Gauge<'_>, a: &Look, b: &Look) -> Result<bool> {
        let likeness = gauge.likeness(a, b)?;
        Ok(self.norms(gauge).is_some_and(|norms| norms.sameness(likeness) < JUMP_SAMENESS))
    }

    /// Learns from the final verdict on a track.
    pub fn learn(&mut self, verdict: Verdict) {
        verdict.stranger.into_iter().for_each(|likeness| self.stranger.add(likeness));
        let Some(lesson) = verdict.lesson else { return };
        self.scale.add(lesson.scale);
        self.spread.add(lesson.spread);
        self.clear_leads.add(f32::from(lesson.lead > CLEAR_LEAD));
    }

    fn needed_lead(&self) -> f32 {
        let (Typical(clear, count), (first, weight)) = (self.clear_leads, FIRST_RECURRING);
        let shown =
            (clear - CLEAR_AMONG_NEWCOMERS) / (CLEAR_AMONG_RECURRING - CLEAR_AMONG_NEWCOMERS);
        let weight =
            if count < RECENT_TRACKS { weight as f32 / (weight + count) as f32 } else { 0.0 };
        let share = (shown + weight * (first - shown)).clamp(RECURRING[0], RECURRING[1]);
        EVEN_LEAD - LEAD_PER_ODDS * (share / (1.0 - share)).ln()
    }

    /// Judges a track, and changes nothing.
    pub fn judge(&self, question: &Question<'_>) -> Result<Verdict> {
        let Question { track, look, gauge, timetable, .. } = *question;
        let people = self.people.iter().rev().take(question.reach);
        let people = people.filter(|(_, person)| !person.looks.is_empty() && look.weight > 0.0);
        let people = Vec::from_iter(people.map(|(&(_, number), person)| (number, person)));
        let likeness =
            people.iter().map(|(_, person)| person.mean(|own| gauge.likeness(look, own)));
        let likeness: Vec<_> = likeness.collect::<Result<_>>()?;
        let mut nearest = highest(&likeness, CANDIDATES);
        let best = nearest.first().map(|best| best.0);
        let stranger =
            mean((0..likeness.len()).filter(|&at| Some(at) != best).map(|at| likeness[at]));
        nearest.retain(|&(at, _)| {
            let (number, person) = people[at];
            !question.beside.contains(&number)
                && !person.tracks.iter().any(|own| own.is_beside(&track))
        });
        let evidence = |at: usize| {
            let ratios = people[at].1.tracks.iter().filter_map(|own| timetable.ratio(own, &track));
            mean(ratios).map_or(0.0, |ratio| TIME_TRUST * ratio.ln())
        };

        let by_looks = Vec::from_iter(nearest.iter().map(|near| near.1));
        let own_scale = tail_scale(&by_looks, (people.len() / 5).clamp(1, 10))
            .filter(|scale| scale.is_normal());
        let (mut lesson, mut margins) = (None, Vec::new());
        if let Some(own_scale) = own_scale.filter(|_| nearest.len() >= FEWEST_PEOPLE) {
            let scale = self.scale.get().unwrap_or(own_scale);
            let scores = nearest.iter().map(|&(at, likeness)| likeness / scale + evidence(at));
            let scores = highest(&Vec::from_iter(scores), 3 + RIVALS);
            let rivals = mean(scores[1..=RIVALS].iter().map(|rival| rival.1));
            let spread = (scores[2].1 - scores[scores.len() - 1].1) / RIVALS_SPREAD;
            let unit = self.spread.get().unwrap_or(spread).clamp(f32::MIN_POSITIVE, 1.0);
            let lead = (scores[0].1 - rivals.unwrap_or(f32::INFINITY)) / unit;
            let best = nearest[scores[0].0].0;
            let distance = people[best].1.mean(|own| gauge.distance(look, own))?;
            let needed = match question.threshold.is_some_and(|threshold| distance <= threshold) {
                true => self.needed_lead().min(LEAD_WHEN_NEAR),
                false => self.needed_lead(),
            };
            margins.push((best, lead - needed));
            lesson = Some(Lesson { scale: own_scale, spread, lead });
        } else if let Some(plain) = Plain::of(question.threshold, self.norms(gauge)) {
            for &(at, _) in &nearest {
                margins.push((
                    at,
                    people[at].1.mean(|own| plain.margin(gauge, look, own))? + evidence(at),
                ));
            }
        }
        let best = margins.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let best = best.map(|(at, margin)| (people[at].0, margin - question.caution));
        Ok(Verdict {
            person: best
                .filter(|best| best.1 > 0.0)
                .map(|(number, margin)| (number, probability(margin))),
            lesson,
            stranger,
        })
    }

    /// Until strangers have been seen, their codes are taken to be at right angles.
    fn norms(&self, gauge: Gauge<'_>) -> Option<Norms> {
        let stranger = self.stranger.get().or(gauge.opaque.is_none().then_some(0.0))?;
        Some(Norms {
            stranger,
            same_track: self.same_track.get().or(gauge.opaque.is_none().then_some(1.0))?,
        })
    }
}

#[cfg(test)]
mod tests;
