//! Scaling with Pillow's arithmetic, to the bit.
//!
//! Networks are trained on crops that Pillow scaled, and notice other rounding: it alone takes the
//! cosine between OSNet's embeddings to 0.9998.

/// The longest side of an image that can be scaled.
pub(crate) const LONGEST_SIDE: usize = 1 << 16;

/// Weights are whole numbers of this many fractional bits.
const BITS: u32 = 22;
const HALF: i32 = 1 << (BITS - 1);

/// The RGB pixels of an image of size `from` at the size `to`, both as width and height.
pub(crate) fn scale(rgb: &[u8], from: [usize; 2], to: [usize; 2], bicubic: bool) -> Vec<u8> {
    let [across, down] = [0, 1].map(|axis| taps(from[axis], to[axis], bicubic));
    let mut widened = Vec::with_capacity(3 * to[0] * from[1]);
    for row in rgb.as_chunks::<3>().0.chunks(from[0]) {
        for (first, weights) in &across {
            let add = |sums: [i32; 3], (&weight, pixel): (&i32, &[u8; 3])| {
                [0, 1, 2].map(|color| sums[color] + weight * i32::from(pixel[color]))
            };
            widened.extend(weights.iter().zip(&row[*first..]).fold([HALF; 3], add).map(level));
        }
    }
    let (mut scaled, mut sums) = (Vec::with_capacity(3 * to[0] * to[1]), vec![0; 3 * to[0]]);
    for (first, weights) in &down {
        sums.fill(HALF);
        for (&weight, row) in weights.iter().zip(widened.chunks(3 * to[0]).skip(*first)) {
            sums.iter_mut().zip(row).for_each(|(sum, &old)| *sum += weight * i32::from(old));
        }
        scaled.extend(sums.iter().copied().map(level));
    }
    scaled
}

/// Keys' cubic convolution kernel, whose slope at 1 is `sharpness`.
pub(crate) fn cubic(offset: f64, sharpness: f64) -> f64 {
    match offset.abs() {
        x @ ..1.0 => ((sharpness + 2.0) * x - (sharpness + 3.0)) * x * x + 1.0,
        x @ ..2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * sharpness,
        _ => 0.0,
    }
}

/// For each new pixel of a line, the first old one that it draws on, and the weights from there on.
fn taps(from: usize, to: usize, bicubic: bool) -> Vec<(usize, Vec<i32>)> {
    let step = from as f64 / to as f64;
    // When shrinking, the kernel widens to cover every old pixel.
    let spread = step.max(1.0);
    let reach = if bicubic { 2.0 * spread } else { spread };
    let kernel = |x: f64| if bicubic { cubic(x, -0.5) } else { (1.0 - x.abs()).max(0.0) };
    let of_pixel = |at: usize| {
        let center = (at as f64 + 0.5) * step;
        let sources = (center - reach + 0.5) as usize..from.min((center + reach + 0.5) as usize);
        let weights = sources.clone().map(|x| kernel((x as f64 - center + 0.5) / spread));
        let total: f64 = weights.clone().sum();
        let whole = |weight: f64| (weight / total * f64::from(1 << BITS)).round() as i32;
        (sources.start, weights.map(whole).collect())
    };
    (0..to).map(of_pixel).collect()
}

fn level(sum: i32) -> u8 {
    (sum >> BITS).clamp(0, 255) as u8
}
