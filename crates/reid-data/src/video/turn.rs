//! The eight ways to turn and mirror a frame.

/// First the axes are swapped, or not, and then each is flipped, or not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    pub(crate) swaps_axes: bool,
    pub(crate) flips: [bool; 2],
}

impl Turn {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self { swaps_axes: bits & 4 != 0, flips: [bits & 1 != 0, bits & 2 != 0] })
    }

    /// The nearest to a display matrix, which takes `(x, y)` to `(ax + cy, bx + dy)`.
    pub(super) fn of_matrix([a, b]: [f64; 2], [c, d]: [f64; 2]) -> Self {
        match a.abs() >= b.abs() {
            true => Self { swaps_axes: false, flips: [a < 0.0, d < 0.0] },
            false => Self { swaps_axes: true, flips: [c < 0.0, b < 0.0] },
        }
    }

    /// The width and height after the turn, or before it.
    pub(crate) fn size<T>(self, [width, height]: [T; 2]) -> [T; 2] {
        if self.swaps_axes { [height, width] } else { [width, height] }
    }

    /// Where a box lay before the turn: its left, top, right and bottom as fractions of the frame.
    pub(crate) fn undo(self, corners: [f64; 4]) -> [f64; 4] {
        let [[left, right], [top, bottom]] = self.size([0, 1].map(|axis| match self.flips[axis] {
            true => [1.0 - corners[axis + 2], 1.0 - corners[axis]],
            false => [corners[axis], corners[axis + 2]],
        }));
        [left, top, right, bottom]
    }

    /// ffmpeg's filters. It would turn frames unasked, but older releases leave out the mirroring.
    pub(super) fn filters(self) -> impl Iterator<Item = &'static str> {
        let [across, down] = self.flips;
        let steps =
            [(self.swaps_axes, "transpose=cclock_flip"), (across, "hflip"), (down, "vflip")];
        steps.into_iter().filter_map(|(is_needed, filter)| is_needed.then_some(filter))
    }
}
