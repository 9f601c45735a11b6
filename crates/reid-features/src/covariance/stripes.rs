//! One covariance for each horizontal stripe (Hirzer 2014, section 3.3).

use std::ops::Range;

use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use super::channel::{Channel, ChannelPlanes, check_distinct};
use super::region::ridge;
use crate::pixels::{Canvas, Size, extract_rows, vectorized};

const SIZE: Size = Size::STANDARD;
const STRIPES: usize = 7;

/// Sums are split over this many accumulators, so that they vectorize.
const RUN: usize = 8;

/// A stripe with less foreground than this is described whole.
const FEWEST_PIXELS: usize = 24;

const THESIS_CHANNELS: [Channel; 6] = {
    use Channel::*;
    [Y, Lightness, LabA, LabB, GradientX, GradientY]
};

/// The covariance of `(y, L, a, b, |∂L/∂x|, |∂L/∂y|)` in each of seven horizontal stripes: the
/// descriptive model of Hirzer's thesis (2014, section 3.3). Compare it by the Förstner distance.
///
/// Crops are scaled to 48 × 128 pixels. With a mask, only foreground pixels count, unless a stripe
/// has fewer than 24 of them.
///
/// ```
/// use reid_core::{BlockKind, Context, Extractor, Image};
/// use reid_features::CovarianceStripes;
///
/// let stripes = CovarianceStripes::new();
/// let crop = Image::from_fn(30, 90, |x, y| [8 * x as u8, 2 * y as u8, 40])?;
/// assert_eq!(stripes.extract(&[crop.view()], &Context::new())?.ncols(), 7 * 6 * 6);
/// assert_eq!(stripes.layout().blocks()[0].kind(), BlockKind::Spd(6));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CovarianceStripes {
    channels: Vec<Channel>,
    as_printed: bool,
    equalize: bool,
    layout: Layout,
}

impl CovarianceStripes {
    pub(super) const KIND: &str = "covariance";

    /// The form that reproduces the thesis's results. It differs from the printed one in two ways,
    /// both chosen on VIPeR.
    ///
    /// It describes only the middle half of the width, without the top and bottom sixteenths. And
    /// since a covariance forgets the mean color, it adds `m m' + I` to each, where `m` is the
    /// stripe's mean with its position set to 0.
    pub fn new() -> Self {
        Self::build(THESIS_CHANNELS.to_vec(), false, false)
    }

    /// Plain covariances of the whole crop, as the thesis prints them, with the ridge of
    /// [`RegionCovariance`](super::RegionCovariance). It finds about half as many matches.
    pub fn as_printed() -> Self {
        Self::build(THESIS_CHANNELS.to_vec(), true, false)
    }

    /// Sets what is measured at each pixel. Fails if `channels` is empty or repeats one.
    pub fn with_channels(self, channels: &[Channel]) -> Result<Self> {
        check_distinct("channels", channels)?;
        Ok(Self::build(channels.to_vec(), self.as_printed, self.equalize))
    }

    /// Sets whether the histograms of red, green and blue are equalized first, which helps where
    /// the cameras' lighting differs. Off by default.
    #[must_use]
    pub fn with_equalization(self, equalize: bool) -> Self {
        Self { equalize, ..self }
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        let channels: Vec<Channel> = state.parameter("channels")?;
        check_distinct("channels", &channels).map_err(|error| state.damaged(error))?;
        let (as_printed, equalize) = (state.parameter("as-printed")?, state.parameter("equalize")?);
        Ok(Box::new(Self::build(channels, as_printed, equalize)))
    }

    fn build(channels: Vec<Channel>, as_printed: bool, equalize: bool) -> Self {
        let block = Block::spd(channels.len()).with_group(Self::KIND);
        let blocks =
            regions(as_printed).map(|(_, rows)| block.clone().with_extent(SIZE.extent(rows)));
        Self { layout: Layout::new(blocks), channels, as_printed, equalize }
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, out: &mut [f32]) {
        let Scratch { planes, pixels, deviations, means } = scratch;
        let planes = planes.of(canvas, &self.channels);
        let matrices = out.chunks_mut(self.channels.len().pow(2));
        for ((columns, rows), out) in regions(self.as_printed).zip(matrices) {
            pixels.clear();
            rows.for_each(|y| pixels.extend(columns.clone().map(|x| y * SIZE.width + x)));
            if let Some(mask) = canvas.mask()
                && pixels.iter().filter(|&&at| mask[at] != 0).count() >= FEWEST_PIXELS
            {
                pixels.retain(|&at| mask[at] != 0);
            }
            deviations.clear();
            means.clear();
            for plane in planes.chunks(SIZE.area()) {
                let start = deviations.len();
                deviations.extend(pixels.iter().map(|&at| f64::from(plane[at])));
                let mean = deviations[start..].iter().sum::<f64>() / pixels.len() as f64;
                deviations[start..].iter_mut().for_each(|value| *value -= mean);
                deviations.resize(deviations.len().next_multiple_of(RUN), 0.0);
                means.push(mean);
            }
            self.write_matrix(deviations, means, pixels.len(), out);
        }
    }

    fn write_matrix(&self, deviations: &[f64], means: &[f64], count: usize, out: &mut [f32]) {
        let order = means.len();
        let len = deviations.len() / order;
        let covariance = |i: usize, j: usize| {
            dot(&deviations[i * len..][..len], &deviations[j * len..][..len]) / (count - 1) as f64
        };
        let added_mean = |i: usize| match self.channels[i] {
            Channel::X | Channel::Y => 0.0,
            _ if self.as_printed => 0.0,
            _ => means[i],
        };
        let ridge = match self.as_printed {
            true => ridge((0..order).map(|i| covariance(i, i)).sum(), order),
            false => 1.0,
        };
        for i in 0..order {
            for j in 0..=i {
                let added = added_mean(i) * added_mean(j) + if i == j { ridge } else { 0.0 };
                out[i * order + j] = (covariance(i, j) + added) as f32;
                out[j * order + i] = out[i * order + j];
            }
        }
    }
}

impl Default for CovarianceStripes {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for CovarianceStripes {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(Self::KIND, 1)
            .with_parameter("channels", self.channels.clone())
            .with_parameter("as-printed", self.as_printed)
            .with_parameter("equalize", self.equalize))
    }
}

impl Extractor for CovarianceStripes {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, SIZE, self.layout.dim(), cx, |canvas, scratch, row| {
            if self.equalize {
                canvas.equalize();
            }
            self.describe(canvas, scratch, row);
            Ok(())
        })
    }
}

#[derive(Default)]
struct Scratch {
    planes: ChannelPlanes,
    pixels: Vec<usize>,
    /// Each channel of a stripe less its mean, padded with zeros to whole runs.
    deviations: Vec<f64>,
    means: Vec<f64>,
}

/// The columns and rows of each stripe.
fn regions(as_printed: bool) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let (side, top) = if as_printed { (0, 0) } else { (SIZE.width / 4, SIZE.height / 16) };
    let cut = move |stripe: usize| top + (stripe * (SIZE.height - 2 * top) + STRIPES / 2) / STRIPES;
    (0..STRIPES).map(move |stripe| (side..SIZE.width - side, cut(stripe)..cut(stripe + 1)))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; RUN];
            for (a, b) in a.as_chunks::<RUN>().0.iter().zip(b.as_chunks::<RUN>().0) {
                for k in 0..RUN {
                    sums[k] += a[k] * b[k];
                }
            }
            sums.iter().sum()
        },
    )
}
