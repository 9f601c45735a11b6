//! The codes by which people are first guessed, before anything is learned of them.

use std::sync::Arc;

use reid_core::{
    Context, Event, Layout, Matrix, Metric, MetricLearner, Result, Samples, Side, TrainingSet,
};
use reid_metric::{BesideEmbedding, PerBand, RandomizedPca};
use reid_track::{Candidates, Rounds, Timetable};

use super::held_out::part;
use super::network::EVEN_SHARE;

/// They are principal components of this many images.
const SAMPLE_IMAGES: usize = 3000;

/// The shares of a network that are tried.
const SHARES: [f64; 5] = [0.0, 0.25, EVEN_SHARE, 0.75, 1.0];

/// A code for each frame.
#[derive(Debug)]
pub(super) struct FirstCodes {
    pub(super) metric: Box<dyn Metric>,
    pub(super) codes: Matrix,
    /// What a network makes up of their distances, if there is one.
    pub(super) network_share: f64,
}

impl FirstCodes {
    /// Half-whitened principal components of each band and of a network's embedding, which keep the
    /// commonest looks from deciding everything. There are none if all frames are alike.
    pub(super) fn of(
        rounds: &Rounds<'_>,
        frames: &TrainingSet<'_>,
        network_dim: Option<usize>,
        cx: &Context,
    ) -> Result<Option<Self>> {
        let (count, layout) = (frames.samples().len(), frames.samples().layout());
        let places = Vec::from_iter((0..count).step_by(count.div_ceil(SAMPLE_IMAGES)));
        let (sample, rows) = part(frames, &places)?;
        let learner = half_whitening(layout, network_dim);
        let metric = learner.fit(&sample.training_set(&rows, layout)?, cx);
        cx.check_cancelled()?;
        let Ok(metric) = metric else { return Ok(None) };
        let even = Self { codes: rounds.encode(&*metric)?, metric, network_share: EVEN_SHARE };
        if network_dim.is_some() { even.weighed(rounds, cx).map(Some) } else { Ok(Some(even)) }
    }

    /// The same with the share under which the best matches stand out most, if any surely do.
    fn weighed(self, rounds: &Rounds<'_>, cx: &Context) -> Result<Self> {
        let untimed = &Timetable::default();
        let candidates = SHARES.iter().map(|&share| {
            rounds.candidates(&weighted(&self.codes, &*self.metric, share), &*self.metric)
        });
        let candidates: Vec<_> = candidates.collect::<Result<_>>()?;
        let is_sure = |own: &Candidates| !own.trusted_pairs(untimed).is_empty();
        let [descriptor, .., network] = &candidates[..] else { return Ok(self) };
        if is_sure(descriptor) && network.stands_out_far_less_than(descriptor) {
            cx.emit(&Event::Warning(BesideEmbedding::WEAK_NETWORK));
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

/// Even `codes` of `metric`, of whose distances the network now makes up `share`.
fn weighted(codes: &Matrix, metric: &dyn Metric, share: f64) -> Matrix {
    let start = metric.code_layout().range(1).start;
    let scales = [1.0 - share, share].map(|own| (own / EVEN_SHARE).sqrt() as f32);
    Matrix::from_fn(codes.nrows(), codes.ncols(), |row, column| {
        scales[usize::from(column >= start)] * codes.row(row)[column]
    })
}

fn half_whitening(layout: &Layout, network_dim: Option<usize>) -> Box<dyn MetricLearner> {
    let pca = |dim| RandomizedPca::new(dim).with_whitening(0.5);
    let has_bands = layout.blocks().len() > 1 + usize::from(network_dim.is_some());
    let of_descriptor = PerBand::new(pca(if has_bands { 300 } else { 1024 })).with_balancing(false);
    match network_dim {
        Some(dim) => {
            Box::new(BesideEmbedding::new([Arc::new(of_descriptor), Arc::new(pca(256))], dim))
        }
        None => Box::new(of_descriptor),
    }
}
