//! Where in a picture people spent their time.

/// The cells along the longer side of a frame.
const CELLS: usize = 96;

/// Binomial weights, which spread a point over about a footstep.
const KERNEL: [f32; 9] = [1.0, 8.0, 28.0, 56.0, 70.0, 56.0, 28.0, 8.0, 1.0];

/// The seconds that visitors' feet spent in each cell of a grid over a frame, smoothed.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    size: [usize; 2],
    seconds: Vec<f32>,
}

impl HeatMap {
    pub(crate) fn of(frame: [usize; 2], steps: impl Iterator<Item = ([f32; 2], f64)>) -> Self {
        let longer = frame[0].max(frame[1]).max(1) as f64;
        let size =
            frame.map(|side| ((side as f64 / longer * CELLS as f64).round() as usize).max(1));
        let mut seconds = vec![0.0; size[0] * size[1]];
        for (feet, step) in steps {
            let [column, row] = [0, 1].map(|axis| {
                ((feet[axis] / frame[axis] as f32 * size[axis] as f32) as usize).min(size[axis] - 1)
            });
            seconds[row * size[0] + column] += step as f32;
        }
        let across = spread(&seconds, 1, size[0]);
        Self { size, seconds: spread(&across, size[0], size[1]) }
    }

    /// Its columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The cells, row after row from the top.
    pub fn seconds(&self) -> &[f32] {
        &self.seconds
    }
}

/// Smooths along an axis of `length` cells that lie `stride` apart. Nothing is lost at the edges.
fn spread(cells: &[f32], stride: usize, length: usize) -> Vec<f32> {
    let (mut smooth, reach) = (vec![0.0; cells.len()], KERNEL.len() / 2);
    for (index, seconds) in cells.iter().enumerate() {
        let own = index / stride % length;
        let near = own.saturating_sub(reach)..(own + reach + 1).min(length);
        let weight = |other: usize| KERNEL[other + reach - own];
        let total: f32 = near.clone().map(weight).sum();
        for other in near {
            smooth[index - own * stride + other * stride] += seconds * weight(other) / total;
        }
    }
    smooth
}
