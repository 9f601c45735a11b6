//! Small summaries of numbers.

pub(crate) use reid_linalg::evenly;

pub(crate) fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let add = |(sum, count), value| (sum + f64::from(value), count + 1);
    let (sum, count) = values.into_iter().fold((0.0, 0_usize), add);
    (count > 0).then(|| (sum / count as f64) as f32)
}

pub(crate) fn median(values: Vec<f32>) -> Option<f32> {
    quantile(values, 0.5)
}

/// The value that has `share` of them below it, which must be under 1.
pub(crate) fn quantile(mut values: Vec<f32>, share: f64) -> Option<f32> {
    let place = (share * values.len() as f64) as usize;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(place, f32::total_cmp).1)
}

/// The probability that has these log odds.
pub(crate) fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The same for a sum of evidence on a link. One box of somebody else misleads all cues at
/// once, so a large sum counts only as its logarithm. The scale was chosen by looking at the real sites.
pub(crate) fn confidence(log_odds: f32) -> f32 {
    const SCALE: f32 = 1.5;
    probability(log_odds.min(SCALE * (log_odds / SCALE).asinh()))
}

/// The places and values of the `count` highest of `values`, highest first. Of equal ones, the
/// earlier wins.
pub(crate) fn highest(values: &[f32], count: usize) -> Vec<(usize, f32)> {
    const RUN: usize = 16;
    let mut best = Vec::<(usize, f32)>::with_capacity(count + 1);
    let bound = below_highest(values, count);
    // Without a branch for each value, a whole run is tested at once.
    let has_any = |run: &[f32]| run.iter().fold(false, |any, &value| any | (value > bound));
    let runs = values.chunks(RUN).enumerate().filter(|own| has_any(own.1));
    let mut least = bound;
    for (place, &value) in runs.flat_map(|(at, run)| (RUN * at..).zip(run)) {
        if value > least {
            best.insert(best.partition_point(|&(_, held)| held >= value), (place, value));
            if best.len() >= count {
                best.truncate(count);
                least = best[count - 1].1;
            }
        }
    }
    best
}

/// A value that at least `count` of `values` exceed, and mostly not many more, if that is quickly found.
fn below_highest(values: &[f32], count: usize) -> f32 {
    const LANES: usize = 128;
    let mut tops = [f32::NEG_INFINITY; LANES];
    if values.len() < LANES || !(1..=LANES).contains(&count) {
        return f32::NEG_INFINITY;
    }
    for row in values.chunks(LANES) {
        tops.iter_mut().zip(row).for_each(|(top, &own)| *top = if own > *top { own } else { *top });
    }
    tops.select_nth_unstable_by(LANES - count, f32::total_cmp).1.next_down()
}

/// The fall in score over which neighbors become `e` times as many: from the one at `rank` among
/// the descending `scores` to the one three times as far down.
pub(crate) fn tail_scale(scores: &[f32], rank: usize) -> Option<f32> {
    Some((scores.get(rank.checked_sub(1)?)? - scores.get(3 * rank - 1)?) / 3.0_f32.ln())
}

/// All pairs among up to `most` of `places`.
pub(crate) fn pairs_among(places: &[usize], most: usize) -> Vec<[usize; 2]> {
    let chosen = Vec::from_iter(evenly(places, most).copied());
    let pairs = (0..chosen.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
    pairs.map(|pair| pair.map(|at| chosen[at])).collect()
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    #[test]
    fn the_highest_are_those_of_a_stable_sort() {
        let mut rng = Rng::new(3);
        for _ in 0..300 {
            let (len, levels, count) = (rng.below(600), 1 + rng.below(400), 1 + rng.below(140));
            let value = |_| match rng.below(levels + 2) {
                0 => f32::NEG_INFINITY,
                1 => f32::NAN,
                level => level as f32 - 5.0,
            };
            let values = Vec::from_iter((0..len).map(value));
            let mut all = Vec::from_iter(values.iter().copied().enumerate());
            all.retain(|own| own.1.is_finite());
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            all.truncate(count);
            assert_eq!(highest(&values, count), all);
        }
    }
}
