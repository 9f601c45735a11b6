//! The saved form of an overlap.

use std::array::from_fn;

use reid_core::{Result, Span, State, Time};

use super::homography::{Homography, Matrix3};
use super::overlap::Overlap;
use super::support::Region;
use super::view::TICK;

const KIND: &str = "floor-overlap";

pub(super) fn save(overlap: &Overlap) -> State {
    let ends = overlap.silences.iter().flat_map(|span| [span.start(), span.end()]);
    State::new(KIND, 1)
        .with_parameter("cameras", overlap.cameras.to_vec())
        .with_parameter("homography", overlap.homography().as_flattened().to_vec())
        .with_parameter("offset", overlap.offset)
        .with_parameter("share", overlap.share)
        .with_parameter("spread", overlap.spread)
        .with_parameter("frames", overlap.frames.to_vec())
        .with_parameter("first_region", overlap.regions[0].0.as_flattened().to_vec())
        .with_parameter("second_region", overlap.regions[1].0.as_flattened().to_vec())
        .with_parameter("silences", ends.map(Time::seconds).collect::<Vec<_>>())
}

pub(super) fn load(state: &State) -> Result<Overlap> {
    state.check(KIND, 1)?;
    let invalid = |name: &str| state.damaged(format!("parameter `{name}` is out of range"));
    let number = |name: &str, least: f64, most: f64| {
        let value = Some(state.parameter::<f64>(name)?);
        value.filter(|value| (least..=most).contains(value)).ok_or_else(|| invalid(name))
    };
    let matrix = |name: &str| -> Result<Matrix3> {
        let values: Vec<f64> = state.parameter(name)?;
        let is_whole = values.len() == 9 && values.iter().all(|value| value.is_finite());
        is_whole.then(|| from_fn(|i| from_fn(|j| values[3 * i + j]))).ok_or_else(|| invalid(name))
    };
    let cameras = <[String; 2]>::try_from(state.parameter::<Vec<String>>("cameras")?).ok();
    let frames = <[f64; 2]>::try_from(state.parameter::<Vec<f64>>("frames")?).ok();
    let frames = frames.filter(|frames| frames.iter().all(|frame| *frame > 0.0 && *frame <= TICK));
    let ends = state.parameter::<Vec<f64>>("silences")?.into_iter();
    let ends: Option<Vec<_>> = ends.map(|seconds| Time::from_seconds(seconds).ok()).collect();
    let ends = ends
        .filter(|ends| ends.len() % 2 == 0 && ends.is_sorted())
        .ok_or_else(|| invalid("silences"))?;
    Ok(Overlap {
        cameras: cameras.filter(|[a, b]| a < b).ok_or_else(|| invalid("cameras"))?,
        homography: Homography::new(matrix("homography")?).ok_or_else(|| invalid("homography"))?,
        offset: number("offset", Time::MIN.seconds(), Time::MAX.seconds())?,
        share: number("share", 0.0, 1.0)?,
        spread: number("spread", f64::EPSILON, f64::MAX)?,
        frames: frames.ok_or_else(|| invalid("frames"))?,
        regions: [Region(matrix("first_region")?), Region(matrix("second_region")?)],
        silences: ends.chunks(2).map(|ends| Span::between(ends[0], ends[1])).collect(),
    })
}
