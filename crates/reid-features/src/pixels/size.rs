//! The size to which an extractor scales every crop.

use std::ops::Range;

use reid_core::{Error, Result, State};

/// A working size in pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Size {
    /// The size of VIPeR's images, for which most descriptors were designed.
    pub(crate) const STANDARD: Self = Self::new(48, 128);

    /// Bounds the memory that a setting or a saved state can ask for.
    const LONGEST_SIDE: usize = 1024;

    pub(crate) const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub(crate) const fn area(self) -> usize {
        self.width * self.height
    }

    /// Fails if a side is shorter than that of `smallest`, or longer than 1024.
    pub(crate) fn at_least(self, smallest: Self) -> Result<Self> {
        let sides =
            [("width", self.width, smallest.width), ("height", self.height, smallest.height)];
        for (name, side, least) in sides {
            if !(least..=Self::LONGEST_SIDE).contains(&side) {
                let most = Self::LONGEST_SIDE;
                let problem = format!("must be from {least} to {most} pixels, not {side}");
                return Err(Error::parameter(name, problem));
            }
        }
        Ok(self)
    }

    /// The part of the height that `rows` cover, as a [`Block`](reid_core::Block) states it.
    pub(crate) fn extent(self, rows: Range<usize>) -> Range<f32> {
        rows.start as f32 / self.height as f32..rows.end as f32 / self.height as f32
    }

    /// Adds the parameters `width` and `height` to `state`.
    pub(crate) fn save(self, state: State) -> State {
        state.with_parameter("width", self.width).with_parameter("height", self.height)
    }

    /// Reads what [`save`](Self::save) wrote, and checks it as [`at_least`](Self::at_least) does.
    pub(crate) fn load(state: &State, smallest: Self) -> Result<Self> {
        let size = Self::new(state.parameter("width")?, state.parameter("height")?);
        size.at_least(smallest).map_err(|error| state.damaged(error))
    }
}
