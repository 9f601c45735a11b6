//! What is measured at each pixel.

use reid_core::{Error, Parameter, Result, Value};

use crate::pixels::vector::sized;
use crate::pixels::{Canvas, Planes, color};

/// A number that every pixel has. A region's covariance is taken over a list of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The column, from 0 at the left.
    X,
    /// The row, from 0 at the top.
    Y,
    /// Red, from 0 to 255.
    Red,
    /// Green, from 0 to 255.
    Green,
    /// Blue, from 0 to 255.
    Blue,
    /// L\* of CIE L\*a\*b\*, from 0 to 100.
    Lightness,
    /// a\*, from green to red.
    LabA,
    /// b\*, from blue to yellow.
    LabB,
    /// The size of the change in lightness from one column to the next, by central differences.
    GradientX,
    /// The same from one row to the next.
    GradientY,
}

const SAVED_NAMES: [(Channel, &str); 10] = [
    (Channel::X, "x"),
    (Channel::Y, "y"),
    (Channel::Red, "red"),
    (Channel::Green, "green"),
    (Channel::Blue, "blue"),
    (Channel::Lightness, "lightness"),
    (Channel::LabA, "lab-a"),
    (Channel::LabB, "lab-b"),
    (Channel::GradientX, "gradient-x"),
    (Channel::GradientY, "gradient-y"),
];

impl Parameter for Channel {
    fn to_value(&self) -> Value {
        Value::Text(SAVED_NAMES[*self as usize].1.to_owned())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Text(text) = value else { return None };
        SAVED_NAMES.iter().find(|(_, name)| name == text).map(|&(channel, _)| channel)
    }
}

/// Fails if `choices` is empty or lists something twice.
pub(super) fn check_distinct<T: PartialEq>(name: &str, choices: &[T]) -> Result<()> {
    let repeats = (0..choices.len()).any(|index| choices[..index].contains(&choices[index]));
    if choices.is_empty() || repeats {
        return Err(Error::parameter(name, "must list at least one, and none twice"));
    }
    Ok(())
}

/// Computes channels in reused buffers.
#[derive(Debug, Default)]
pub(super) struct ChannelPlanes {
    lab: Planes,
    planes: Vec<f32>,
}

impl ChannelPlanes {
    /// The plane of each channel, one after the other. The canvas is 2 × 2 or larger.
    pub(super) fn of(&mut self, canvas: &Canvas, channels: &[Channel]) -> &[f32] {
        let (width, area) = (canvas.size().width, canvas.size().area());
        color::lab(canvas, &mut self.lab);
        let [lightness, a, b] = &self.lab;
        let [red, green, blue] = canvas.rgb();
        let planes = sized(&mut self.planes, channels.len() * area);
        for (channel, plane) in channels.iter().zip(planes.chunks_mut(area)) {
            match channel {
                Channel::X => fill(plane, (0..width).map(|x| x as f32).cycle()),
                Channel::Y => {
                    plane.chunks_mut(width).enumerate().for_each(|(y, row)| row.fill(y as f32));
                }
                Channel::Red => fill(plane, red.iter().map(|&level| level.into())),
                Channel::Green => fill(plane, green.iter().map(|&level| level.into())),
                Channel::Blue => fill(plane, blue.iter().map(|&level| level.into())),
                Channel::Lightness => plane.copy_from_slice(lightness),
                Channel::LabA => plane.copy_from_slice(a),
                Channel::LabB => plane.copy_from_slice(b),
                Channel::GradientX => {
                    let rows = lightness.chunks(width).zip(plane.chunks_mut(width));
                    rows.for_each(|(row, out)| slopes(row, 1, out));
                }
                Channel::GradientY => slopes(lightness, width, plane),
            }
        }
        planes
    }
}

fn fill(out: &mut [f32], values: impl Iterator<Item = f32>) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
}

/// The absolute slope between values that lie `step` apart: central, and one-sided at the ends.
fn slopes(values: &[f32], step: usize, out: &mut [f32]) {
    let rises = |from: usize, steps: usize| {
        let pairs = values[from..].iter().zip(&values[from + steps * step..]);
        pairs.map(move |(before, after)| (after - before).abs() / steps as f32)
    };
    let last = values.len() - step;
    fill(&mut out[..step], rises(0, 1));
    fill(&mut out[step..last], rises(0, 2));
    fill(&mut out[last..], rises(last - step, 1));
}
