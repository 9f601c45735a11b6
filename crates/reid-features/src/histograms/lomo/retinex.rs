//! Multiscale Retinex (Jobson, Rahman and Woodell 1997), which discounts the light's color.

use reid_core::Result;

use crate::pixels::vector::{logarithm, mean_and_deviation, nearest, sized};
use crate::pixels::{Canvas, FilterBank, Kernel, Size, vectorized};

/// The widths of the two surrounds, in pixels.
const SIGMAS: [f64; 2] = [5.0, 20.0];

/// This many standard deviations on each side of the mean are stretched over 0 to 255.
const STRETCH: f32 = 2.5;

/// Reflectance that varies less than this is rounding noise of a flat image.
const FLAT: f32 = 1e-4;

#[derive(Debug, Clone)]
pub(super) struct Retinex {
    surrounds: FilterBank,
}

#[derive(Default)]
pub(super) struct Buffers {
    reflectance: Vec<f32>,
    levels: Vec<u8>,
}

impl Retinex {
    pub(super) fn new(size: Size) -> Self {
        Self { surrounds: FilterBank::new(size, SIGMAS.map(gaussian)) }
    }

    /// The red, green and blue planes, halfway to their corrected values. A flat canvas comes back
    /// unchanged.
    pub(super) fn apply<'a>(
        &self,
        canvas: &'a Canvas,
        buffers: &'a mut Buffers,
    ) -> Result<[&'a [u8]; 3]> {
        let area = canvas.size().area();
        let reflectance = sized(&mut buffers.reflectance, 3 * area);
        for (levels, out) in canvas.rgb().into_iter().zip(reflectance.chunks_mut(area)) {
            self.reflectance(levels, out)?;
        }
        let (mean, deviation) = mean_and_deviation(reflectance);
        if deviation < FLAT {
            return Ok(canvas.rgb());
        }
        let gain = 127.5 / (STRETCH * deviation);
        let levels = sized(&mut buffers.levels, 3 * area);
        vectorized(
            #[inline(always)]
            || {
                let planes = levels.chunks_mut(area).zip(reflectance.chunks(area));
                for ((levels, values), seen) in planes.zip(canvas.rgb()) {
                    for ((level, value), &seen) in levels.iter_mut().zip(values).zip(seen) {
                        let corrected = nearest(127.5 + gain * (value - mean)).clamp(0, 255);
                        *level = seen.midpoint(corrected as u8);
                    }
                }
            },
        );
        Ok([0, 1, 2].map(|channel| &levels[channel * area..][..area]))
    }

    /// The mean of `ln I - ln(surround of I)` over both surrounds, with `I = level + 1`.
    fn reflectance(&self, levels: &[u8], out: &mut [f32]) -> Result<()> {
        out.iter_mut().zip(levels).for_each(|(out, &level)| *out = f32::from(level) + 1.0);
        let surrounds: Vec<_> = self.surrounds.responses(out)?.collect();
        let (near, far) = (surrounds[0].as_slice(), surrounds[1].as_slice());
        vectorized(
            #[inline(always)]
            || {
                for ((light, near), far) in out.iter_mut().zip(near).zip(far) {
                    *light = 0.5 * logarithm(*light * *light / (near * far));
                }
            },
        );
        Ok(())
    }
}

fn gaussian(sigma: f64) -> Kernel {
    let reach = (5.0 * sigma) as usize;
    let bell = Kernel::new(reach, reach, |x, y| (-(x * x + y * y) / (2.0 * sigma * sigma)).exp());
    let total = bell.sum_of(|weight| weight);
    bell.map(|weight| weight / total)
}
