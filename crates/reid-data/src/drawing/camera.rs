//! What a camera looks at, and what it does to the light.

use std::array;
use std::f32::consts::TAU;

use reid_core::{Image, Result};

use super::canvas::{Canvas, Color, HEIGHT, ROUNDER, Row, Section, Shape, WIDTH, lit, mix};
use super::dice::{Dice, Subject};

const WALLS: [u32; 7] = [0xB9B2A4, 0x9A6B57, 0x8D9299, 0xC9C4B8, 0x687D58, 0x7C8B99, 0xA8957A];
const GROUNDS: [u32; 5] = [0x8F8E8B, 0xA8A398, 0x727377, 0x9C8C7C, 0xB2B0AA];
const PROPS: [u32; 8] =
    [0x3D4248, 0x5B6E7E, 0x4C6340, 0x6A4E3A, 0xCFCDC6, 0x86898D, 0x8C4A3E, 0x9FB1BD];

/// Turning by this angle again and again leaves no two cameras alike.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The width after which the scenery repeats, in pixels.
const STREET_LENGTH: f32 = 160.0;

pub(super) struct Camera {
    /// The way that most people walk.
    pub(super) heading: f32,
    pub(super) side_light: f32,
    pub(super) wall: Color,
    pub(super) ground: Color,
    horizon: f32,
    /// The direction of the color cast, as an angle on the color wheel.
    cast: f32,
    exposure: f32,
    saturation: f32,
    /// Lifts the middle tones if positive, and sinks them if negative.
    tone: f32,
    haze: f32,
    blur: f32,
    noise: f32,
}

/// The light at one moment, relative to the camera's usual light.
pub(super) struct Light {
    pub(super) exposure: f32,
    /// A shift toward red if positive, and toward blue if negative.
    pub(super) warmth: f32,
    /// How much brighter the top of the picture is than its middle.
    pub(super) slope: f32,
}

impl Camera {
    pub(super) fn new(seed: u64, number: usize) -> Self {
        let mut site = Dice::new(seed, Subject::Site, &[]);
        let turn = GOLDEN_ANGLE * number as f32;
        let dice = &mut Dice::new(seed, Subject::Camera, &[number]);
        Self {
            heading: site.spread(0.6) + 0.75 * turn,
            cast: site.between(0.0..TAU) + turn,
            exposure: 0.93 + 0.14 * (site.spread(0.5) + turn).cos(),
            side_light: dice.spread(0.3),
            wall: dice.dye(&WALLS),
            ground: dice.dye(&GROUNDS),
            horizon: dice.between(35.0..85.0),
            saturation: dice.between(0.7..1.05),
            tone: dice.between(-0.15..0.35),
            haze: dice.between(0.01..0.08),
            blur: dice.between(0.25..0.55),
            noise: dice.between(0.02..0.04),
        }
    }

    /// The street behind one sighting, moved `scroll` pixels to the left.
    pub(super) fn backdrop(&self, dice: &mut Dice, scroll: f32) -> Canvas {
        let horizon = self.horizon + dice.spread(30.0);
        let wall = mix(self.wall, dice.dye(&WALLS), dice.between(0.0..0.7));
        let ground = mix(self.ground, dice.dye(&GROUNDS), dice.between(0.0..0.5));
        let course = dice.between(5.0..14.0);
        let mut canvas = Canvas::from_rows(|y| {
            // Joints in the paving lie closer together toward the horizon.
            let (color, joints) = if y < horizon {
                (wall, y / course)
            } else {
                (ground, 5.0 * (y - horizon + 4.0).sqrt() / course)
            };
            lit(color, if joints.fract() < 0.14 { 0.9 } else { 1.0 })
        });
        for _ in 0..7 {
            let x = (dice.between(0.0..STREET_LENGTH) - scroll).rem_euclid(STREET_LENGTH) - 50.0;
            let (color, size) = (dice.dye(&PROPS), dice.between(0.0..1.0));
            let at = |y, radius| Section { x, y, radius };
            let pole = Shape::block(at(0.0, 1.0 + 1.5 * size), horizon + 25.0 * size);
            let door = Shape::block(at(horizon - 55.0, 8.0 + 8.0 * size), 55.0);
            let window = Shape::block(at(horizon - 45.0, 6.0 + 9.0 * size), 26.0);
            let bush = Shape::ellipse(at(horizon - 6.0, 9.0 + 9.0 * size), 13.0);
            let marking = Shape {
                top: at(horizon + 4.0, 1.0),
                bottom: Section { x: x + 90.0 * (size - 0.5), y: HEIGHT as f32, radius: 4.0 },
                caps: [0.0; 2],
            };
            let shape = dice.pick(&[pole, door, window, bush, marking]);
            canvas.fill(shape, 0.75, |_| |across| lit(color, 1.0 + self.side_light * across));
        }
        canvas
    }

    /// Turns the painted canvas into what the camera records.
    pub(super) fn record(
        &self,
        mut canvas: Canvas,
        light: &Light,
        noise_seed: u64,
        has_mask: bool,
    ) -> Result<Image> {
        canvas.blur(self.blur);
        let gains: Color = array::from_fn(|channel| {
            let cast = 0.08 * (self.cast + TAU / 3.0 * channel as f32).cos();
            let warmth = light.warmth * (1.0 - channel as f32);
            self.exposure * light.exposure * (1.0 + cast + warmth)
        });
        let mut rgb = vec![0; 3 * WIDTH * HEIGHT];
        let mut state = noise_seed;
        for (y, (row, bytes)) in canvas.rows.iter().zip(rgb.chunks_mut(3 * WIDTH)).enumerate() {
            let gains = lit(gains, 1.0 + light.slope * (1.0 - 2.0 * y as f32 / HEIGHT as f32));
            self.develop(row, gains, &mut state, bytes);
        }
        let image = Image::new(rgb, WIDTH, HEIGHT)?;
        if !has_mask {
            return Ok(image);
        }
        let coverage = canvas.rows.iter().flat_map(|[.., person]| person);
        image.with_mask(coverage.map(|&share| 255 * u8::from(share > 0.5)).collect())
    }

    fn develop(&self, row: &Row, gains: Color, noise_state: &mut u64, rgb: &mut [u8]) {
        let mut grains = [0_u8; WIDTH];
        for grain in &mut grains {
            // A linear congruential generator is random enough for grain, and far quicker.
            *noise_state = noise_state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
            *grain = (*noise_state >> 56) as u8;
        }
        let mut pixels = [0_u32; WIDTH];
        for (x, pixel) in pixels.iter_mut().enumerate() {
            let gray = 0.3 * row[0][x] + 0.59 * row[1][x] + 0.11 * row[2][x];
            let grain = self.noise * (f32::from(grains[x]) - 127.5);
            let byte = |channel: usize| {
                let level = gains[channel] * (gray + self.saturation * (row[channel][x] - gray));
                let level = level + (1.0 - level) * (self.tone * level + self.haze);
                ((255.0 * level + grain).clamp(0.0, 255.0) + ROUNDER).to_bits() & 0xFF
            };
            *pixel = byte(0) | byte(1) << 8 | byte(2) << 16;
        }
        for (bytes, pixel) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(pixels) {
            bytes.copy_from_slice(&pixel.to_le_bytes()[..3]);
        }
    }
}
