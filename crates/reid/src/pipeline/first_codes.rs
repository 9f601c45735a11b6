//! The codes by which people are first guessed, before anything is learned of them.

use std::sync::Arc;

use reid_core::{Event, Layout, Matrix, Metric, MetricLearner, Result};
use reid_metric::{BesideEmbedding, PerBand, RandomizedPca};
use reid_track::{Candidates, Timetable};

use super::guessing::Guessing;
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
    pub(super) fn of(guessing: &Guessing<'_>, network_dim: Option<usize>) -> Result<Option<Self>> {
        let (frames, cx) = (&guessing.frames, guessing.cx);
        let (count, layout) = (frames.samples().len(), frames.samples().layout());
        let places = Vec::from_iter((0..count).step_by(count.div_ceil(SAMPLE_IMAGES)));
        let (sample, rows) = part(frames, &places)?;
        let learner = half_whitening(layout, network_dim);
        let metric = learner.fit(&sample.training_set(&rows, layout)?, cx);
        cx.check_cancelled()?;
        let Ok(metric) = metric else { return Ok(None) };
        let even = Self { codes: guessing.codes(&*metric)?, metric, network_share: EVEN_SHARE };
        if network_dim.is_some() { even.weighed(guessing).map(Some) } else { Ok(Some(even)) }
    }

    /// The same with the share under which the best matches stand out most, if any surely do.
    fn weighed(self, guessing: &Guessing<'_>) -> Result<Self> {
        let (tracks, untimed) = (&guessing.timeline.tracks, &Timetable::default());
        let candidates = SHARES.iter().map(|&share| {
            let looks = guessing.looks(&self.with_share(share), &*self.metric)?;
            Candidates::find(tracks, &looks, untimed, guessing.cx)
        });
        let candidates: Vec<_> = candidates.collect::<Result<_>>()?;
        let is_sure = |own: &Candidates| !own.trusted_pairs(untimed).is_empty();
        let [descriptor, .., network] = &candidates[..] else { return Ok(self) };
        if is_sure(descriptor) && network.stands_out_far_less_than(descriptor) {
            guessing.cx.emit(&Event::Warning(BesideEmbedding::WEAK_NETWORK));
        }
        let best = candidates.iter().zip(SHARES).filter(|(own, _)| is_sure(own));
        let best = best.max_by(|a, b| a.0.standout().total_cmp(&b.0.standout()));
        let network_share = best.map_or(EVEN_SHARE, |(_, share)| share);
        Ok(Self { codes: self.with_share(network_share), network_share, ..self })
    }

    fn with_share(&self, share: f64) -> Matrix {
        let start = self.metric.code_layout().range(1).start;
        let scales = [1.0 - share, share].map(|own| (own / EVEN_SHARE).sqrt() as f32);
        Matrix::from_fn(self.codes.nrows(), self.codes.ncols(), |row, column| {
            scales[usize::from(column >= start)] * self.codes.row(row)[column]
        })
    }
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
