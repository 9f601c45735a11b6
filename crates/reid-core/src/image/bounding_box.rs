//! A detector's box, and how it becomes whole pixels.

use std::ops::Range;

use crate::{Error, Result};

/// A crop thinner than this shows nothing of a person.
const MIN_SIDE: usize = 2;

/// A rectangle in pixels, as a detector gives it. It may reach outside the frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundingBox {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

impl BoundingBox {
    /// Its left, top, width and height.
    pub fn bounds(self) -> [f32; 4] {
        [self.left, self.top, self.right - self.left, self.bottom - self.top]
    }

    /// A box from its top left corner and its size.
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self::from_corners(left, top, left + width, top + height)
    }

    /// A box from two corners. The right column and the bottom row are not part of it.
    pub fn from_corners(left: f32, top: f32, right: f32, bottom: f32) -> Self {
        Self { left, top, right, bottom }
    }

    /// Its area, but at least a pixel.
    pub fn area(self) -> f32 {
        ((self.right - self.left) * (self.bottom - self.top)).max(1.0)
    }

    /// The area that both boxes cover.
    pub fn shared_area(self, other: Self) -> f32 {
        let width = self.right.min(other.right) - self.left.max(other.left);
        let height = self.bottom.min(other.bottom) - self.top.max(other.top);
        width.max(0.0) * height.max(0.0)
    }

    /// Intersection over union, from 0 to 1.
    pub fn overlap(self, other: Self) -> f32 {
        let shared = self.shared_area(other);
        shared / (self.area() + other.area() - shared)
    }

    /// The columns and rows inside a frame of the given size.
    pub(super) fn clip(self, width: usize, height: usize) -> Result<(Range<usize>, Range<usize>)> {
        let Self { left, top, right, bottom } = self;
        let refuse = |problem: &str| {
            Err(Error::input(format!(
                "the box from ({left}, {top}) to ({right}, {bottom}) {problem}"
            )))
        };
        if ![left, top, right, bottom].iter().all(|edge| edge.is_finite()) {
            return refuse("is not finite");
        }
        if right <= left || bottom <= top {
            return refuse("is empty or inverted");
        }
        let pixel = |edge: f32, size: usize| (edge.round() as usize).min(size);
        let columns = pixel(left, width)..pixel(right, width);
        let rows = pixel(top, height)..pixel(bottom, height);
        if columns.len() < MIN_SIDE || rows.len() < MIN_SIDE {
            return refuse(&format!(
                "covers less than {MIN_SIDE} × {MIN_SIDE} pixels of the {width} × {height} frame"
            ));
        }
        Ok((columns, rows))
    }
}
