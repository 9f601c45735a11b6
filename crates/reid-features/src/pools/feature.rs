//! One feature of a pool: what it measures, and where.

use std::ops::Range;

use reid_core::{Block, Parameter, Value};
use reid_linalg::Rng;

use crate::pixels::{Lbp, Size};

/// The size at which rectangles are laid out.
pub(super) const SIZE: Size = Size::STANDARD;

/// The border shows mostly background, so no feature comes nearer to it than this.
const MARGIN: Size = Size::new(8, 8);

/// The orientations of a HOG cell.
pub(super) const ORIENTATIONS: usize = 9;

/// What a feature measures in its rectangle (Hirzer 2014, section 3.4.3 and figure 5.8).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureKind {
    /// The mean brightness of the upper half, less that of the lower half: 1 number.
    Haar,
    /// The [`sigma_points`](crate::sigma_points) of the colors: 21 numbers.
    SigmaPoints,
    /// The square root of the histogram of uniform local binary patterns: 59 numbers.
    Lbp,
    /// Histograms of gradient orientation in 2 × 2 cells, scaled to unit length: 36 numbers.
    Hog,
}

impl FeatureKind {
    const ALL: [Self; 4] = [Self::Haar, Self::SigmaPoints, Self::Lbp, Self::Hog];

    /// The name, which is also the group of the feature's block.
    pub fn name(self) -> &'static str {
        match self {
            Self::Haar => "haar",
            Self::SigmaPoints => "sigma-points",
            Self::Lbp => "lbp",
            Self::Hog => "hog",
        }
    }

    fn dim(self) -> usize {
        match self {
            Self::Haar => 1,
            Self::SigmaPoints => 21,
            Self::Lbp => Lbp::BINS,
            Self::Hog => 4 * ORIENTATIONS,
        }
    }

    /// The smallest and the largest rectangle. Wide ones change least when a person turns.
    fn sizes(self) -> [Size; 2] {
        match self {
            Self::Haar => [Size::new(12, 8), Size::new(28, 80)],
            Self::SigmaPoints => [Size::new(12, 6), Size::new(28, 24)],
            Self::Lbp | Self::Hog => [Size::new(12, 8), Size::new(28, 40)],
        }
    }
}

/// A feature of a [`Pool`](crate::Pool): a kind and a rectangle.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PoolFeature {
    pub(super) kind: FeatureKind,
    pub(super) columns: Range<usize>,
    pub(super) rows: Range<usize>,
}

impl PoolFeature {
    pub(super) fn random(kind: FeatureKind, rng: &mut Rng) -> Self {
        let [least, most] = kind.sizes();
        // Sides are even, so that they halve exactly.
        let mut span = |least: usize, most: usize, margin: usize, side: usize| {
            let length = least + 2 * rng.below((most - least) / 2 + 1);
            let start = margin + rng.below(side - 2 * margin - length + 1);
            start..start + length
        };
        let columns = span(least.width, most.width, MARGIN.width, SIZE.width);
        let rows = span(least.height, most.height, MARGIN.height, SIZE.height);
        Self { kind, columns, rows }
    }

    pub(super) fn block(&self) -> Block {
        let extent = SIZE.extent(self.rows.clone());
        Block::vector(self.kind.dim()).with_group(self.kind.name()).with_extent(extent)
    }

    /// What it measures.
    pub fn kind(&self) -> FeatureKind {
        self.kind
    }

    /// The columns that it covers in a crop of this width.
    pub fn columns(&self, width: usize) -> Range<usize> {
        scaled(&self.columns, SIZE.width, width)
    }

    /// The rows that it covers in a crop of this height.
    pub fn rows(&self, height: usize) -> Range<usize> {
        scaled(&self.rows, SIZE.height, height)
    }
}

fn scaled(span: &Range<usize>, from: usize, to: usize) -> Range<usize> {
    span.start.saturating_mul(to) / from..span.end.saturating_mul(to).div_ceil(from)
}

impl Parameter for PoolFeature {
    fn to_value(&self) -> Value {
        let edges = vec![self.columns.start, self.columns.end, self.rows.start, self.rows.end];
        Value::List(vec![Value::Text(self.kind.name().to_owned()), edges.to_value()])
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(fields) = value else { return None };
        let [Value::Text(name), edges] = &fields[..] else { return None };
        let kind = FeatureKind::ALL.into_iter().find(|kind| kind.name() == name)?;
        let [left, right, top, bottom] = Vec::<usize>::from_value(edges)?.try_into().ok()?;
        let (columns, rows) = (left..right, top..bottom);
        let fits = |span: &Range<usize>, side: usize| span.len() >= 2 && span.end <= side;
        (fits(&columns, SIZE.width) && fits(&rows, SIZE.height)).then_some(Self {
            kind,
            columns,
            rows,
        })
    }
}
