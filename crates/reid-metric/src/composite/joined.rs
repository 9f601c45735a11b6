//! A weighted sum of metrics, each on some of a descriptor's columns.

use std::ops::Range;

use rayon::prelude::*;
use reid_core::{
    Block, Component, Context, Geometry, Layout, Matrix, Metric, Registry, Result, Sample, Samples,
    Side, State,
};
use reid_linalg::{distance_matrix, part_starts, squared_distances};

use super::Columns;

pub(super) const KIND: &str = "joined";

/// Rows whose distances tell a metric's scale.
const SCALE_ROWS: usize = 128;

/// Bounds the code that a saved state can ask for.
const MOST_NUMBERS: usize = 1 << 24;

#[derive(Debug)]
pub(crate) struct Member {
    columns: Columns,
    pub(super) metric: Box<dyn Metric>,
    pub(super) weight: f32,
    /// The part of the body that the member's code describes.
    extent: Range<f32>,
}

impl Member {
    pub(crate) fn new(columns: Columns, metric: Box<dyn Metric>) -> Self {
        Self { columns, metric, weight: 1.0, extent: 0.0..1.0 }
    }

    pub(super) fn with_extent(self, extent: Range<f32>) -> Self {
        Self { extent, ..self }
    }

    /// Weighs the member so that its mean distance among the rows of `samples` is `share`.
    pub(super) fn balanced(self, share: f64, samples: &Samples<'_>, cx: &Context) -> Result<Self> {
        let chosen = Vec::from_iter(part_starts(samples.len(), SCALE_ROWS));
        let rows = samples.rows().select(&chosen);
        let cameras: Vec<_> = chosen.iter().map(|&row| samples.sample(row).camera()).collect();
        let chosen = Samples::new(&rows).with_cameras(&cameras)?;
        let distances = self.distances_among(&chosen, cx)?;
        let total: f64 = distances.as_slice().iter().map(|&value| f64::from(value.abs())).sum();
        let weight = (share * chosen.len().pow(2) as f64 / total) as f32;
        Ok(Self { weight: if weight.is_finite() { weight } else { share as f32 }, ..self })
    }

    /// The distance from each of `descriptors` to each, without the weight.
    pub(super) fn distances_among(
        &self,
        descriptors: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        let queries = self.encode(descriptors, Side::Query, cx)?;
        let gallery = self.encode(descriptors, Side::Gallery, cx)?;
        let layout = self.metric.code_layout();
        let (queries, gallery) =
            (descriptors.mapped(&queries, layout)?, descriptors.mapped(&gallery, layout)?);
        distance_matrix(&*self.metric, &queries, &gallery, cx)
    }

    fn encode(&self, descriptors: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        if self.columns.is_all(descriptors.dim()) {
            return self.metric.encode(descriptors, side, cx);
        }
        let own = self.columns.gather(descriptors.rows())?;
        self.metric.encode(&descriptors.mapped(&own, &Layout::vector(own.ncols()))?, side, cx)
    }
}

/// A code is the members' codes side by side. If all members are squared Euclidean, the weights go
/// into the codes, and so the sum is squared Euclidean too.
#[derive(Debug)]
pub(crate) struct Joined {
    input_dim: usize,
    members: Vec<Member>,
    /// One block for each member.
    layout: Layout,
    /// The members' own blocks, if the next step needs them.
    nested: Option<Layout>,
    geometry: Geometry,
}

impl Joined {
    pub(crate) fn boxed(input_dim: usize, members: Vec<Member>) -> Box<dyn Metric> {
        Box::new(Self::new(input_dim, members))
    }

    /// The same, with a layout that keeps the blocks of each member's code.
    pub(super) fn nested(input_dim: usize, members: Vec<Member>) -> Box<dyn Metric> {
        let blocks = members.iter().flat_map(|member| member.metric.code_layout().blocks());
        let nested = Some(Layout::new(blocks.cloned()));
        Box::new(Self { nested, ..Self::new(input_dim, members) })
    }

    fn new(input_dim: usize, members: Vec<Member>) -> Self {
        let block = |member: &Member| {
            Block::vector(member.metric.code_layout().dim()).with_extent(member.extent.clone())
        };
        let layout = Layout::new(members.iter().map(block));
        let is_flat = |member: &Member| member.metric.geometry() == Geometry::SquaredEuclidean;
        let geometry =
            if members.iter().all(is_flat) { Geometry::SquaredEuclidean } else { Geometry::Opaque };
        Self { input_dim, members, layout, nested: None, geometry }
    }
}

pub(super) fn load(state: &State, registry: &Registry) -> Result<Box<dyn Metric>> {
    let input_dim: usize = state.parameter("input-dim")?;
    let columns: Vec<Columns> = state.parameter("columns")?;
    let [weights, tops, bottoms] =
        ["weights", "tops", "bottoms"].map(|name| state.parameter::<Vec<f32>>(name));
    let (weights, tops, bottoms, count) = (weights?, tops?, bottoms?, state.children().len());
    if count == 0 || [columns.len(), weights.len(), tops.len(), bottoms.len()] != [count; 4] {
        return Err(state.damaged("it needs one or more members, and settings for each"));
    }
    let (mut members, mut numbers) = (Vec::new(), 0_usize);
    for (index, columns) in columns.into_iter().enumerate() {
        let (metric, weight) = (registry.load_metric(state.child(index)?)?, weights[index]);
        numbers = numbers.saturating_add(metric.code_layout().dim().max(columns.len()));
        if columns.len() != metric.input_dim()
            || columns.runs().any(|run| run.end > input_dim)
            || numbers > MOST_NUMBERS
            || !(weight >= 0.0 && weight.is_finite())
        {
            return Err(state.damaged(format!("member {index} has wrong columns or a bad weight")));
        }
        members.push(Member { columns, metric, weight, extent: tops[index]..bottoms[index] });
    }
    let is_nested = state.parameter("nested").unwrap_or(false);
    Ok(if is_nested { Joined::nested } else { Joined::boxed }(input_dim, members))
}

impl Component for Joined {
    fn to_state(&self) -> Result<State> {
        let each = |field: fn(&Member) -> f32| self.members.iter().map(field).collect::<Vec<_>>();
        let columns: Vec<_> = self.members.iter().map(|member| member.columns.clone()).collect();
        let state = State::new(KIND, 1)
            .with_parameter("input-dim", self.input_dim)
            .with_parameter("columns", columns)
            .with_parameter("weights", each(|member| member.weight))
            .with_parameter("tops", each(|member| member.extent.start))
            .with_parameter("bottoms", each(|member| member.extent.end));
        let state =
            if self.nested.is_some() { state.with_parameter("nested", true) } else { state };
        let mut members = self.members.iter();
        members.try_fold(state, |state, member| Ok(state.with_child(member.metric.to_state()?)))
    }
}

impl Metric for Joined {
    fn input_dim(&self) -> usize {
        self.input_dim
    }

    fn code_layout(&self) -> &Layout {
        self.nested.as_ref().unwrap_or(&self.layout)
    }

    fn encode(&self, descriptors: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim)?;
        descriptors.rows().check_finite()?;
        let parts = self.members.par_iter().map(|member| member.encode(descriptors, side, cx));
        let parts: Vec<Matrix> = parts.collect::<Result<_>>()?;
        let mut codes = Matrix::zeros(descriptors.len(), self.layout.dim());
        for ((member, part), (_, columns)) in self.members.iter().zip(parts).zip(self.layout.iter())
        {
            let scale = if self.geometry == Geometry::Opaque { 1.0 } else { member.weight.sqrt() };
            for (row, code) in part.iter().enumerate() {
                let out = codes.row_mut(row)[columns.clone()].iter_mut();
                out.zip(code).for_each(|(out, value)| *out = scale * value);
            }
        }
        Ok(codes)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        if self.geometry == Geometry::SquaredEuclidean {
            squared_distances(query.values(), gallery.rows(), out);
            return Ok(());
        }
        out.fill(0.0);
        let mut terms = vec![0.0; out.len()];
        for (member, (_, columns)) in self.members.iter().zip(self.layout.iter()) {
            let own = Sample::new(&query.values()[columns.clone()]).with_camera(query.camera());
            let codes = Columns::from_iter([columns]).gather(gallery.rows())?;
            let codes = gallery.mapped(&codes, member.metric.code_layout())?;
            member.metric.distances(own, &codes, &mut terms)?;
            out.iter_mut().zip(&terms).for_each(|(sum, term)| *sum += member.weight * term);
        }
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }
}
