//! What the numbers of a descriptor mean.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::{Parameter, Value};

/// How a block's numbers are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockKind {
    /// A plain vector.
    Vector,
    /// A symmetric positive definite matrix with this many rows, stored whole, row after row.
    Spd(usize),
}

/// A run of numbers that describe one thing, such as one stripe in one color space.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    kind: BlockKind,
    dim: usize,
    group: Arc<str>,
    extent: Range<f32>,
    centered_length: Option<f32>,
}

impl Block {
    /// A vector of `dim` numbers that describes the whole height, in the unnamed group.
    pub fn vector(dim: usize) -> Self {
        let group = Arc::default();
        Self { kind: BlockKind::Vector, dim, group, extent: 0.0..1.0, centered_length: None }
    }

    /// An `order` × `order` symmetric positive definite matrix.
    pub fn spd(order: usize) -> Self {
        Self { kind: BlockKind::Spd(order), ..Self::vector(order.saturating_mul(order)) }
    }

    /// Names the group, such as a color space. Blocks of one group are normalized together.
    #[must_use]
    pub fn with_group(mut self, group: &str) -> Self {
        self.group = group.into();
        self
    }

    /// Sets the part of the body described: 0 is the top of the crop and 1 its bottom.
    #[must_use]
    pub fn with_extent(mut self, extent: Range<f32>) -> Self {
        self.extent = extent;
        self
    }

    /// Asks that the block's group lose its training mean and be scaled to `length` before a metric
    /// is learned. Pipelines then fit that step. Give all blocks of a group the same length.
    #[must_use]
    pub fn with_centered_length(mut self, length: impl Into<Option<f32>>) -> Self {
        self.centered_length = length.into();
        self
    }

    /// How the numbers are read.
    pub fn kind(&self) -> BlockKind {
        self.kind
    }

    /// How many numbers there are.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The group's name.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// The part of the height described.
    pub fn extent(&self) -> Range<f32> {
        self.extent.clone()
    }

    /// See [`with_centered_length`](Self::with_centered_length).
    pub fn centered_length(&self) -> Option<f32> {
        self.centered_length
    }
}

/// The blocks of a row, in order. Cloning it is cheap.
///
/// ```
/// use reid_core::{Block, Layout};
///
/// let layout = Layout::new([Block::spd(3), Block::vector(4).with_group("hue")]);
/// assert_eq!(layout.dim(), 13);
/// assert_eq!(layout.range(1), 9..13);
/// ```
#[derive(Clone, PartialEq)]
pub struct Layout {
    blocks: Arc<[Block]>,
    starts: Arc<[usize]>,
}

impl Layout {
    /// Blocks that follow each other without gaps.
    pub fn new(blocks: impl IntoIterator<Item = Block>) -> Self {
        let blocks: Arc<[Block]> = blocks.into_iter().collect();
        let ends = blocks.iter().scan(0usize, |end, block| {
            *end = end.saturating_add(block.dim);
            Some(*end)
        });
        Self { starts: [0].into_iter().chain(ends).collect(), blocks }
    }

    /// One plain vector of `dim` numbers.
    pub fn vector(dim: usize) -> Self {
        Self::new([Block::vector(dim)])
    }

    /// The length of a row.
    pub fn dim(&self) -> usize {
        self.starts[self.blocks.len()]
    }

    /// The blocks.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The columns of one block. Like slice indexing, it panics if there is no such block.
    #[inline]
    pub fn range(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    /// Each block with its columns.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Block, Range<usize>)> + Clone {
        self.blocks.iter().enumerate().map(|(index, block)| (block, self.range(index)))
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layout({} numbers in {} blocks)", self.dim(), self.blocks.len())
    }
}

impl Parameter for Block {
    fn to_value(&self) -> Value {
        let (kind, size) = match self.kind {
            BlockKind::Vector => ("vector", self.dim),
            BlockKind::Spd(order) => ("spd", order),
        };
        Value::List(vec![
            Value::Text(kind.to_owned()),
            size.to_value(),
            Value::Text(self.group.to_string()),
            self.extent.start.to_value(),
            self.extent.end.to_value(),
            Vec::from_iter(self.centered_length).to_value(),
        ])
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(fields) = value else { return None };
        let [Value::Text(kind), size, Value::Text(group), top, bottom, centering] = &fields[..]
        else {
            return None;
        };
        let block = match kind.as_str() {
            "vector" => Self::vector(usize::from_value(size)?),
            "spd" => Self::spd(usize::from_value(size)?),
            _ => return None,
        };
        let extent = f32::from_value(top)?..f32::from_value(bottom)?;
        let length = Vec::<f32>::from_value(centering)?.pop();
        Some(block.with_group(group).with_extent(extent).with_centered_length(length))
    }
}

impl Parameter for Layout {
    fn to_value(&self) -> Value {
        self.blocks.to_vec().to_value()
    }

    fn from_value(value: &Value) -> Option<Self> {
        Vec::<Block>::from_value(value).map(Self::new)
    }
}
