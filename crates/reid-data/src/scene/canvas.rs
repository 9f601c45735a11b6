//! A small rasteriser: rounded, tapering shapes with soft edges.

use std::array;

pub(super) const WIDTH: usize = 48;
pub(super) const HEIGHT: usize = 128;

/// Red, green and blue from 0 to 1, then 1 on the person and 0 elsewhere. Blending the fourth
/// number along with the others gives the mask for free.
pub(super) type Color = [f32; 4];

/// A colour of the background, written as `0xRRGGBB`.
pub(super) fn color(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes().map(|level| f32::from(level) / 255.0);
    [red, green, blue, 0.0]
}

pub(super) fn mix(from: Color, to: Color, amount: f32) -> Color {
    array::from_fn(|channel| from[channel] + amount * (to[channel] - from[channel]))
}

pub(super) fn lit([red, green, blue, person]: Color, light: f32) -> Color {
    [red * light, green * light, blue * light, person]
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

pub(super) struct Canvas {
    pub(super) rows: Vec<[Color; WIDTH]>,
}

impl Canvas {
    pub(super) fn from_rows(color: impl Fn(f32) -> Color) -> Self {
        Self { rows: (0..HEIGHT).map(|y| [color(y as f32); WIDTH]).collect() }
    }

    /// Paints a shape. `paint` gets the position across it, from -1 to 1, and the row.
    pub(super) fn fill(&mut self, shape: Shape, opacity: f32, paint: impl Fn(f32, f32) -> Color) {
        let first = (shape.top.y - shape.caps[0]) as usize;
        let last = (shape.bottom.y + shape.caps[1]) as usize;
        for (y, row) in self.rows.iter_mut().enumerate().take(last + 1).skip(first) {
            let y = y as f32 + 0.5;
            let Section { x: center, radius, .. } = shape.section_at(y);
            let (left, right, per_pixel) =
                (center - radius, center + radius, 1.0 / radius.max(0.5));
            let columns = (left as usize).min(WIDTH)..((right + 1.0) as usize).min(WIDTH);
            for (x, pixel) in (columns.start as u8..).map(f32::from).zip(&mut row[columns]) {
                let coverage = (right - x).clamp(0.0, 1.0) - (left - x).clamp(0.0, 1.0);
                let across = ((x + 0.5 - center) * per_pixel).clamp(-1.0, 1.0);
                *pixel = mix(*pixel, paint(across, y), opacity * coverage);
            }
        }
    }

    /// Blurs with the kernel `[amount / 2, 1 - amount, amount / 2]` along both axes.
    pub(super) fn blur(&mut self, amount: f32) {
        let smooth = |before, here, after| mix(here, mix(before, after, 0.5), amount);
        let mut above = self.rows[0];
        for y in 0..HEIGHT {
            let (here, below) = (self.rows[y], &self.rows[(y + 1).min(HEIGHT - 1)]);
            let row: [Color; WIDTH] = array::from_fn(|x| smooth(above[x], here[x], below[x]));
            for (x, pixel) in self.rows[y].iter_mut().enumerate() {
                *pixel = smooth(row[x.saturating_sub(1)], row[x], row[(x + 1).min(WIDTH - 1)]);
            }
            above = here;
        }
    }
}
