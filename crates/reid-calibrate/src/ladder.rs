//! How far a stranger's best candidate leads its rivals, for galleries of each size.
//!
//! Dim or grey crops bring everyone closer, so no fixed distance holds its rate. But the best
//! candidate's distance over the *reference*, the mean distance of its next [`Rivals`], hardly moves.
//! A stranger matches one of `n` people at `n` times the rate at which one pair falls under that
//! ratio. So a [`Ladder`] has one rung for each of some sizes: the [`Tail`] of the pairs' ratios. For a
//! metric with negative distances, differences take the place of ratios.

use reid_core::{Result, State};

use crate::tail::Tail;

/// The gallery sizes that have a rung.
pub(crate) const SIZES: [usize; 20] =
    [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 32, 40, 48, 60, 80, 100, 128];

/// No reference reaches beyond this candidate.
const LAST_RANK: usize = 12;

/// The candidates whose mean distance the best one is judged against.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rivals {
    /// The 3rd to 12th, for where the second may be the same person as the first.
    Further,
    /// The 2nd and 3rd. They tell more, as a stranger's look-alikes come in groups.
    Nearest,
}

impl Rivals {
    /// In a gallery that is `growth` times the size of the last rung, rivals lie closer together, so
    /// that rung matches fewer strangers than asked. The rate may be raised by this factor. The
    /// constants were chosen by looking at VIPeR and PRID 2011.
    fn widening(self, growth: f64) -> f64 {
        let (power, most) = match self {
            Self::Further => (0.4, 2.5),
            Self::Nearest => (0.22, 2.2),
        };
        growth.powf(power).clamp(1.0, most)
    }

    /// `others` are the distances of all but the best candidate, in ascending order.
    fn reference(self, others: &[f32]) -> f32 {
        let (first, last) = match self {
            Self::Further => (usize::from(others.len() > 1), LAST_RANK - 1),
            Self::Nearest => (0, 2),
        };
        let counted = &others[first..others.len().min(last)];
        counted.iter().sum::<f32>() / counted.len() as f32
    }
}

/// One query's distances to other people in random order, each with whether it surely is a stranger.
pub(crate) type Distances = Vec<(f32, bool)>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ladder {
    /// For the first few of [`SIZES`].
    rungs: Vec<Tail>,
    rivals: Rivals,
    is_logarithmic: bool,
}

impl Ladder {
    pub(crate) fn fit(lookups: &[Distances], rivals: Rivals) -> Self {
        let is_logarithmic = lookups.iter().flatten().all(|&(distance, _)| distance >= 0.0);
        let rung = |&size: &usize| {
            let large_enough = lookups.iter().filter(|lookup| lookup.len() >= size);
            let pairs = large_enough.flat_map(|lookup| beside_references(lookup, size, rivals));
            // Zero means one picture under two names, which says nothing about strangers.
            let levels = pairs.filter(|&(own, _)| own != 0.0).map(|(own, reference)| {
                if is_logarithmic { (own / reference).ln() } else { own - reference }
            });
            Tail::fit(levels.filter(|level| level.is_finite()).collect()).ok()
        };
        Self { rungs: SIZES.iter().map_while(rung).collect(), rivals, is_logarithmic }
    }

    /// The distance within which the first of `candidates` matches among so many `people`, unless the
    /// ladder ends below both their number and `fewest`. The candidates are the distances of the nearest people, in
    /// ascending order, and `fixed` is the threshold that goes by distance alone.
    pub(crate) fn threshold(
        &self,
        rate: f64,
        candidates: &[f32],
        [people, fewest]: [usize; 2],
        fixed: f32,
    ) -> Option<f32> {
        let wanted = SIZES.partition_point(|&size| size <= candidates.len());
        let rung = wanted.min(self.rungs.len()).checked_sub(1)?;
        if rung + 1 < wanted && SIZES[rung] < fewest {
            return None;
        }
        let (size, reference) = (SIZES[rung] as f64, self.rivals.reference(&candidates[1..]));
        let threshold = |rate: f64| {
            let level = self.rungs[rung].quantile(rate / size).min(0.0) as f32;
            if self.is_logarithmic { reference * level.exp() } else { reference + level }
        };
        let wide = threshold(self.rivals.widening(people as f64 / size) * rate);
        Some(match self.rivals {
            // This widens so far that the fixed threshold has to agree.
            Rivals::Further => fixed.min(wide).max(threshold(rate)),
            Rivals::Nearest => wide,
        })
    }

    pub(crate) fn rivals(&self) -> Rivals {
        self.rivals
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }

    pub(crate) fn to_state(&self) -> State {
        let state = State::new("ladder", 1).with_parameter("logarithmic", self.is_logarithmic);
        self.rungs.iter().map(Tail::to_state).fold(state, State::with_child)
    }

    pub(crate) fn from_state(state: &State, rivals: Rivals) -> Result<Self> {
        state.check("ladder", 1)?;
        Ok(Self {
            rungs: state.children().iter().map(Tail::from_state).collect::<Result<_>>()?,
            rivals,
            is_logarithmic: state.parameter("logarithmic")?,
        })
    }
}

/// Each sure stranger's distance, and the reference that it would meet in a gallery of `size`.
fn beside_references(
    lookup: &Distances,
    size: usize,
    rivals: Rivals,
) -> impl Iterator<Item = (f32, f32)> {
    let mut nearest = Vec::from_iter(0..size);
    nearest.sort_by(|&a, &b| lookup[a].0.total_cmp(&lookup[b].0));
    nearest.truncate(LAST_RANK);
    let without = move |dropped: usize| {
        let others = nearest.iter().filter(|&&at| at != dropped);
        rivals.reference(&Vec::from_iter(others.map(|&at| lookup[at].0)))
    };
    let strangers = lookup.iter().enumerate().filter(|(_, (_, is_sure))| *is_sure);
    strangers.map(move |(at, &(distance, _))| (distance, without(at.min(size - 1))))
}
