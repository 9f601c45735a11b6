//! Recognizes the people of one run among those of earlier days.
//!
//! Across days only looks are left. As in the cue of looks, a likeness is judged against the nearest
//! rivals of both people (CSLS): near the top, likenesses thin out exponentially, so the lead over
//! the rivals, in units of that scale, is a log likelihood ratio. Here each person counts once, so
//! the rivals can be much nearer than those of a track.
//!
//! The constants were chosen by looking at halves of Market-1501, `terrace` and `pets09`.

use rayon::prelude::*;
use reid_core::{Context, Error, Metric, Result, Rows, Tracklet};

use crate::codes::{Codes, if_opaque, means, normalize};
use crate::statistics::{highest, median, probability, tail_scale};

/// The share of people expected to be both known and dressed as they were. Clothes change
/// overnight, so it is far below the share who come back.
const RECOGNIZABLE_SHARE: f32 = 0.15;

/// The rank of the rival that sets a person's level. The match and one piece of a split person may
/// lie above it.
const RANK: usize = 3;

/// The nearest people that are kept for each, which reach far enough down to tell the scale.
const KEPT: usize = 4 * RANK;

/// The share of two people's likeness that comes from their most alike tracks. The rest comes from
/// their means.
const BEST_TRACKS_SHARE: f32 = 0.3;

/// The level and the scale of stretched cosines where people are too few to measure them. The
/// guessed scale counts as much as that of `GUESS_WEIGHT` people.
const USUAL_LEVEL: f32 = 0.5;
const USUAL_SCALE: f32 = 0.25;
const GUESS_WEIGHT: f32 = 20.0;

/// A pair's own scale is noisy, so it has this share beside that of all people.
const OWN_SCALE_SHARE: f32 = 0.3;

/// For a metric that is not Euclidean, the scale is guessed as this share of the usual distance.
const USUAL_SCALE_OF_DISTANCE: f32 = 0.1;

/// Keeps Fisher's transform of equal codes finite.
const HIGHEST_COSINE: f32 = 0.9995;

const ROWS_AT_ONCE: usize = 256;

/// A newcomer who is more likely than not a known person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    newcomer: usize,
    known: usize,
    log_odds: f32,
}

impl Match {
    /// The place among the newcomers.
    pub fn newcomer(self) -> usize {
        self.newcomer
    }

    /// The place among the known people.
    pub fn known(self) -> usize {
        self.known
    }

    /// How likely the two are one person.
    pub fn probability(self) -> f32 {
        probability(self.log_odds)
    }
}

/// The matches between `newcomers` and `known` people, the likeliest first. A person can be in
/// several, as either side may have split somebody.
///
/// Each person is at least one tracklet with a gallery code of `metric`, track after track.
pub fn recognize(
    known: &[Vec<Tracklet>],
    newcomers: &[Vec<Tracklet>],
    metric: &dyn Metric,
    cx: &Context,
) -> Result<Vec<Match>> {
    if known.is_empty() || newcomers.is_empty() {
        return Ok(Vec::new());
    }
    let people = People::of(known.iter().chain(newcomers), metric)?;
    let of_newcomers = people.nearest(&Vec::from_iter(known.len()..people.count()), cx)?;
    let leaders = of_newcomers.iter().flat_map(|own| own.iter().take(RANK)).map(|near| near.0);
    let mut candidates = Vec::from_iter(leaders.filter(|&person| person < known.len()));
    candidates.sort_unstable();
    candidates.dedup();
    let of_candidates = people.nearest(&candidates, cx)?;

    let scale = people.scale(of_newcomers.iter().chain(&of_candidates));
    let prior = (2.0 * RECOGNIZABLE_SHARE / people.count() as f32).ln();
    let at_level = (people.count() as f32 / RANK as f32).ln();
    let mut matches = Vec::new();
    for (newcomer, nearest) in of_newcomers.iter().enumerate() {
        for &(known, likeness) in nearest.iter().take(RANK) {
            let Ok(place) = candidates.binary_search(&known) else { continue };
            let both = [nearest, &of_candidates[place]];
            let [level, other_level] = both.map(|own| people.level(own));
            let [own, other] = both.map(|own| scale_of(own).unwrap_or(scale));
            let level = level.midpoint(other_level);
            let scale = scale + OWN_SCALE_SHARE * (own.midpoint(other) - scale);
            let log_odds = prior + at_level + (likeness - level) / scale;
            matches.extend((log_odds > 0.0).then_some(Match { newcomer, known, log_odds }));
        }
    }
    matches.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    Ok(matches)
}

/// Other people and their likeness, best first.
type Nearest = Vec<(usize, f32)>;

struct People<'a> {
    means: Codes<'a>,
    tracks: Codes<'a>,
    /// The places in `tracks` of each person's.
    tracks_of: Vec<Vec<usize>>,
    is_cosine: bool,
}

impl<'a> People<'a> {
    fn of<'b>(
        people: impl Iterator<Item = &'b Vec<Tracklet>>,
        metric: &'a dyn Metric,
    ) -> Result<Self> {
        let opaque = if_opaque(metric);
        let (mut means, mut tracks, mut tracks_of) = (Vec::new(), Vec::new(), Vec::new());
        for person in people {
            let first = tracks.len();
            for track in person.chunk_by(|a, b| a.track() == b.track()) {
                tracks.push(mean_of(track, opaque.is_none())?);
            }
            means.push(mean_of(&tracks[first..], opaque.is_none())?);
            tracks_of.push(Vec::from_iter(first..tracks.len()));
        }
        let codes = |own: &[Tracklet]| Codes::of_tracklets(&Vec::from_iter(own), opaque);
        Ok(Self {
            means: codes(&means)?,
            tracks: codes(&tracks)?,
            tracks_of,
            is_cosine: opaque.is_none(),
        })
    }

    fn count(&self) -> usize {
        self.tracks_of.len()
    }

    fn nearest(&self, people: &[usize], cx: &Context) -> Result<Vec<Nearest>> {
        let (everybody, mut nearest) = (Vec::from_iter(0..self.count()), Vec::new());
        for rows in people.chunks(ROWS_AT_ONCE) {
            let of_means = self.means.likeness(rows, &everybody, &cx.silent())?;
            let each = of_means.as_slice().par_chunks(everybody.len()).zip(rows);
            let each = each.map(|(of_means, &person)| self.nearest_to(person, of_means));
            nearest.extend(each.collect::<Result<Vec<_>>>()?);
            cx.progress("recognizing", nearest.len(), people.len())?;
        }
        Ok(nearest)
    }

    fn nearest_to(&self, person: usize, of_means: &[f32]) -> Result<Nearest> {
        let mut nearest = highest(of_means, KEPT + 1);
        nearest.retain(|near| near.0 != person);
        for (other, likeness) in &mut nearest {
            let (own, theirs) = (&self.tracks_of[person], &self.tracks_of[*other]);
            let of_tracks = self.tracks.likeness(own, theirs, &Context::new())?;
            let best = of_tracks.as_slice().iter().copied().fold(f32::MIN, f32::max);
            *likeness = (1.0 - BEST_TRACKS_SHARE) * self.stretched(*likeness)
                + BEST_TRACKS_SHARE * self.stretched(best);
        }
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(nearest)
    }

    fn stretched(&self, likeness: f32) -> f32 {
        if self.is_cosine {
            likeness.clamp(-HIGHEST_COSINE, HIGHEST_COSINE).atanh()
        } else {
            likeness
        }
    }

    fn level(&self, nearest: &Nearest) -> f32 {
        let last = nearest.iter().take(RANK).next_back().map_or(0.0, |near| near.1);
        // The last of too few may be the match itself.
        if self.is_cosine && nearest.len() < RANK { last.min(USUAL_LEVEL) } else { last }
    }

    fn scale<'b>(&self, all: impl Iterator<Item = &'b Nearest> + Clone) -> f32 {
        let levels = all.clone().map(|nearest| self.level(nearest).abs());
        let by_distance = USUAL_SCALE_OF_DISTANCE * median(levels.collect()).unwrap_or(0.0);
        let guess = if self.is_cosine { USUAL_SCALE } else { by_distance };
        let measured = all.filter_map(scale_of);
        let add = |(sum, weight), own| (sum + own, weight + 1.0);
        let (sum, weight) = measured.fold((guess * GUESS_WEIGHT, GUESS_WEIGHT), add);
        (sum / weight).max(f32::MIN_POSITIVE)
    }
}

/// `None` if there are too few other people to tell.
fn scale_of(nearest: &Nearest) -> Option<f32> {
    tail_scale(&Vec::from_iter(nearest.iter().map(|near| near.1)), RANK)
}

/// The first tracklet, with the mean code of all.
fn mean_of(tracklets: &[Tracklet], at_unit_length: bool) -> Result<Tracklet> {
    let dim = tracklets.first().map_or(0, |own| own.code().len());
    let codes = Vec::from_iter(tracklets.iter().flat_map(Tracklet::code).copied());
    if dim == 0 || tracklets.iter().any(|own| own.code().len() != dim) {
        return Err(Error::input("each person needs tracklets with codes of one length"));
    }
    let mut mean = means(Rows::new(&codes, dim)?, &vec![0; tracklets.len()], 1).into_vec();
    if at_unit_length {
        normalize(&mut mean);
    }
    Ok(tracklets[0].clone().with_code(mean, 1.0))
}
