//! How far a stranger's best candidate stands out from the others, for galleries of each size.
//!
//! Dim or grey crops bring everyone closer, so no fixed distance holds its rate. But the best
//! candidate's distance over the *reference*, the mean of the 3rd to 12th, hardly moves. A stranger
//! matches one of `n` people at `n` times the rate at which one pair falls under that ratio, so each
//! size has the [`Tail`] of the pairs' ratios. For a metric with negative distances, differences take
//! the place of ratios.

use reid_core::{Result, State};

use crate::tail::Tail;

/// Beyond the largest size that was measured, the ratio changes little, and only for the safer.
pub(crate) const SIZES: [usize; 20] =
    [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 32, 40, 48, 60, 80, 100, 128];

/// So the rate may be raised by this power of how much larger a gallery is, up to a limit.
const WIDENING_POWER: f64 = 0.4;
const MOST_WIDENING: f64 = 2.5;

/// A ladder that ends below this says too little about a larger gallery.
const FEWEST_FOR_ALL: usize = 24;

/// The reference ends with this candidate.
const LAST_RANK: usize = 12;

/// One query's distances to other people in random order, each with whether it surely is a stranger.
pub(crate) type Distances = Vec<(f32, bool)>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ladder {
    /// For the first few of [`SIZES`].
    rungs: Vec<Tail>,
    is_logarithmic: bool,
}

impl Ladder {
    pub(crate) fn fit(lookups: &[Distances]) -> Self {
        let is_logarithmic = lookups.iter().flatten().all(|&(distance, _)| distance >= 0.0);
        let rung = |&size: &usize| {
            let large_enough = lookups.iter().filter(|lookup| lookup.len() >= size);
            let pairs = large_enough.flat_map(|lookup| beside_references(lookup, size));
            // Zero means one picture under two names, which says nothing about strangers.
            let levels = pairs.filter(|&(own, _)| own != 0.0).map(|(own, reference)| {
                if is_logarithmic { (own / reference).ln() } else { own - reference }
            });
            Tail::fit(levels.filter(|level| level.is_finite()).collect()).ok()
        };
        Self { rungs: SIZES.iter().map_while(rung).collect(), is_logarithmic }
    }

    /// The distance within which the first of `candidates` matches, and the most that it may be widened
    /// to among so many `people`, unless the ladder does not reach their number. The candidates are the
    /// distances of the nearest people, in ascending order.
    pub(crate) fn thresholds(
        &self,
        rate: f64,
        candidates: &[f32],
        people: usize,
    ) -> Option<[f32; 2]> {
        let wanted = SIZES.partition_point(|&size| size <= candidates.len());
        let rung = wanted.min(self.rungs.len()).checked_sub(1)?;
        if rung + 1 < wanted && SIZES[rung] < FEWEST_FOR_ALL {
            return None;
        }
        let (size, reference) = (SIZES[rung] as f64, reference(&candidates[1..]));
        let widening = (people as f64 / size).powf(WIDENING_POWER).clamp(1.0, MOST_WIDENING);
        Some([rate, widening * rate].map(|rate| {
            let level = self.rungs[rung].quantile(rate / size).min(0.0) as f32;
            if self.is_logarithmic { reference * level.exp() } else { reference + level }
        }))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }

    pub(crate) fn to_state(&self) -> State {
        let state = State::new("ladder", 1).with_parameter("logarithmic", self.is_logarithmic);
        self.rungs.iter().map(Tail::to_state).fold(state, State::with_child)
    }

    pub(crate) fn from_state(state: &State) -> Result<Self> {
        state.check("ladder", 1)?;
        Ok(Self {
            rungs: state.children().iter().map(Tail::from_state).collect::<Result<_>>()?,
            is_logarithmic: state.parameter("logarithmic")?,
        })
    }
}

/// `others` are the distances of all but the best, in ascending order. The second best is left out
/// where it can be, as it is often the same person.
fn reference(others: &[f32]) -> f32 {
    let counted = &others[usize::from(others.len() > 1)..others.len().min(LAST_RANK - 1)];
    counted.iter().sum::<f32>() / counted.len() as f32
}

/// Each sure stranger's distance, and the reference that it would meet in a gallery of `size`.
fn beside_references(lookup: &Distances, size: usize) -> impl Iterator<Item = (f32, f32)> {
    let mut nearest = Vec::from_iter(0..size);
    nearest.sort_by(|&a, &b| lookup[a].0.total_cmp(&lookup[b].0));
    nearest.truncate(LAST_RANK);
    let without = move |dropped: usize| {
        let others = nearest.iter().filter(|&&at| at != dropped);
        reference(&Vec::from_iter(others.map(|&at| lookup[at].0)))
    };
    let strangers = lookup.iter().enumerate().filter(|(_, (_, is_sure))| *is_sure);
    strangers.map(move |(at, &(distance, _))| (distance, without(at.min(size - 1))))
}
