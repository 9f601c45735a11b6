//! A frame as video codecs hold it: brightness, and two planes of colour at half the size.

/// The shares of red and blue in brightness.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Matrix([f32; 2]);

impl Matrix {
    pub(super) const BT601: Self = Self([0.299, 0.114]);
    pub(super) const BT709: Self = Self([0.2126, 0.0722]);

    /// ffmpeg's name for it.
    pub(super) fn name(self) -> &'static str {
        if self == Self::BT709 { "bt709" } else { "smpte170m" }
    }

    /// Y, Cb and Cr, in the limited range.
    pub(super) fn convert(self, rgb: [u8; 3]) -> [u8; 3] {
        let ([red_share, blue_share], [red, green, blue]) = (self.0, rgb.map(f32::from));
        let luma = green + red_share * (red - green) + blue_share * (blue - green);
        let chroma =
            |level: f32, share: f32| 128.5 + (level - luma) * (112.0 / 255.0 / (1.0 - share));
        [16.5 + luma * (219.0 / 255.0), chroma(blue, blue_share), chroma(red, red_share)]
            .map(|level| level as u8)
    }
}

/// The I420 bytes of a picture whose width and height are even.
pub(super) fn from_rgb(rgb: &[u8], width: usize) -> Vec<u8> {
    let pixels = rgb.as_chunks::<3>().0;
    let mut planes = Vec::from_iter(pixels.iter().map(|&pixel| Matrix::BT601.convert(pixel)[0]));
    let blocks = pixels.chunks(2 * width).flat_map(|rows| {
        (0..width).step_by(2).map(move |x| {
            let block = [x, x + 1, width + x, width + x + 1].map(|at| rows[at]);
            let sum = |channel: usize| block.iter().map(|pixel| u16::from(pixel[channel])).sum();
            Matrix::BT601.convert([0, 1, 2].map(sum).map(|sum: u16| ((sum + 2) / 4) as u8))
        })
    });
    let (blue, red): (Vec<_>, Vec<_>) = blocks.map(|[_, blue, red]| (blue, red)).unzip();
    planes.extend(blue.into_iter().chain(red));
    planes
}
