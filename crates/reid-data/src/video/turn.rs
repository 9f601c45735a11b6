//! The eight ways to turn and mirror a frame.

/// First the axes are swapped, or not, and then each is flipped, or not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    swaps_axes: bool,
    flips: [bool; 2],
}

impl Turn {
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

    /// ffmpeg's filters. It would turn frames unasked, but older releases leave out the mirroring.
    pub(super) fn filters(self) -> impl Iterator<Item = &'static str> {
        let [across, down] = self.flips;
        let steps =
            [(self.swaps_axes, "transpose=cclock_flip"), (across, "hflip"), (down, "vflip")];
        steps.into_iter().filter_map(|(is_needed, filter)| is_needed.then_some(filter))
    }
}
