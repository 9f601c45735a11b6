//! Dense color histograms (Dikmen, Akbas, Huang and Ahuja 2010).

use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Options, Registry, Result,
    State,
};

use super::mirror::mirrored_grid;
use crate::pixels::vector::{bin, zeroed};
use crate::pixels::{Canvas, Planes, Size, color, extract_rows, vectorized};

/// A patch is 2 × 2 cells, and the next patch starts one cell on.
const CELL: Size = Size::new(12, 4);
const PATCH: Size = Size::new(2 * CELL.width, 2 * CELL.height);
const BINS: usize = 8;

/// Eight counts of one byte each, so that one addition merges two histograms. A patch has 192
/// pixels, so no byte overflows.
type Histogram = u64;

type Space = (&'static str, fn(&Canvas, &mut Planes));
const TWO_SPACES: &[Space] = &[("rgb", color::rgb), ("hsv", color::hsv)];
const THREE_SPACES: &[Space] = &[("rgb", color::rgb), ("ycbcr", color::ycbcr), ("hsv", color::hsv)];

/// Dense color histograms, DCH (Dikmen, Akbas, Huang and Ahuja, ACCV 2010).
///
/// Patches are 24 pixels wide and 8 high, and overlap by half. Each has a histogram of 8 equal bins
/// for each channel, which sums to 1. Each color space is a group. With a mask, only foreground
/// pixels count, and a patch without any is zero.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::Dch;
///
/// let red = Image::from_fn(30, 90, |_, _| [255, 0, 0])?;
/// let rows = Dch::new().extract(&[red.view()], &Context::new())?;
/// assert_eq!(rows.ncols(), 4464);
/// assert_eq!(rows.row(0)[..8], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dch {
    size: Size,
    ycbcr: bool,
    square_root: bool,
    layout: Layout,
    mirrored: Option<Vec<usize>>,
}

impl Dch {
    pub(super) const KIND: &str = "dch";

    /// RGB and HSV at 48 × 128 pixels: 4,464 numbers.
    pub fn new() -> Self {
        Self::build(Size::STANDARD, false, false)
    }

    /// RGB, YCbCr and HSV, which Li et al.'s Coupled Metric Learning calls multi-space color
    /// histograms, MSCH: 6,696 numbers.
    pub fn msch() -> Self {
        Self::build(Size::STANDARD, true, false)
    }

    /// Takes the square root of each bin, so that Euclidean distances become Hellinger distances.
    /// Off by default.
    #[must_use]
    pub fn with_square_root(self, square_root: bool) -> Self {
        Self { square_root, ..self }
    }

    /// Sets the size to which crops are scaled. Fails under 24 × 8 pixels or over 1024 × 1024.
    pub fn with_size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self::build(Size::new(width, height).at_least(PATCH)?, self.ycbcr, self.square_root))
    }

    pub(super) fn configure(self, options: &mut Options) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(options.apply("square-root", self, Self::with_square_root)?))
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        let (ycbcr, square_root) = (state.parameter("ycbcr")?, state.parameter("square-root")?);
        Ok(Box::new(Self::build(Size::load(state, PATCH)?, ycbcr, square_root)))
    }

    fn build(size: Size, ycbcr: bool, square_root: bool) -> Self {
        let grid = cell_grid(size);
        let blocks = spaces(ycbcr).iter().flat_map(|(name, _)| {
            let block = Block::vector((grid.width - 1) * 3 * BINS).with_group(name);
            let tops = (0..grid.height - 1).map(|row| row * CELL.height);
            tops.map(move |top| block.clone().with_extent(size.extent(top..top + PATCH.height)))
        });
        let layout = Layout::new(blocks);
        let mirrored = size.width.is_multiple_of(CELL.width).then(|| {
            let patch: Vec<usize> = (0..3 * BINS).collect();
            mirrored_grid(layout.dim(), grid.width - 1, &patch)
        });
        Self { size, ycbcr, square_root, layout, mirrored }
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, out: &mut [f32]) {
        let spaces = spaces(self.ycbcr);
        for ((_, convert), out) in
            spaces.iter().zip(out.chunks_mut(self.layout.dim() / spaces.len()))
        {
            convert(canvas, &mut scratch.planes);
            for (channel, plane) in scratch.planes.iter().enumerate() {
                count_cells(plane, canvas, &mut scratch.columns, &mut scratch.cells);
                let histograms = out.as_chunks_mut().0.iter_mut().skip(channel).step_by(3);
                self.write_patches(&scratch.cells, histograms);
            }
        }
    }

    fn write_patches<'a>(
        &self,
        cells: &[Histogram],
        mut out: impl Iterator<Item = &'a mut [f32; BINS]>,
    ) {
        let across = cell_grid(self.size).width;
        vectorized(
            #[inline(always)]
            || {
                for (upper, lower) in cells.chunks(across).zip(cells.chunks(across).skip(1)) {
                    for ((upper, lower), out) in
                        upper.windows(2).zip(lower.windows(2)).zip(&mut out)
                    {
                        let counts = (upper[0] + upper[1] + lower[0] + lower[1]).to_le_bytes();
                        let pixels = f32::from(counts.iter().sum::<u8>().max(1));
                        for (out, count) in out.iter_mut().zip(counts) {
                            let share = f32::from(count) / pixels;
                            *out = if self.square_root { share.sqrt() } else { share };
                        }
                    }
                }
            },
        );
    }
}

impl Default for Dch {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Dch {
    fn to_state(&self) -> Result<State> {
        let state = self.size.save(State::new(Self::KIND, 1)).with_parameter("ycbcr", self.ycbcr);
        Ok(state.with_parameter("square-root", self.square_root))
    }
}

impl Extractor for Dch {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, self.size, self.layout.dim(), cx, |canvas, scratch, row| {
            self.describe(canvas, scratch, row);
            Ok(())
        })
    }

    fn mirrored_columns(&self) -> Option<&[usize]> {
        self.mirrored.as_deref()
    }
}

#[derive(Default)]
struct Scratch {
    planes: Planes,
    columns: Vec<Histogram>,
    cells: Vec<Histogram>,
}

fn spaces(ycbcr: bool) -> &'static [Space] {
    if ycbcr { THREE_SPACES } else { TWO_SPACES }
}

fn cell_grid(size: Size) -> Size {
    Size::new(size.width / CELL.width, size.height / CELL.height)
}

/// Replaces `cells` by the histogram of `plane` in each cell. `columns` is scratch space.
fn count_cells(
    plane: &[f32],
    canvas: &Canvas,
    columns: &mut Vec<Histogram>,
    cells: &mut Vec<Histogram>,
) {
    let width = canvas.size().width;
    let band = CELL.height * width;
    cells.clear();
    vectorized(
        #[inline(always)]
        || {
            for (values, flags) in plane.chunks_exact(band).zip(canvas.foreground().chunks(band)) {
                let columns = zeroed(columns, width);
                for (values, flags) in values.chunks(width).zip(flags.chunks(width)) {
                    for ((column, &value), &flag) in columns.iter_mut().zip(values).zip(flags) {
                        *column += Histogram::from(flag) << (8 * bin(value, BINS));
                    }
                }
                let runs = columns.as_chunks::<{ CELL.width }>().0;
                cells.extend(runs.iter().map(|run| run.iter().sum::<Histogram>()));
            }
        },
    );
}
