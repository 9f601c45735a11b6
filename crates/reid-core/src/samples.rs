//! Rows together with what is known about them.

use std::ops::Range;

use crate::{CameraId, Error, Layout, Result, Rows};

/// One descriptor or code, with its camera where that is known.
#[derive(Debug, Clone, Copy)]
pub struct Sample<'a> {
    values: &'a [f32],
    camera: Option<CameraId>,
}

impl<'a> Sample<'a> {
    /// A row from an unknown camera.
    pub fn new(values: &'a [f32]) -> Self {
        Self { values, camera: None }
    }

    /// Sets the camera.
    #[must_use]
    pub fn with_camera(mut self, camera: Option<CameraId>) -> Self {
        self.camera = camera;
        self
    }

    /// The numbers.
    pub fn values(self) -> &'a [f32] {
        self.values
    }

    /// The camera.
    pub fn camera(self) -> Option<CameraId> {
        self.camera
    }
}

/// Descriptors or codes, with their layout and, where known, each row's camera.
#[derive(Debug, Clone)]
pub struct Samples<'a> {
    rows: Rows<'a>,
    layout: Layout,
    cameras: Option<&'a [Option<CameraId>]>,
}

impl<'a> Samples<'a> {
    /// Plain vectors from unknown cameras.
    pub fn new(rows: impl Into<Rows<'a>>) -> Self {
        let rows = rows.into();
        Self { rows, layout: Layout::vector(rows.ncols()), cameras: None }
    }

    /// Says what the columns mean. Fails if the layout has another length than the rows.
    pub fn with_layout(mut self, layout: &Layout) -> Result<Self> {
        self.check_dim(layout.dim())?;
        self.layout = layout.clone();
        Ok(self)
    }

    /// Gives each row's camera. Fails unless there is one entry for each row.
    pub fn with_cameras(mut self, cameras: &'a [Option<CameraId>]) -> Result<Self> {
        check_one_per_row("cameras", cameras.len(), self.len())?;
        self.cameras = Some(cameras);
        Ok(self)
    }

    /// The same images after a step that turned them into `rows`: the cameras carry over.
    pub fn mapped<'b>(&self, rows: impl Into<Rows<'b>>, layout: &Layout) -> Result<Samples<'b>>
    where
        'a: 'b,
    {
        let rows = rows.into();
        check_one_per_row("mapped rows", rows.nrows(), self.len())?;
        let mapped = Samples { rows, layout: layout.clone(), cameras: self.cameras };
        mapped.check_dim(layout.dim())?;
        Ok(mapped)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.nrows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of a row.
    pub fn dim(&self) -> usize {
        self.rows.ncols()
    }

    /// The numbers.
    pub fn rows(&self) -> Rows<'a> {
        self.rows
    }

    /// What the columns mean.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// One row with its camera. Like slice indexing, it panics if there is no such row.
    #[inline]
    pub fn sample(&self, index: usize) -> Sample<'a> {
        let camera = self.cameras.and_then(|cameras| cameras[index]);
        Sample { values: self.rows.row(index), camera }
    }

    /// The rows in order, with their cameras.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Sample<'a>> + Clone {
        (0..self.len()).map(|index| self.sample(index))
    }

    /// A run of rows. Like slice indexing, it panics if the range is out of bounds.
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Self {
        let cameras = self.cameras.map(|cameras| &cameras[range.clone()]);
        Self { rows: self.rows.slice(range), layout: self.layout.clone(), cameras }
    }

    /// Fails unless rows have `expected` numbers.
    pub fn check_dim(&self, expected: usize) -> Result<()> {
        match self.dim() {
            dim if dim == expected => Ok(()),
            dim => {
                Err(Error::input(format!("rows have {dim} numbers, not the {expected} expected")))
            }
        }
    }

    /// The checks that open [`Metric::distances`](crate::Metric::distances): `query` and these
    /// rows have `dim` numbers, and `out` has room for one distance a row.
    pub fn check_comparable(&self, query: Sample<'_>, dim: usize, out: &[f32]) -> Result<()> {
        self.check_dim(dim)?;
        if query.values.len() != dim {
            let given = query.values.len();
            return Err(Error::input(format!("the query has {given} numbers, not {dim}")));
        }
        check_one_per_row("places for distances", out.len(), self.len())
    }
}

/// What a learner is told about its rows.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Supervision<'a> {
    /// Nothing, which is enough for PCA.
    None,
    /// Each row's person. Equal numbers mean the same person.
    People(&'a [usize]),
    /// Pairs of row numbers.
    Pairs {
        /// Pairs that show one person.
        same: &'a [(usize, usize)],
        /// Pairs that show two people.
        different: &'a [(usize, usize)],
    },
}

/// Finite rows and their supervision: what a learner fits.
///
/// ```
/// use reid_core::{Rows, Samples, TrainingSet};
///
/// let rows = Rows::new(&[0.0, 0.1, 0.0, 0.3, 5.0, 0.2, 5.0, 0.9], 2)?;
/// let by_person = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let by_pair = TrainingSet::from_pairs(Samples::new(rows), &[(0, 1), (2, 3)], &[(0, 2)])?;
/// assert!(by_person.people().is_ok() && by_pair.people().is_err());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TrainingSet<'a> {
    samples: Samples<'a>,
    supervision: Supervision<'a>,
}

impl<'a> TrainingSet<'a> {
    /// Rows labeled by person.
    pub fn new(samples: Samples<'a>, people: &'a [usize]) -> Result<Self> {
        check_one_per_row("person labels", people.len(), samples.len())?;
        Self::checked(samples, Supervision::People(people))
    }

    /// Rows of which only some pairs are known to be the same or different.
    pub fn from_pairs(
        samples: Samples<'a>,
        same: &'a [(usize, usize)],
        different: &'a [(usize, usize)],
    ) -> Result<Self> {
        let count = samples.len();
        if let Some((a, b)) = same.iter().chain(different).find(|(a, b)| *a.max(b) >= count) {
            return Err(Error::input(format!("pair ({a}, {b}) is outside the {count} rows")));
        }
        Self::checked(samples, Supervision::Pairs { same, different })
    }

    /// Rows without labels.
    pub fn unlabeled(samples: Samples<'a>) -> Result<Self> {
        Self::checked(samples, Supervision::None)
    }

    fn checked(samples: Samples<'a>, supervision: Supervision<'a>) -> Result<Self> {
        if samples.dim() == 0 {
            return Err(Error::input("training rows hold no numbers"));
        }
        samples.rows().check_finite().map_err(|error| error.at("training data"))?;
        Ok(Self { samples, supervision })
    }

    /// The same images and supervision after a step that turned them into `rows`.
    pub fn mapped<'b>(&self, rows: impl Into<Rows<'b>>, layout: &Layout) -> Result<TrainingSet<'b>>
    where
        'a: 'b,
    {
        TrainingSet::checked(self.samples.mapped(rows, layout)?, self.supervision)
    }

    /// The rows, with their layout and cameras.
    pub fn samples(&self) -> &Samples<'a> {
        &self.samples
    }

    /// The labels or pairs.
    pub fn supervision(&self) -> Supervision<'a> {
        self.supervision
    }

    /// Each row's person. The error tells a user who gave something else what is needed.
    pub fn people(&self) -> Result<&'a [usize]> {
        match self.supervision {
            Supervision::People(people) => Ok(people),
            Supervision::None | Supervision::Pairs { .. } => Err(Error::input(
                "this learner needs a person label for every row; pairs alone are not enough",
            )),
        }
    }
}

fn check_one_per_row(what: &str, count: usize, rows: usize) -> Result<()> {
    if count != rows {
        return Err(Error::input(format!("there are {count} {what} for {rows} rows")));
    }
    Ok(())
}
