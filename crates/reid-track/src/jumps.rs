//! Finds by looks where a tracker jumped from one person to another.

use std::ops::Range;

use reid_core::Result;
use reid_linalg::Rng;

use crate::statistics::{evenly, median};

const SAMPLE: usize = 500;

/// Some consecutive items of one track.
pub(crate) type Run = Range<usize>;

/// Judges runs by the likeness that `alike` gives for two of them, if it can tell.
pub(crate) struct Jumps<F> {
    alike: F,
    /// The usual likeness of a run's two halves.
    pub(crate) within_track: Option<f32>,
    strangers: Option<f32>,
}

impl<F: Fn([Run; 2]) -> Result<Option<f32>>> Jumps<F> {
    /// Learns from `runs`, of which there is at least one.
    pub(crate) fn of(runs: &[Run], alike: F) -> Result<Self> {
        let typical = |pairs: Vec<[Run; 2]>| -> Result<Option<f32>> {
            let each = pairs.into_iter().filter_map(|pair| alike(pair).transpose());
            Ok(median(each.collect::<Result<_>>()?))
        };
        let long = Vec::from_iter(runs.iter().filter(|run| run.len() > 1));
        let halves = evenly(&long, SAMPLE).map(|run| divided(run, run.start.midpoint(run.end)));
        let mut rng = Rng::new(0);
        let any_two = |_| [0; 2].map(|_| runs[rng.below(runs.len())].clone());
        let within_track = typical(halves.collect())?;
        let strangers = typical((0..SAMPLE).map(any_two).collect())?;
        Ok(Self { alike, within_track, strangers })
    }

    /// How far two runs are on the way from strangers, at 0, to the halves of one track, at 1.
    fn share(&self, pair: [Run; 2]) -> Result<Option<f32>> {
        let usual = self.within_track.zip(self.strangers).filter(|(one, two)| one > two);
        let Some((one, two)) = usual else { return Ok(None) };
        Ok((self.alike)(pair)?.map(|own| (own - two) / (one - two)))
    }

    /// The parts of `run`, cut wherever its two sides reach less than the `least` [share](Self::share).
    /// None has fewer items than `shortest`.
    pub(crate) fn cut(&self, run: &Run, least: f32, shortest: usize) -> Result<Vec<Run>> {
        let mut worst = (least, None);
        for at in run.start + shortest..=run.end.saturating_sub(shortest) {
            if let Some(own) = self.share(divided(run, at))?.filter(|&own| own < worst.0) {
                worst = (own, Some(at));
            }
        }
        let Some(at) = worst.1 else { return Ok(vec![run.clone()]) };
        let [before, after] = divided(run, at);
        Ok([self.cut(&before, least, shortest)?, self.cut(&after, least, shortest)?].concat())
    }
}

fn divided(run: &Run, at: usize) -> [Run; 2] {
    [run.start..at, at..run.end]
}
