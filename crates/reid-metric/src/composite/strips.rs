//! Which columns of a descriptor describe which part of the body.

use std::ops::Range;

use reid_core::{Error, Layout, Matrix, Parameter, Result, Rows, Value};

const MOST_STRIPS: usize = 64;

/// Runs of columns, in the order in which they are read.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Columns(Vec<Range<usize>>);

impl Columns {
    pub(crate) fn len(&self) -> usize {
        self.0.iter().fold(0, |sum, run| sum.saturating_add(run.len()))
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }

    /// Whether these are all of `dim` columns, in order.
    pub(crate) fn is_all(&self, dim: usize) -> bool {
        matches!(&self.0[..], [run] if *run == (0..dim))
    }

    pub(crate) fn gather(&self, rows: Rows<'_>) -> Result<Matrix> {
        let mut values = Vec::with_capacity(rows.nrows() * self.len());
        for row in rows.iter() {
            self.runs().for_each(|run| values.extend_from_slice(&row[run]));
        }
        Matrix::new(values, self.len())
    }
}

impl FromIterator<Range<usize>> for Columns {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(runs: I) -> Self {
        let mut merged: Vec<Range<usize>> = Vec::new();
        for run in runs.into_iter().filter(|run| !run.is_empty()) {
            match merged.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => merged.push(run),
            }
        }
        Self(merged)
    }
}

impl Parameter for Columns {
    fn to_value(&self) -> Value {
        self.runs().flat_map(|run| [run.start, run.end]).collect::<Vec<_>>().to_value()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let ends = Vec::<usize>::from_value(value)?;
        let (runs, []) = ends.as_chunks() else { return None };
        Some(runs.iter().map(|&[start, end]| start..end).collect())
    }
}

/// The blocks of a layout that describe one height of the body.
#[derive(Debug)]
pub(crate) struct Strip {
    /// Counted from the top, or `None` for blocks that describe more than half of the body.
    pub(crate) level: Option<usize>,
    pub(crate) extent: Range<f32>,
    pub(crate) columns: Columns,
    pub(crate) layout: Layout,
}

/// Gives each block to the nearest of `count` strips that overlap by half. Strips that get no
/// block are left out.
pub(crate) fn strips(layout: &Layout, count: usize) -> Result<Vec<Strip>> {
    if !(1..=MOST_STRIPS).contains(&count) {
        let problem = format!("must be from 1 to {MOST_STRIPS}, not {count}");
        return Err(Error::parameter("strips", problem));
    }
    let step = 1.0 / (count + 1) as f32;
    let level_of = |Range { start, end }: Range<f32>| {
        let nearest = ((start + end) / 2.0 / step).round() as usize;
        (count > 1 && end - start <= 0.5_f32.max(2.01 * step)).then(|| nearest.clamp(1, count) - 1)
    };
    let strips = (0..count).map(Some).chain([None]).map(|level| {
        let own = layout.iter().filter(|(block, _)| level_of(block.extent()) == level);
        Strip {
            level,
            extent: level.map_or(0.0..1.0, |level| level as f32 * step..(level + 2) as f32 * step),
            columns: own.clone().map(|(_, columns)| columns).collect(),
            layout: Layout::new(own.map(|(block, _)| block.clone())),
        }
    });
    Ok(strips.filter(|strip| strip.layout.dim() > 0).collect())
}
