//! A small rasteriser: rounded, tapering shapes with soft edges.

pub(super) const WIDTH: usize = 48;
pub(super) const HEIGHT: usize = 128;

/// Spans are widened to multiples of this, so that vector code has no pixels left over.
const LANES: usize = 4;

/// Adding this pushes a number's fraction out of an `f32`. Unlike `round` or a cast, it vectorizes.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Red, green and blue from 0 to 1, then 1 on the person and 0 elsewhere. Blending the fourth
/// number along with the others gives the mask for free.
pub(super) type Color = [f32; 4];

/// A color of the background, written as `0xRRGGBB`.
pub(super) fn color(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes().map(|level| f32::from(level) / 255.0);
    [red, green, blue, 0.0]
}

pub(super) fn mix(from: Color, to: Color, amount: f32) -> Color {
    let between = |channel: usize| from[channel] + amount * (to[channel] - from[channel]);
    [between(0), between(1), between(2), between(3)]
}

pub(super) fn lit([red, green, blue, person]: Color, light: f32) -> Color {
    [red * light, green * light, blue * light, person]
}

/// The signed distance from the nearest whole number.
pub(super) fn sawtooth(position: f32) -> f32 {
    position - (position + ROUNDER - ROUNDER)
}

/// A level cut through a shape, in pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Section {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) radius: f32,
}

impl Section {
    pub(super) fn toward(self, other: Self, amount: f32) -> Self {
        let between = |from: f32, to: f32| from + amount * (to - from);
        let radius = between(self.radius, other.radius);
        Self { x: between(self.x, other.x), y: between(self.y, other.y), radius }
    }
}

/// What lies between two sections, with a half ellipse of the given height on each end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub(super) top: Section,
    pub(super) bottom: Section,
    pub(super) caps: [f32; 2],
}

impl Shape {
    pub(super) fn limb(top: Section, bottom: Section) -> Self {
        Self { top, bottom, caps: [top.radius, 0.6 * bottom.radius] }
    }

    pub(super) fn ellipse(center: Section, half_height: f32) -> Self {
        Self { top: center, bottom: center, caps: [half_height; 2] }
    }

    pub(super) fn block(top: Section, height: f32) -> Self {
        Self { top, bottom: Section { y: top.y + height, ..top }, caps: [0.0; 2] }
    }

    fn section_at(&self, y: f32) -> Section {
        let Self { top, bottom, caps } = *self;
        let rounded = |end: Section, cap: f32| {
            let beyond = (y - end.y) / cap.max(1e-3);
            Section { radius: end.radius * (1.0 - beyond * beyond).max(0.0).sqrt(), ..end }
        };
        if y <= top.y {
            rounded(top, caps[0])
        } else if y >= bottom.y {
            rounded(bottom, caps[1])
        } else {
            top.toward(bottom, (y - top.y) / (bottom.y - top.y))
        }
    }
}

/// One row, channel by channel, so that loops over its pixels vectorize.
pub(super) type Row = [[f32; WIDTH]; 4];

pub(super) struct Canvas {
    pub(super) rows: Vec<Row>,
}

impl Canvas {
    pub(super) fn from_rows(color: impl Fn(f32) -> Color) -> Self {
        let mut rows = vec![[[0.0; WIDTH]; 4]; HEIGHT];
        for (y, row) in (0_u8..).zip(&mut rows) {
            row.iter_mut().zip(color(y.into())).for_each(|(channel, level)| channel.fill(level));
        }
        Self { rows }
    }

    /// Paints a shape. `paint` gets a row, and gives the color at each position across the shape,
    /// from -1 to 1.
    pub(super) fn fill<Paint: Fn(f32) -> Color>(
        &mut self,
        shape: Shape,
        opacity: f32,
        paint: impl Fn(f32) -> Paint,
    ) {
        let first = (shape.top.y - shape.caps[0]) as usize;
        let last = (shape.bottom.y + shape.caps[1]) as usize;
        for (y, row) in (0_u8..).zip(&mut self.rows).take(last + 1).skip(first) {
            let y = f32::from(y) + 0.5;
            let Section { x: center, radius, .. } = shape.section_at(y);
            let (left, right) = (center - radius, center + radius);
            let (per_pixel, paint) = (1.0 / radius.max(0.5), paint(y));
            let end = usize::from((right + 1.0) as u8).min(WIDTH).next_multiple_of(LANES);
            #[expect(clippy::needless_range_loop, reason = "`x` indexes four planes, not `row`")]
            for x in usize::from(left as u8) / LANES * LANES..end.min(WIDTH) {
                let edge = x as i32 as f32;
                let coverage = (right - edge).clamp(0.0, 1.0) - (left - edge).clamp(0.0, 1.0);
                let color = paint(((edge + 0.5 - center) * per_pixel).clamp(-1.0, 1.0));
                let old = [row[0][x], row[1][x], row[2][x], row[3][x]];
                [row[0][x], row[1][x], row[2][x], row[3][x]] = mix(old, color, opacity * coverage);
            }
        }
    }

    /// Blurs with the kernel `[amount / 2, 1 - amount, amount / 2]` along both axes.
    pub(super) fn blur(&mut self, amount: f32) {
        let smooth = |out: &mut [f32], [before, here, after]: [&[f32]; 3]| {
            let taps = before.iter().zip(here).zip(after);
            for (out, ((before, here), after)) in out.iter_mut().zip(taps) {
                *out = here + amount * (0.5 * (before + after) - here);
            }
        };
        let mut above = self.rows[0];
        let mut padded = [[0.0; WIDTH + 2]; 4];
        for y in 0..HEIGHT {
            let (here, below) = (&self.rows[y], &self.rows[(y + 1).min(HEIGHT - 1)]);
            for (channel, line) in padded.iter_mut().enumerate() {
                smooth(&mut line[1..], [&above[channel], &here[channel], &below[channel]]);
                (line[0], line[WIDTH + 1]) = (line[1], line[WIDTH]);
            }
            above = *here;
            for (out, line) in self.rows[y].iter_mut().zip(&padded) {
                smooth(out, [line, &line[1..], &line[2..]]);
            }
        }
    }
}
