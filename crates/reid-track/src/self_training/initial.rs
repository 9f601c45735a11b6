//! The codes that give the first pseudo-labels, before anything is learned from those.

use reid_core::{Context, Event, Matrix, Metric, Result, Samples, Side, TrainingSet};
use reid_linalg::{strided, with_rows};

use super::candidates::Candidates;
use super::{Learners, SelfTraining};
use crate::cues::Timetable;

/// The unsupervised learner is fitted to about this many frames.
const SAMPLE_IMAGES: usize = 3000;

/// A network's share of the distance where nothing tells a better one.
pub(super) const EVEN_SHARE: f64 = 0.5;

const WEAK_NETWORK: &str = "the network alone does far worse than the built-in descriptor; check that \
    it was trained on people, and that its preprocessing is the one it was trained with";

/// The shares of a network that are tried.
const SHARES: [f64; 5] = [0.0, 0.25, EVEN_SHARE, 0.75, 1.0];

/// A code for each frame.
#[derive(Debug)]
pub(super) struct InitialCodes {
    pub(super) metric: Box<dyn Metric>,
    pub(super) codes: Matrix,
    /// A network's share of their distances, if there is one.
    pub(super) network_share: f64,
}

impl InitialCodes {
    /// There are none if all frames are alike.
    pub(super) fn of(training: &SelfTraining<'_>, learners: &dyn Learners) -> Result<Option<Self>> {
        let SelfTraining { frames, cx, .. } = *training;
        let (all, track_of) = (frames.samples(), frames.people()?);
        let rows = Vec::from_iter(strided(0..all.len(), SAMPLE_IMAGES));
        let tracks = Vec::from_iter(rows.iter().map(|&row| track_of[row]));
        let metric = with_rows(all, &rows, |sample| {
            learners.unsupervised(all.layout()).fit(&TrainingSet::new(sample, &tracks)?, cx)
        });
        cx.check_cancelled()?;
        let Ok(metric) = metric else { return Ok(None) };
        let even = Self { codes: training.encode(&*metric)?, metric, network_share: EVEN_SHARE };
        if learners.has_network() { even.weighed(training).map(Some) } else { Ok(Some(even)) }
    }

    /// The same with the network's share under which best matches stand out most, if any surely do.
    fn weighed(self, training: &SelfTraining<'_>) -> Result<Self> {
        let untimed = &Timetable::default();
        let candidates = SHARES.iter().map(|&share| {
            training.candidates(&weighted(&self.codes, &*self.metric, share), &*self.metric)
        });
        let candidates: Vec<_> = candidates.collect::<Result<_>>()?;
        let is_sure = |own: &Candidates| !own.trusted_pairs(untimed).is_empty();
        let [descriptor, .., network] = &candidates[..] else { return Ok(self) };
        if is_sure(descriptor) && network.stands_out_far_less_than(descriptor) {
            training.cx.emit(&Event::Warning(WEAK_NETWORK));
        }
        let best = candidates.iter().zip(SHARES).filter(|(own, _)| is_sure(own));
        let best = best.max_by(|a, b| a.0.standout().total_cmp(&b.0.standout()));
        let network_share = best.map_or(EVEN_SHARE, |(_, share)| share);
        Ok(Self {
            codes: weighted(&self.codes, &*self.metric, network_share),
            network_share,
            ..self
        })
    }

    /// The codes of other descriptors.
    pub(super) fn encode(&self, rows: &Samples<'_>, cx: &Context) -> Result<Matrix> {
        let codes = self.metric.encode(rows, Side::Gallery, cx)?;
        let is_even = self.network_share == EVEN_SHARE;
        Ok(if is_even { codes } else { weighted(&codes, &*self.metric, self.network_share) })
    }
}

/// Rescales `codes`, whose two parts count evenly, so that the network makes up `share` of a distance.
fn weighted(codes: &Matrix, metric: &dyn Metric, share: f64) -> Matrix {
    let start = metric.code_layout().range(1).start;
    let scales = [1.0 - share, share].map(|own| (own / EVEN_SHARE).sqrt() as f32);
    Matrix::from_fn(codes.nrows(), codes.ncols(), |row, column| {
        scales[usize::from(column >= start)] * codes.row(row)[column]
    })
}
