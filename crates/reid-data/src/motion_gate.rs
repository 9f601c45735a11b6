//! Tells whether anything moves in a camera's view.

use reid_core::ImageView;

/// The cells along the longer side of a frame. The smallest person that a detector finds fills one.
const CELLS: usize = 64;

/// A cell is averaged over up to about this many rows, and has at least that many pixels a side.
const ROWS_PER_CELL: usize = 6;
const SMALLEST_CELL: usize = 4;

/// Noise and compression change the mean of a cell by fewer levels.
const LEAST_CHANGE: f32 = 7.0;

/// Spares a detector the frames in which nothing has moved.
///
/// ```
/// use reid_core::Image;
/// use reid_data::MotionGate;
///
/// let scene = |left| Image::from_fn(320, 240, |x, _| [if x / 8 == left { 200 } else { 50 }; 3]);
/// let mut gate = MotionGate::new();
/// assert!(gate.has_changed(scene(3)?.view()));
/// assert!(!gate.has_changed(scene(3)?.view()));
/// assert!(gate.has_changed(scene(4)?.view()));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct MotionGate {
    /// Of the last frame that had changed.
    means: Vec<f32>,
}

impl MotionGate {
    /// A gate that has seen no frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether `frame` differs from the last one for which the answer was yes. So slow changes add up.
    pub fn has_changed(&mut self, frame: ImageView<'_>) -> bool {
        let means = cell_means(frame);
        let has_changed = means.len() != self.means.len()
            || means.iter().zip(&self.means).any(|(new, old)| (new - old).abs() >= LEAST_CHANGE);
        if has_changed {
            self.means = means;
        }
        has_changed
    }
}

/// The mean of each channel in each cell. What is left over at the edges joins the last cells.
fn cell_means(frame: ImageView<'_>) -> Vec<f32> {
    let (width, height) = (frame.width(), frame.height());
    let side = (width.max(height) / CELLS).max(SMALLEST_CELL);
    let [columns, rows] = [width, height].map(|pixels| (pixels / side).max(1));
    let channels = frame.format().bytes_per_pixel();
    let mut sums = vec![[0_u32; 2]; rows * columns * channels];
    for y in (0..height).step_by((side / ROWS_PER_CELL).max(1)) {
        let first = (y / side).min(rows - 1) * columns;
        for (column, pixels) in frame.row(y).chunks(side * channels).enumerate() {
            let cell = &mut sums[(first + column.min(columns - 1)) * channels..][..channels];
            for (channel, [sum, count]) in cell.iter_mut().enumerate() {
                *sum += pixels[channel..]
                    .iter()
                    .step_by(channels)
                    .map(|&own| u32::from(own))
                    .sum::<u32>();
                *count += (pixels.len() / channels) as u32;
            }
        }
    }
    sums.into_iter().map(|[sum, count]| sum as f32 / count as f32).collect()
}

#[cfg(test)]
mod tests {
    use reid_core::Image;
    use reid_linalg::Rng;

    use super::*;

    #[test]
    fn noise_is_no_motion_and_a_small_faint_figure_is() {
        let frame = |seed, figure: u8| {
            let mut rng = Rng::new(seed);
            let level = |at: usize| {
                let is_figure = (630..640).contains(&(at / 3 % 640)) && at / 3 / 640 >= 335;
                100 + rng.below(16) as u8 + figure * u8::from(is_figure)
            };
            Image::new((0..640 * 360 * 3).map(level).collect(), 640, 360).unwrap()
        };
        let mut gate = MotionGate::new();
        let answers = [(0, 0), (1, 0), (2, 0), (3, 20), (4, 20)]
            .map(|(seed, figure)| gate.has_changed(frame(seed, figure).view()));
        assert_eq!(answers, [true, false, false, true, false]);
    }
}
