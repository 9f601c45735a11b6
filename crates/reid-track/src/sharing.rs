//! Tells how many tracks have another of the same person.
//!
//! Everyone has a nearest neighbor, so no score by itself says that people recur. Three things do:
//! nearest neighbors by looks come at the times that routes foretell; they lead the next nearest by
//! more than strangers do; or a whole group of neighbors stands far apart from the rest. The gaps
//! between sorted scores are read as in the guesses for learning.

use crate::look::median;

/// The neighbors that are looked at.
pub(crate) const RANKS: usize = 48;

/// With fewer tracks, nothing can be said to stand out.
pub(crate) const FEWEST: usize = 60;

/// The share of neighbors that come at likely times among strangers, as friends dress alike.
const LIKELY_BY_CHANCE: f32 = 0.1;

/// The share of the tracks that have a match in which looks alone find it.
const FOUND_BY_LOOKS: f32 = 0.8;

/// From this share on, times are believed over looks.
const CONVINCING_SHARE: f32 = 0.3;

/// The log of the odds by which a mixture of leads must beat strangers alone.
const LEAST_LOG_ODDS: f64 = 5.0;

/// A gap this many times the usual one is a step, and steps count if this share of tracks has one.
const STEP: f32 = 15.0;
const LEAST_STEPPING_SHARE: f32 = 0.12;

/// One track's nearest neighbors by looks.
#[derive(Debug, Clone)]
pub(crate) struct Ranking {
    /// Stretched likenesses, best first.
    pub(crate) scores: Vec<f32>,
    /// For each, how much likelier than chance its time is, if a route tells.
    pub(crate) time_ratios: Vec<Option<f32>>,
}

impl Ranking {
    /// Each gap times its rank, which among strangers is about the same at all ranks.
    fn gaps(&self) -> impl Iterator<Item = f32> {
        self.scores.windows(2).zip(1..).map(|(two, rank)| rank as f32 * (two[0] - two[1]))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Sharing {
    /// The share of tracks that have another of the same person.
    pub(crate) share: f32,
    /// How many such others they have, if that shows.
    pub(crate) matches: Option<f32>,
}

impl Sharing {
    /// `skew` is that of all likenesses: where it is high, strangers too come in look-alike groups.
    pub(crate) fn of(rankings: &[Ranking], skew: f32) -> Self {
        let by_time = Self::by_time(rankings);
        if by_time.share >= CONVINCING_SHARE {
            return by_time;
        }
        let by_steps = Self::by_steps(rankings);
        let skew = skew.clamp(0.0, 2.0);
        let shares = [
            leading_share(rankings, 2, 6, 0.76 + 0.08 * skew),
            leading_share(rankings, 16, 16, 0.82 + 0.8 * (skew - 0.5).max(0.0)),
            by_steps.share,
            by_time.share,
        ];
        Self { share: shares.into_iter().fold(0.0, f32::max), matches: by_steps.matches }
    }

    fn by_time(rankings: &[Ranking]) -> Self {
        let likely_share = |ranks: std::ops::Range<usize>| {
            let ratios = rankings
                .iter()
                .flat_map(|own| own.time_ratios.iter().take(ranks.end).skip(ranks.start));
            let known = Vec::from_iter(ratios.clone().flatten().copied());
            let is_telling = 2 * known.len() > ratios.count();
            if is_telling { (mixing_share(&known) - LIKELY_BY_CHANCE).max(0.0) } else { 0.0 }
        };
        let share = (likely_share(0..1) / FOUND_BY_LOOKS).min(1.0);
        let octaves = [0..1, 1..2, 2..4, 4..8, 8..16, 16..32].into_iter();
        let matches: f32 = octaves.map(|ranks| ranks.len() as f32 * likely_share(ranks)).sum();
        Self { share, matches: (share > 0.0).then(|| matches / (1.0 - LIKELY_BY_CHANCE) / share) }
    }

    fn by_steps(rankings: &[Ranking]) -> Self {
        let usual =
            median(rankings.iter().flat_map(Ranking::gaps).collect()).unwrap_or(0.0) / 2.0_f32.ln();
        let step = |ranking: &Ranking| {
            let (rank, gap) = ranking.gaps().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
            (gap > STEP * usual).then_some(rank as f32 + 1.0)
        };
        let ranks = Vec::from_iter(rankings.iter().filter_map(step));
        let share = ranks.len() as f32 / rankings.len().max(1) as f32;
        if share < LEAST_STEPPING_SHARE {
            return Self::default();
        }
        // Steps at the first ranks are multiplied by little, so many of those are missed.
        Self { share: (3.0 * share).min(1.0), matches: median(ranks) }
    }
}

/// The likeliest share of draws that come from a distribution with these `ratios` to the other.
fn mixing_share(ratios: &[f32]) -> f32 {
    let improved = |share: f32, _| {
        let beliefs = ratios.iter().map(|ratio| share * ratio / (1.0 - share + share * ratio));
        (beliefs.map(f64::from).sum::<f64>() / ratios.len() as f64) as f32
    };
    (0..40).fold(0.5, improved)
}

/// The share of tracks whose best score lies farther above the one `depth` places down than among
/// strangers. There it is the greatest of `depth` exponentials, whose scale is `strangers_scale` times
/// the mean gap after `skipped` ranks.
fn leading_share(rankings: &[Ranking], depth: usize, skipped: usize, strangers_scale: f32) -> f32 {
    const MOST_RANKINGS: usize = 2000;
    let gaps =
        Vec::from_iter(rankings.iter().flat_map(|own| own.gaps().skip(skipped)).map(f64::from));
    let scale = f64::from(strangers_scale) * gaps.iter().sum::<f64>() / gaps.len() as f64;
    if !scale.is_normal() {
        return 0.0;
    }
    let sample = rankings.iter().step_by(rankings.len().div_ceil(MOST_RANKINGS));
    let leads =
        sample.filter_map(|own| Some(f64::from(own.scores.first()? - own.scores.get(depth)?)));
    let leads = Vec::from_iter(leads.map(|lead| lead / scale + 1e-3));
    let log_density = |lead: f64, stretch: f64| {
        (depth - 1) as f64 * (-(-lead / stretch).exp_m1()).ln() - lead / stretch - stretch.ln()
    };
    let mut best = (LEAST_LOG_ODDS, 0.0);
    for stretch in (1..12).map(|power| 1.4_f64.powi(power)) {
        let ratio =
            |&lead: &f64| (log_density(lead, stretch) - log_density(lead, 1.0)).min(30.0).exp();
        let ratios = Vec::from_iter(leads.iter().map(ratio));
        for share in (0..25).map(|step| 0.02 + 0.04 * f64::from(step)) {
            let log_odds = ratios.iter().map(|ratio| (1.0 - share + share * ratio).ln()).sum();
            if log_odds > best.0 {
                // Where matches hardly stand out, most of them look like strangers.
                best = (log_odds, share * (1.0 + 5.0 / stretch));
            }
        }
    }
    best.1.min(1.0) as f32
}

/// The fall in score over which neighbors become `e` times as many, from `scores` in descending
/// order among `count` tracks.
pub(crate) fn scale_of(scores: &[f32], count: usize) -> Option<f32> {
    let rank = (count / 5).clamp(1, 10);
    Some((scores.get(rank - 1)? - scores.get(3 * rank - 1)?) / 3.0_f32.ln())
}

pub(crate) fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let add = |(sum, count), value| (sum + f64::from(value), count + 1);
    let (sum, count) = values.into_iter().fold((0.0, 0_usize), add);
    (count > 0).then(|| (sum / count as f64) as f32)
}
