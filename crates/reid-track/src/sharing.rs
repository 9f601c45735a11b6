//! Tells how many tracks have another of the same person.
//!
//! Everyone has a nearest neighbor, so no score by itself says that people recur. Two things do:
//! nearest neighbors by looks come at the times that routes foretell, or they stand farther apart from
//! the rest than strangers do. The gaps between sorted scores are read as in the guesses for learning.

use crate::look::median;

/// The neighbors that are looked at.
pub(crate) const RANKS: usize = 48;

/// With fewer tracks, nothing can be said to stand out.
pub(crate) const FEWEST: usize = 24;

/// The share of neighbors that come at likely times among strangers, as friends dress alike.
const LIKELY_BY_CHANCE: f32 = 0.1;

/// The share of nearest neighbors that come at likely times where everybody recurs.
const LIKELY_AT_MOST: f32 = 0.92;

/// From the first share on, times bound the share that looks suggest, and from the second also the
/// number of matches.
const LEAST_TIMED_SHARE: f32 = 0.05;
const TELLING_SHARE: f32 = 0.3;

/// Among strangers, a gap times its rank still grows with this power of the rank.
const STRANGERS_GROWTH: f32 = 0.08;

/// The standard errors by which gaps must drop after the first rank, the second, and so on.
const LEAST_DEVIATIONS: [f32; 4] = [9.0, 10.0, 11.0, 12.0];

/// Unless the drop is sharp, a group must be this small, and the smaller a share of all tracks the
/// less gaps drop after it.
const SHARP_DROP: f32 = 0.7;
const MOST_MATCHES: usize = 16;
const DROP_PER_SHARE: f32 = 10.0;

/// How much wider the gaps among matches are where everybody recurs.
const FULL_DROP: f32 = 0.35;

/// The same times their number, where they are few.
const FULL_DROP_AMONG_FEW: f32 = 1.3;

/// A gap counts up to this many times the usual one, so that a few plain matches do not speak for all.
const WIDEST_GAP: f32 = 8.0;

/// The best match's lead is over the one this many places down, and is measured in the gaps beyond
/// these first ranks.
const LEAD_DEPTH: usize = 2;
const SKIPPED_RANKS: usize = 6;

/// The log of the odds by which a mixture of leads must beat strangers alone.
const LEAST_LOG_ODDS: f64 = 5.0;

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
    /// About how many such others the most seen people have; at least 1.
    pub(crate) matches: f32,
    /// From 0 to 1: how faintly matches stand out, so that the share may be far too high.
    pub(crate) doubt: f32,
}

impl Sharing {
    /// `skew` is that of all likenesses: where it is high, strangers too come in look-alike groups.
    pub(crate) fn of(rankings: &[Ranking], skew: f32) -> Self {
        let (by_time, by_looks) = (Self::by_time(rankings), Self::by_looks(rankings, skew));
        // Time sees fewer matches than there are, but look-alike strangers do not fool it.
        let most =
            if by_time.share > TELLING_SHARE { by_time.matches.powi(2) + 1.0 } else { f32::MAX };
        let matches = by_time.matches.max(by_looks.matches.min(most));
        let share = by_time.share.max(by_looks.share);
        let share =
            if by_time.share > LEAST_TIMED_SHARE { share.min(2.0 * by_time.share) } else { share };
        Self {
            share,
            matches,
            doubt: if by_time.share > TELLING_SHARE { 0.0 } else { by_looks.doubt },
        }
    }

    fn by_time(rankings: &[Ranking]) -> Self {
        let likely_share = |ranks: std::ops::Range<usize>| {
            let ratios = rankings
                .iter()
                .flat_map(|own| own.time_ratios.iter().take(ranks.end).skip(ranks.start));
            let known = Vec::from_iter(ratios.clone().flatten().copied());
            if 2 * known.len() > ratios.count() { mixing_share(&known) } else { 0.0 }
        };
        let nearest = likely_share(0..1);
        if nearest <= LIKELY_BY_CHANCE {
            return Self::default();
        }
        let beyond_chance = |ranks| (likely_share(ranks) - LIKELY_BY_CHANCE).max(0.0);
        let octaves = [0..1, 1..2, 2..4, 4..8, 8..16, 16..32].into_iter();
        let matches: f32 = octaves.map(|ranks| ranks.len() as f32 * beyond_chance(ranks)).sum();
        // Squared, since a model that was learned from these very tracks favors likely times.
        let share = (nearest / LIKELY_AT_MOST).powi(2).min(1.0);
        Self { share, matches: matches / (nearest - LIKELY_BY_CHANCE), doubt: 0.0 }
    }

    /// A track's matches end in a wide gap, so the rank up to which gaps are most surely wider than
    /// farther down is about their number.
    fn by_looks(rankings: &[Ranking], skew: f32) -> Self {
        let widths = mean_gaps(rankings);
        let excess = |rank: usize, against: &[f32]| {
            mean(widths[..rank].iter().copied())
                .zip(mean(against.iter().copied()))
                .map_or(0.0, |(near, far)| near / far - 1.0)
        };
        let far = 2 * widths.len() / 3;
        let sureness = |&rank: &usize| excess(rank, &widths[far..]) * (rank as f32).sqrt();
        let best = (1..=far).max_by(|a, b| sureness(a).total_cmp(&sureness(b)));
        let Some(rank) = best.filter(|rank| sureness(rank) > 0.0) else {
            return Self { share: 0.0, matches: 1.0, doubt: 0.0 };
        };
        let drop = excess(rank, &widths[rank..widths.len().min(2 * rank + 4)]);
        if !is_telling(drop, rank, rankings.len()) {
            return Self { share: 0.0, matches: 1.0, doubt: 0.0 };
        }
        let leading = leading_share(rankings, 0.76 + 0.08 * skew.clamp(0.0, 2.0));
        // The lead of the best match misses those who have many.
        let (in_groups, doubt) = match rank > LEAD_DEPTH + 1 {
            true => (drop / FULL_DROP, 0.0),
            false => (0.0, (1.0 - drop * rank as f32 / FULL_DROP_AMONG_FEW).max(0.0)),
        };
        Self { share: leading.max(in_groups).min(1.0), matches: rank as f32, doubt }
    }
}

/// Whether strangers could not make gaps `drop` so far after `rank`, among `count` tracks. They come in
/// look-alike groups too, but those are large, and do not end sharply.
fn is_telling(drop: f32, rank: usize, count: usize) -> bool {
    let deviations = drop * ((rank * count) as f32).sqrt();
    let is_small_group =
        rank <= MOST_MATCHES && drop >= DROP_PER_SHARE * rank as f32 / count as f32;
    deviations >= LEAST_DEVIATIONS[rank.min(LEAST_DEVIATIONS.len()) - 1]
        && (is_small_group || drop >= SHARP_DROP)
}

/// For each rank, the mean gap on a scale on which those of strangers are all alike.
fn mean_gaps(rankings: &[Ranking]) -> Vec<f32> {
    let usual =
        median(rankings.iter().flat_map(Ranking::gaps).collect()).unwrap_or(0.0) / 2.0_f32.ln();
    let widest = WIDEST_GAP * usual;
    let mut totals = [(0.0, 0.0); RANKS];
    for ranking in rankings {
        for (total, gap) in totals.iter_mut().zip(ranking.gaps()) {
            *total = (total.0 + gap.min(widest), total.1 + 1.0);
        }
    }
    let known = totals.iter().zip(1..).filter(|((_, count), _)| *count > 0.0);
    known.map(|((sum, count), rank)| sum / count / (rank as f32).powf(STRANGERS_GROWTH)).collect()
}

/// The likeliest share of draws that come from a distribution with these `ratios` to the other.
fn mixing_share(ratios: &[f32]) -> f32 {
    let improved = |share: f32, _| {
        let beliefs = ratios.iter().map(|ratio| share * ratio / (1.0 - share + share * ratio));
        (beliefs.map(f64::from).sum::<f64>() / ratios.len() as f64) as f32
    };
    (0..40).fold(0.5, improved)
}

/// The share of tracks whose best score leads by more than among strangers. There a lead is the
/// greatest of [`LEAD_DEPTH`] exponentials, whose scale is `strangers_scale` times the mean gap.
fn leading_share(rankings: &[Ranking], strangers_scale: f32) -> f32 {
    const MOST_RANKINGS: usize = 2000;
    let gaps = Vec::from_iter(
        rankings.iter().flat_map(|own| own.gaps().skip(SKIPPED_RANKS)).map(f64::from),
    );
    let scale = f64::from(strangers_scale) * gaps.iter().sum::<f64>() / gaps.len() as f64;
    if !scale.is_normal() {
        return 0.0;
    }
    let sample = rankings.iter().step_by(rankings.len().div_ceil(MOST_RANKINGS));
    let leads =
        sample.filter_map(|own| Some(f64::from(own.scores.first()? - own.scores.get(LEAD_DEPTH)?)));
    let leads = Vec::from_iter(leads.map(|lead| lead / scale + 1e-3));
    let log_density = |lead: f64, stretch: f64| {
        (LEAD_DEPTH - 1) as f64 * (-(-lead / stretch).exp_m1()).ln() - lead / stretch - stretch.ln()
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
