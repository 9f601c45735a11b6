//! More examples of a person from one crop (Hirzer 2014, section 3.2).

use reid_core::{Error, Image, ImageView, Result};
use reid_linalg::Rng;

/// Makes copies of a crop that are shifted, scaled, rotated and mirrored at random, as other
/// detections of the same person might be (Hirzer 2014, section 3.2).
///
/// ```
/// use reid_core::Image;
/// use reid_features::VirtualSamples;
///
/// let crop = Image::from_fn(48, 128, |x, y| [5 * x as u8, y as u8, 0])?;
/// let copies: Vec<Image> = VirtualSamples::new().generate(crop.view(), 7)?.take(8).collect();
/// assert_eq!(copies[0], crop);
/// assert_eq!(copies[1], crop.mirrored());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct VirtualSamples {
    shift: f64,
    scaling: f64,
    rotation: f64,
    mirroring: bool,
}

impl VirtualSamples {
    /// Shifts by up to 4%, scales by up to 6%, rotates by up to 3°, and mirrors.
    pub fn new() -> Self {
        Self { shift: 0.04, scaling: 0.06, rotation: 3.0, mirroring: true }
    }

    /// Sets the largest shift along each side, as a share of that side, up to 0.5.
    #[must_use]
    pub fn with_shift(mut self, share: f64) -> Self {
        self.shift = share;
        self
    }

    /// Sets the largest relative change of size, up to 0.5.
    #[must_use]
    pub fn with_scaling(mut self, share: f64) -> Self {
        self.scaling = share;
        self
    }

    /// Sets the largest rotation in degrees, up to 180.
    #[must_use]
    pub fn with_rotation(mut self, degrees: f64) -> Self {
        self.rotation = degrees;
        self
    }

    /// Says whether every second copy is mirrored.
    #[must_use]
    pub fn with_mirroring(mut self, mirroring: bool) -> Self {
        self.mirroring = mirroring;
        self
    }

    /// Copies of `crop` without end: take as many as you need.
    ///
    /// The first is the crop itself. With mirroring, each is followed by its mirror image. Pixels
    /// from outside the crop repeat its border, and a mask moves with the pixels.
    pub fn generate(
        self,
        crop: ImageView<'_>,
        seed: u64,
    ) -> Result<impl Iterator<Item = Image> + use<>> {
        let Self { shift, scaling, rotation, mirroring } = self;
        let limits =
            [("shift", shift, 0.5), ("scaling", scaling, 0.5), ("rotation", rotation, 180.0)];
        for (name, value, most) in limits {
            if !(0.0..=most).contains(&value) {
                return Err(Error::parameter(
                    name,
                    format!("must be from 0 to {most}, not {value}"),
                ));
            }
        }
        let (original, mut rng) = (crop.to_image(), Rng::new(seed));
        let first = std::iter::once(original.clone());
        let moved = std::iter::from_fn(move || {
            let [right, down, growth, degrees] =
                [shift, shift, scaling, rotation].map(|most| rng.uniform(-most..most) as f32);
            // A warp has the size of a valid image, so it cannot fail.
            warp(&original, [right, down], 1.0 + growth, degrees.to_radians()).ok()
        });
        Ok(first.chain(moved).flat_map(move |copy| {
            let mirror_image = mirroring.then(|| copy.clone().mirrored());
            std::iter::once(copy).chain(mirror_image)
        }))
    }
}

impl Default for VirtualSamples {
    fn default() -> Self {
        Self::new()
    }
}

/// `image` scaled and rotated about its center, then shifted by shares of its sides.
pub(super) fn warp(image: &Image, shift: [f32; 2], scale: f32, angle: f32) -> Result<Image> {
    let (width, height) = (image.width(), image.height());
    let (last_x, last_y) = ((width - 1) as f32, (height - 1) as f32);
    let (sin, cos) = (angle.sin() / scale, angle.cos() / scale);
    // Where a pixel comes from, in 256ths of a pixel.
    let source = |x: usize, y: usize| {
        let u = x as f32 - last_x / 2.0 - shift[0] * width as f32;
        let v = y as f32 - last_y / 2.0 - shift[1] * height as f32;
        let fixed = |offset: f32, side: usize, last: f32| {
            (((offset + last / 2.0) * 256.0 + 0.5) as u32 as usize).min(256 * (side - 1))
        };
        (fixed(cos * u + sin * v, width, last_x), fixed(cos * v - sin * u, height, last_y))
    };
    let (pixels, _) = image.rgb().as_chunks::<3>();
    let warped = Image::from_fn(width, height, |x, y| {
        let (x, y) = source(x, y);
        let row = |y: usize| [x / 256, x.div_ceil(256)].map(|x| pixels[y * width + x]);
        let (upper, lower) = (row(y / 256), row(y.div_ceil(256)));
        let blend = |from: usize, to: usize, at: usize| from * (256 - at % 256) + to * (at % 256);
        std::array::from_fn(|c| {
            let along = |[left, right]: [[u8; 3]; 2]| blend(left[c].into(), right[c].into(), x);
            ((blend(along(upper), along(lower), y) + (1 << 15)) >> 16) as u8
        })
    })?;
    let Some(mask) = image.mask() else { return Ok(warped) };
    let sources = (0..width * height).map(|at| source(at % width, at / width));
    warped
        .with_mask(sources.map(|(x, y)| mask[(y + 128) / 256 * width + (x + 128) / 256]).collect())
}
