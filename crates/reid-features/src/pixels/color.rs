//! Color spaces, as planes of `f32`.

use std::sync::LazyLock;

use super::vector::{cube_root, look_up, sized};
use super::{Canvas, vectorized};

/// The three channels of a color space.
pub(crate) type Planes = [Vec<f32>; 3];

/// The weights of red, green and blue in the luma of BT.601 (standard-definition video).
pub(crate) const LUMA_601: [f32; 3] = [0.299, 0.587, 0.114];

/// The same for BT.709 (high-definition video), rounded as scikit-image has them.
pub(crate) const LUMA_709: [f32; 3] = [0.2125, 0.7154, 0.0721];

/// The light that each sRGB level stands for.
static LINEAR_LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let value = level as f64 / 255.0;
        (if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 }) as f32
    })
});

/// Red, green and blue, from 0 to 1.
pub(crate) fn rgb(canvas: &Canvas, out: &mut Planes) {
    convert(canvas.rgb(), out, |[r, g, b]| [r / 255.0, g / 255.0, b / 255.0]);
}

/// Hue, saturation and value, from 0 to 1. Gray has hue 0.
pub(crate) fn hsv(canvas: &Canvas, out: &mut Planes) {
    convert(canvas.rgb(), out, hsv_of);
}

/// Full-range Y, Cb and Cr as in JPEG, from 0 to 1. Gray has Cb = Cr = 0.5.
pub(crate) fn ycbcr(canvas: &Canvas, out: &mut Planes) {
    let [red_share, _, blue_share] = LUMA_601;
    convert(
        canvas.rgb(),
        out,
        #[inline(always)]
        |[r, g, b]| {
            // Written in differences from green, so that gray comes out exact.
            let luma = g + red_share * (r - g) + blue_share * (b - g);
            let cb = (b - luma) * (0.5 / 255.0 / (1.0 - blue_share));
            let cr = (r - luma) * (0.5 / 255.0 / (1.0 - red_share));
            [luma / 255.0, 0.5 + cb, 0.5 + cr]
        },
    );
}

/// CIE L\*a\*b\* under D65: L from 0 to 100, a and b within about ±110.
pub(crate) fn lab(canvas: &Canvas, out: &mut Planes) {
    let linear_light = &*LINEAR_LIGHT;
    for (out, levels) in out.iter_mut().zip(canvas.rgb()) {
        look_up(linear_light, levels, sized(out, levels.len()));
    }
    let [first, second, third] = out;
    vectorized(
        #[inline(always)]
        || {
            for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
                [*first, *second, *third] = lab_of([*first, *second, *third]);
            }
        },
    );
}

/// `weights` · (R, G, B), with levels from 0 to 255. See [`LUMA_601`] and [`LUMA_709`].
pub(crate) fn gray(canvas: &Canvas, weights: [f32; 3], out: &mut Vec<f32>) {
    let [red, green, blue] = canvas.rgb();
    let out = sized(out, red.len());
    vectorized(
        #[inline(always)]
        || {
            let [of_red, of_green, of_blue] = weights;
            for (((out, &r), &g), &b) in out.iter_mut().zip(red).zip(green).zip(blue) {
                *out = of_red * f32::from(r) + of_green * f32::from(g) + of_blue * f32::from(b);
            }
        },
    );
}

/// [`gray`], rounded to whole levels.
pub(crate) fn gray_levels(canvas: &Canvas, weights: [f32; 3], out: &mut Vec<f32>) {
    gray(canvas, weights, out);
    vectorized(
        #[inline(always)]
        || out.iter_mut().for_each(|level| *level = level.round_ties_even()),
    );
}

/// Applies `formula` to each pixel's levels, which run from 0 to 255.
#[inline(always)]
pub(crate) fn convert(
    [red, green, blue]: [&[u8]; 3],
    out: &mut Planes,
    formula: impl Fn([f32; 3]) -> [f32; 3],
) {
    let [first, second, third] = out.each_mut().map(|plane| sized(plane, red.len()));
    vectorized(
        #[inline(always)]
        || {
            let pixels = red.iter().zip(green).zip(blue);
            let outputs = first.iter_mut().zip(second).zip(third);
            for (((first, second), third), ((&r, &g), &b)) in outputs.zip(pixels) {
                [*first, *second, *third] = formula([f32::from(r), f32::from(g), f32::from(b)]);
            }
        },
    );
}

/// HSV of whole levels. Each channel is one division of exact numbers, so a color on the edge of
/// a histogram bin always falls on the same side.
#[inline(always)]
pub(crate) fn hsv_of([r, g, b]: [f32; 3]) -> [f32; 3] {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let smaller = |a: f32, b: f32| if a < b { a } else { b };
    let value = larger(larger(r, g), b);
    let chroma = value - smaller(smaller(r, g), b);
    let from_red = if g < b { 6.0 * chroma + (g - b) } else { g - b };
    let from_others = if value == g { 2.0 * chroma + (b - r) } else { 4.0 * chroma + (r - g) };
    let angle = if value == r { from_red } else { from_others };
    [angle / larger(6.0 * chroma, 1.0), chroma / larger(value, 1.0), value * (1.0 / 255.0)]
}

#[inline(always)]
fn lab_of([r, g, b]: [f32; 3]) -> [f32; 3] {
    let x = compress((0.412_453 * r + 0.357_580 * g + 0.180_423 * b) * (1.0 / 0.950_47));
    let y = compress(0.212_671 * r + 0.715_160 * g + 0.072_169 * b);
    let z = compress((0.019_334 * r + 0.119_193 * g + 0.950_227 * b) * (1.0 / 1.088_83));
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[inline(always)]
fn compress(light: f32) -> f32 {
    const KNEE: f32 = 0.008_856;
    // Both branches are computed in vector code, and the root of 0 would overflow.
    let root = cube_root(if light > KNEE { light } else { KNEE });
    if light > KNEE { root } else { 7.787 * light + 16.0 / 116.0 }
}
