//! The ranking that most violates one query's margin.

/// A ranking, told by how it differs from the ideal one.
#[derive(Debug)]
pub(super) struct Violation {
    /// One minus the reciprocal rank of the first match.
    pub(super) loss: f64,
    /// The loss less the margin: the query's slack.
    pub(super) slack: f64,
    /// The margin is the sum of each distance times its weight: these for the matches,
    pub(super) match_weights: Vec<f64>,
    /// and these for the nearest rivals. The others weigh nothing.
    pub(super) rival_weights: Vec<f64>,
}

fn loss(rank: usize, cutoff: Option<usize>) -> f64 {
    if cutoff.is_some_and(|cutoff| rank >= cutoff) { 1.0 } else { 1.0 - 1.0 / rank as f64 }
}

/// The ranking with the highest loss less margin. Both lists hold distances in ascending order, and
/// neither is empty.
pub(super) fn most_violated(matches: &[f64], rivals: &[f64], cutoff: Option<usize>) -> Violation {
    let unit = 2.0 / (matches.len() * rivals.len()) as f64;
    // Behind the first match the loss is settled, so the order there is that of the distances.
    let passed = |rival: f64| matches[1..].iter().rev().take_while(move |&&other| other > rival);
    let free_gain = |rival: f64| passed(rival).map(|other| other - rival).sum::<f64>();
    let (total, count) = (matches.iter().sum::<f64>(), matches.len() as f64);

    let mut gain: f64 = rivals.iter().map(|&rival| free_gain(rival)).sum();
    let (mut leading, mut slack) = (0, loss(1, cutoff) + unit * gain);
    for (index, &rival) in rivals.iter().enumerate() {
        gain += total - count * rival - free_gain(rival);
        let value = loss(index + 2, cutoff) + unit * gain;
        if value > slack {
            (leading, slack) = (index + 1, value);
        }
    }

    let (mut match_weights, mut rival_weights) = (vec![0.0; matches.len()], Vec::new());
    for (index, &rival) in rivals.iter().enumerate() {
        let behind = if index < leading { matches.len() } else { passed(rival).count() };
        if behind == 0 {
            break;
        }
        rival_weights.push(unit * behind as f64);
        match_weights.iter_mut().rev().take(behind).for_each(|weight| *weight -= unit);
    }
    Violation { loss: loss(leading + 1, cutoff), slack, match_weights, rival_weights }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use reid_linalg::Rng;

    use super::*;

    fn permutations(count: usize) -> Vec<Vec<usize>> {
        let Some(last) = count.checked_sub(1) else { return vec![vec![]] };
        let insert = |shorter: Vec<usize>| {
            (0..count).map(move |place| [&shorter[..place], &[last], &shorter[place..]].concat())
        };
        permutations(last).into_iter().flat_map(insert).collect()
    }

    #[test]
    fn no_permutation_is_more_violated() {
        let (mut rng, orders) = (Rng::new(3), permutations(6));
        for case in 0..180 {
            let (count, cutoff) = (1 + case % 3, [None, Some(2), Some(4)][case / 3 % 3]);
            let spread = [0.1, 1.0, 5.0][case / 9 % 3];
            let mut distances: Vec<f64> = (0..6).map(|_| rng.uniform(0.0..spread)).collect();
            distances[..count].sort_by(f64::total_cmp);
            distances[count..].sort_by(f64::total_cmp);
            let violation = |places: &Vec<usize>| {
                let pairs = (0..count).flat_map(|i| (count..6).map(move |j| (i, j)));
                let inverted = pairs.filter(|&(i, j)| places[j] < places[i]);
                let margin: f64 = inverted.map(|(i, j)| distances[j] - distances[i]).sum();
                let rank = 1 + places[..count].iter().min().unwrap();
                let reward = if rank < cutoff.unwrap_or(7) { 1.0 / rank as f64 } else { 0.0 };
                1.0 - reward - 2.0 * margin / (count * (6 - count)) as f64
            };
            let worst = orders.iter().map(violation).fold(f64::MIN, f64::max);

            let found = most_violated(&distances[..count], &distances[count..], cutoff);
            let weights = found.match_weights.iter().chain(&found.rival_weights);
            let margin: f64 = weights.zip(&distances).map(|(weight, d)| weight * d).sum();
            assert_abs_diff_eq!(found.slack, worst, epsilon = 1e-12);
            assert_abs_diff_eq!(found.loss - margin, worst, epsilon = 1e-12);
        }
    }
}
