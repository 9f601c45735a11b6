//! The learner of the self-tuning presets.

use reid_core::{
    Component, Context, Matrix, Metric, MetricLearner, Result, Samples, Side, TrainingSet,
};
use reid_metric::{BandedXqda, Chain, GroupCentering, PerBand, RandomizedPca};

use crate::model::average_with_mirror;

/// With more images than this, a strip's principal components are cheaper than its Gram matrix.
const MOST_EXACT_IMAGES: usize = 2500;

/// How many components a strip then keeps, and from how many images they are found.
const STRIP_COMPONENTS: usize = 400;
const SAMPLE_IMAGES: usize = 4000;

/// Rows that are copied at a time.
const BATCH: usize = 640;

/// Centers each group of a descriptor and fits [`BandedXqda`], with or without mirroring.
#[derive(Debug, Clone)]
pub(super) struct Tuned(pub(super) BandedXqda);

impl Tuned {
    /// The metric, and whether it takes descriptors averaged with their mirror images. Mirroring is
    /// tried only if `mirrored_columns` says how.
    pub(super) fn fit_with_mirror(
        &self,
        data: &TrainingSet<'_>,
        mirrored_columns: Option<&[usize]>,
        cx: &Context,
    ) -> Result<(Box<dyn Metric>, bool)> {
        // Most cameras see people walk both ways, so mirroring stays unless it clearly hurts.
        let mirrors: Vec<_> = mirrored_columns.map(Some).into_iter().chain([None]).collect();
        let mut fronts = Vec::new();
        for &mirror in &mirrors {
            let front = self.fit_front(data.samples(), mirror, cx)?;
            fronts.push((encode_in_batches(&*front, data.samples(), mirror, cx)?, front));
        }
        let alternatives =
            fronts.iter().map(|(rows, front)| data.mapped(rows, front.code_layout()));
        let alternatives: Vec<_> = alternatives.collect::<Result<_>>()?;
        let (metric, tuning) = self.0.fit_best(&alternatives, cx)?;
        let (_, front) = fronts.swap_remove(tuning.alternative());
        Ok((Chain::join(front, metric)?, mirrors[tuning.alternative()].is_some()))
    }

    /// The steps that need no labels, fitted on evenly spaced rows.
    fn fit_front(
        &self,
        samples: &Samples<'_>,
        mirror: Option<&[usize]>,
        cx: &Context,
    ) -> Result<Box<dyn Metric>> {
        let count = samples.len().min(SAMPLE_IMAGES);
        let chosen: Vec<usize> = (0..count).map(|index| index * samples.len() / count).collect();
        let rows = average_with_mirror(samples.rows().select(&chosen), mirror);
        let data = TrainingSet::unlabeled(Samples::new(&rows).with_layout(samples.layout())?)?;
        if samples.len() <= MOST_EXACT_IMAGES {
            return GroupCentering::new().fit(&data, cx);
        }
        let reduction = PerBand::new(RandomizedPca::new(STRIP_COMPONENTS));
        let reduction = reduction.with_strips(self.0.strips()).with_balancing(false);
        Chain::new(GroupCentering::new(), reduction).fit(&data, cx)
    }
}

fn encode_in_batches(
    front: &dyn Metric,
    samples: &Samples<'_>,
    mirror: Option<&[usize]>,
    cx: &Context,
) -> Result<Matrix> {
    let mut codes = Matrix::zeros(0, front.code_layout().dim());
    for first in (0..samples.len()).step_by(BATCH) {
        cx.check_cancelled()?;
        let batch = samples.slice(first..samples.len().min(first + BATCH));
        let rows = average_with_mirror(batch.rows().to_matrix(), mirror);
        codes.append(
            front.encode(&batch.mapped(&rows, batch.layout())?, Side::Gallery, cx)?.view(),
        )?;
    }
    Ok(codes)
}

impl Component for Tuned {}

impl MetricLearner for Tuned {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        Ok(self.fit_with_mirror(data, None, cx)?.0)
    }
}
