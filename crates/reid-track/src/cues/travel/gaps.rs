//! Learns one route.
//!
//! At each of several scales, the ratio for a gap is the share of matches near it over the share of
//! all pairs near it. The scales are mixed with a constant ratio of 1, by the weights under which
//! each person's gaps are best foretold from the others'. Wrong matches and useless clocks thus end
//! up in the constant.

use reid_linalg::{Rng, strided};

use super::curve::{Curve, bounded_evidence};

/// Half the width of "near" at each scale, in seconds.
const SCALES: [i64; 8] = [3, 8, 20, 50, 125, 320, 800, 3600];
const SECOND: i64 = 1_000_000;

const FEWEST_PEOPLE: usize = 8;
const MOST_PEOPLE: usize = 2000;
const MOST_GAPS_PER_PERSON: usize = 16;

/// All pairs are stood in for by those of this many tracks from each camera, and their density is
/// taken over at least this many gaps.
const SAMPLE_TRACKS: usize = 256;
const FEWEST_NEAR: usize = 200;

const MIXING_ROUNDS: usize = 40;

/// The total evidence that left-out people must get. Chance gives it about once in e⁶ = 400 routes.
const LEAST_EVIDENCE: f64 = 6.0;

pub(super) struct Gaps {
    /// The gaps of each person.
    of_people: Vec<Vec<i64>>,
    /// The same, sorted, and the number of people before each. A person counts once in all.
    matches: Vec<i64>,
    people_before: Vec<f64>,
    all_pairs: Vec<i64>,
}

impl Gaps {
    /// `matches` are people and their gaps, person after person. Without `other_times`, the route
    /// leads back to one camera, so each gap counts both ways.
    pub(super) fn new(
        matches: &[(usize, i64)],
        times: &[i64],
        other_times: Option<&[i64]>,
    ) -> Option<Self> {
        let signs: &[i64] = if other_times.is_some() { &[1] } else { &[1, -1] };
        let people = Vec::from_iter(matches.chunk_by(|a, b| a.0 == b.0));
        let both_ways = |&(_, gap): &(usize, i64)| signs.iter().map(move |sign| sign * gap);
        let of_people: Vec<Vec<_>> = strided(people.iter(), MOST_PEOPLE)
            .map(|own| strided(own.iter(), MOST_GAPS_PER_PERSON).flat_map(both_ways).collect())
            .collect();
        if of_people.len() < FEWEST_PEOPLE {
            return None;
        }
        let shared = of_people.iter().flat_map(|own| own.iter().map(|&gap| (gap, own.len())));
        let mut shared = Vec::from_iter(shared);
        shared.sort_unstable();
        let running = shared.iter().scan(0.0, |sum, &(_, count)| {
            *sum += 1.0 / count as f64;
            Some(*sum)
        });
        Some(Self {
            people_before: [0.0].into_iter().chain(running).collect(),
            matches: shared.iter().map(|&(gap, _)| gap).collect(),
            all_pairs: all_pairs(times, other_times),
            of_people,
        })
    }

    pub(super) fn people(&self) -> usize {
        self.of_people.len()
    }

    /// `None` if the gaps show no pattern.
    pub(super) fn curve(&self) -> Option<Curve> {
        let left_out = self
            .of_people
            .iter()
            .flat_map(|own| own.iter().map(|&gap| (1.0 / own.len() as f64, self.ratios(gap, own))));
        let left_out = Vec::from_iter(left_out);
        let mixed = |weights: &Ratios, ratios: &Ratios| -> f64 {
            weights.iter().zip(ratios).map(|(weight, ratio)| weight * ratio).sum()
        };
        let mut weights = [1.0 / (SCALES.len() + 1) as f64; SCALES.len() + 1];
        for _ in 0..MIXING_ROUNDS {
            // Each part starts with half a person, so that none dies out.
            let mut people = weights.map(|_| 0.5);
            for (share, ratios) in &left_out {
                let scale = share / mixed(&weights, ratios);
                (0..people.len()).for_each(|at| people[at] += scale * weights[at] * ratios[at]);
            }
            weights = people.map(|own| own / people.iter().sum::<f64>());
        }
        let evidence =
            |(share, ratios): &(f64, _)| share * bounded_evidence(mixed(&weights, ratios));
        let total: f64 = left_out.iter().map(evidence).sum();
        (total >= LEAST_EVIDENCE).then(|| {
            let information = (total / self.people() as f64) as f32;
            let median = self.matches[self.matches.len() / 2];
            Curve::new(median, information, |gap| mixed(&weights, &self.ratios(gap, &[])))
        })
    }

    /// The ratio at each scale and then the constant, leaving out the person with the gaps `own`.
    fn ratios(&self, gap: i64, own: &[i64]) -> Ratios {
        let others = (self.people() - usize::from(!own.is_empty())) as f64;
        std::array::from_fn(|scale| {
            let Some(reach) = SCALES.get(scale).map(|seconds| seconds * SECOND) else { return 1.0 };
            let [start, end] = near(&self.matches, gap, reach);
            let own_near = own.iter().filter(|&&own| own.abs_diff(gap) <= reach as u64).count();
            let own_share = own_near as f64 / own.len().max(1) as f64;
            let people = self.people_before[end] - self.people_before[start] - own_share;
            people.max(0.0) / others / self.share_of_all_pairs(gap, reach)
        })
    }

    fn share_of_all_pairs(&self, gap: i64, reach: i64) -> f64 {
        let enough = FEWEST_NEAR.min(self.all_pairs.len() / 8).max(1);
        let mut widening = 1;
        loop {
            let [start, end] = near(&self.all_pairs, gap, reach.saturating_mul(widening));
            if end - start >= enough {
                return (end - start) as f64 / widening as f64 / self.all_pairs.len() as f64;
            }
            widening *= 2;
        }
    }
}

type Ratios = [f64; SCALES.len() + 1];

/// The start and end of the run of `sorted` within `reach` of `gap`.
fn near(sorted: &[i64], gap: i64, reach: i64) -> [usize; 2] {
    let (low, high) = (gap.saturating_sub(reach), gap.saturating_add(reach));
    [sorted.partition_point(|&own| own < low), sorted.partition_point(|&own| own <= high)]
}

/// A sorted sample of the gaps between two tracks.
fn all_pairs(times: &[i64], other_times: Option<&[i64]>) -> Vec<i64> {
    let mut rng = Rng::new(0);
    let mut sample = |times: &[i64]| {
        let mut sample = times.to_vec();
        rng.shuffle(&mut sample);
        sample.truncate(SAMPLE_TRACKS);
        sample
    };
    let (left, arrived) = (sample(times), other_times.map(sample));
    let mut gaps = Vec::new();
    for (first, start) in left.iter().enumerate() {
        let ends = arrived.as_ref().unwrap_or(&left).iter().enumerate();
        let ends = ends.filter(|&(second, _)| arrived.is_some() || second != first);
        gaps.extend(ends.map(|(_, end)| end - start));
    }
    gaps.sort_unstable();
    gaps
}
