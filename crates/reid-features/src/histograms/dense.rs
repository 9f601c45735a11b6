//! Dense patches of color and texture (Hirzer 2014, section 4.4.1).

use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use super::mirror::mirrored_grid;
use crate::pixels::vector::{sized, zeroed};
use crate::pixels::{Canvas, Lbp, Planes, Size, color, extract_rows, vectorized};

/// A patch is 2 × 2 cells, and the next patch starts one cell on.
const CELL: Size = Size::new(8, 4);
const PATCH: Size = Size::new(2 * CELL.width, 2 * CELL.height);

/// What the means of H, S, V, L, a and b are multiplied by before they are rounded.
const COLOR_SCALES: [f32; COLORS] = [40.0, 40.0, 40.0, 0.4, 1.0, 1.0];
const COLORS: usize = 6;
const TEXTURE_SCALE: f32 = 30.0;

/// Mean color and a texture histogram for each of a grid of overlapping patches: the descriptor of
/// Hirzer's thesis (2014, section 4.4.1).
///
/// Patches are 16 pixels wide and 8 high, and overlap by half. Each gives
/// `round(40 · mean(H, S, V, L/100, a/40, b/40))` in the group `color`, and then `30 √h` in the
/// group `texture`, where `h` is its histogram of 59 uniform local binary patterns and sums to 1.
/// With a mask, only foreground pixels count, and a patch without any is zero.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::Dense;
///
/// let red = Image::from_fn(30, 90, |_, _| [255, 0, 0])?;
/// let rows = Dense::new().extract(&[red.view()], &Context::new())?;
/// assert_eq!(rows.ncols(), 10_075);
/// assert_eq!(rows.row(0)[..3], [0.0, 40.0, 40.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dense {
    size: Size,
    texture: bool,
    layout: Layout,
    mirrored: Option<Vec<usize>>,
}

impl Dense {
    pub(super) const KIND: &str = "dense";

    /// Color and texture at 48 × 128 pixels: 10,075 numbers.
    pub fn new() -> Self {
        Self::build(Size::STANDARD, true)
    }

    /// Color alone at 64 × 128 pixels, as the thesis uses on PRID 2011: 1,302 numbers.
    pub fn color() -> Self {
        Self::build(Size::new(64, 128), false)
    }

    /// Sets the size to which crops are scaled. Fails under 16 × 8 pixels or over 1024 × 1024.
    pub fn with_size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self::build(Size::new(width, height).at_least(PATCH)?, self.texture))
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Self::build(Size::load(state, PATCH)?, state.parameter("texture")?)))
    }

    fn build(size: Size, texture: bool) -> Self {
        let color = Block::vector(COLORS).with_group("color");
        let patterns = texture.then(|| Block::vector(Lbp::BINS).with_group("texture"));
        let blocks = patches(size).flat_map(|(_, row)| {
            let extent = size.extent(row * CELL.height..row * CELL.height + PATCH.height);
            let parts = [color.clone()].into_iter().chain(patterns.clone());
            parts.map(move |block| block.with_extent(extent.clone()))
        });
        let layout = Layout::new(blocks);
        let mirrored = size.width.is_multiple_of(CELL.width).then(|| {
            let mut patch: Vec<usize> = (0..COLORS).collect();
            if texture {
                patch.extend(Lbp::mirrored_bins().map(|bin| COLORS + bin));
            }
            mirrored_grid(layout.dim(), cell_grid(size).width - 1, &patch)
        });
        Self { size, texture, layout, mirrored }
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, out: &mut [f32]) {
        let grid = cell_grid(self.size);
        let cells = zeroed(&mut scratch.cells, grid.area());
        let (weights, columns) = (&mut scratch.weights, &mut scratch.columns);
        weights.clear();
        if let Some(mask) = canvas.mask() {
            weights.extend(mask.iter().map(|&flag| f32::from(flag)));
            sum_cells(weights, self.size, columns, cells, |cell| &mut cell.pixels);
        } else {
            cells.iter_mut().for_each(|cell| cell.pixels = CELL.area() as f32);
        }
        for (space, convert) in [color::hsv, color::lab].into_iter().enumerate() {
            convert(canvas, &mut scratch.planes);
            for (channel, plane) in (3 * space..).zip(&mut scratch.planes) {
                plane.iter_mut().zip(&*weights).for_each(|(value, weight)| *value *= weight);
                sum_cells(plane, self.size, columns, cells, |cell| &mut cell.colors[channel]);
            }
        }
        if self.texture {
            count_patterns(scratch.lbp.bins(canvas), canvas, cells);
        }
        let patch_dim = COLORS + if self.texture { Lbp::BINS } else { 0 };
        vectorized(
            #[inline(always)]
            || {
                for ((column, row), out) in patches(self.size).zip(out.chunks_mut(patch_dim)) {
                    let first = row * grid.width + column;
                    let (upper, lower) = (&cells[first..], &cells[first + grid.width..]);
                    upper[0].plus(&upper[1]).plus(&lower[0].plus(&lower[1])).write(out);
                }
            },
        );
    }
}

impl Default for Dense {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Dense {
    fn to_state(&self) -> Result<State> {
        Ok(self.size.save(State::new(Self::KIND, 1)).with_parameter("texture", self.texture))
    }
}

impl Extractor for Dense {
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
    lbp: Lbp,
    /// The mask, or nothing without one.
    weights: Vec<f32>,
    columns: Vec<f32>,
    cells: Vec<Sums>,
}

/// Sums over the foreground of a cell or a patch.
#[derive(Clone, Copy)]
struct Sums {
    pixels: f32,
    colors: [f32; COLORS],
    /// Padded to a whole number of vectors. A patch has 128 pixels, so bytes are enough.
    patterns: [u8; 64],
}

impl Default for Sums {
    fn default() -> Self {
        Self { pixels: 0.0, colors: [0.0; COLORS], patterns: [0; 64] }
    }
}

impl Sums {
    #[inline(always)]
    fn plus(mut self, other: &Self) -> Self {
        self.pixels += other.pixels;
        self.colors.iter_mut().zip(&other.colors).for_each(|(sum, other)| *sum += other);
        self.patterns.iter_mut().zip(&other.patterns).for_each(|(sum, other)| *sum += other);
        self
    }

    #[inline(always)]
    fn write(&self, out: &mut [f32]) {
        let share = 1.0 / self.pixels.max(1.0);
        let (colors, texture) = out.split_at_mut(COLORS);
        for ((out, sum), scale) in colors.iter_mut().zip(self.colors).zip(COLOR_SCALES) {
            *out = (sum * share * scale).round_ties_even();
        }
        if !texture.is_empty() {
            let mut roots = [0.0; 64];
            for (root, &count) in roots.iter_mut().zip(&self.patterns) {
                *root = TEXTURE_SCALE * (f32::from(count) * share).sqrt();
            }
            texture.copy_from_slice(&roots[..Lbp::BINS]);
        }
    }
}

fn cell_grid(size: Size) -> Size {
    Size::new(size.width / CELL.width, size.height / CELL.height)
}

/// The column and row of each patch's first cell.
fn patches(size: Size) -> impl Iterator<Item = (usize, usize)> {
    let grid = cell_grid(size);
    (0..grid.height - 1).flat_map(move |row| (0..grid.width - 1).map(move |column| (column, row)))
}

/// Stores each cell's sum of `plane` in its `field`. `columns` is scratch space.
fn sum_cells(
    plane: &[f32],
    size: Size,
    columns: &mut Vec<f32>,
    cells: &mut [Sums],
    field: impl Fn(&mut Sums) -> &mut f32,
) {
    let (width, grid) = (size.width, cell_grid(size));
    let columns = sized(columns, grid.area() * CELL.width).as_chunks_mut::<{ CELL.width }>().0;
    // Two passes, since the compiler vectorizes neither sum well when they share a loop.
    for (out, band) in columns.chunks_mut(grid.width).zip(plane.chunks(CELL.height * width)) {
        let row = |y: usize| band[y * width..].as_chunks::<{ CELL.width }>().0;
        let rows = row(0).iter().zip(row(1)).zip(row(2)).zip(row(3));
        for (out, (((a, b), c), d)) in out.iter_mut().zip(rows) {
            *out = std::array::from_fn(|x| a[x] + b[x] + c[x] + d[x]);
        }
    }
    for (cell, [a, b, c, d, e, f, g, h]) in cells.iter_mut().zip(&*columns) {
        *field(cell) = ((a + e) + (c + g)) + ((b + f) + (d + h));
    }
}

fn count_patterns(bins: &[u8], canvas: &Canvas, cells: &mut [Sums]) {
    let (size, grid) = (canvas.size(), cell_grid(canvas.size()));
    let rows = bins.chunks(size.width).zip(canvas.foreground().chunks(size.width));
    for (y, (bins, flags)) in rows.take(grid.height * CELL.height).enumerate() {
        let cells = &mut cells[y / CELL.height * grid.width..];
        let [bins, flags] = [bins, flags].map(|row| row.as_chunks::<{ CELL.width }>().0);
        for ((cell, bins), flags) in cells.iter_mut().zip(bins).zip(flags) {
            for (&bin, &flag) in bins.iter().zip(flags) {
                cell.patterns[usize::from(bin) % 64] += flag;
            }
        }
    }
}
