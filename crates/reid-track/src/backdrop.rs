//! Takes from each code what its place in the frame has put there.
//!
//! Every crop shows some ground, and is lit and seen from the angle of its spot. So two people on the
//! lawn look alike, and one person on the lawn and on the road does not. What a spot adds is a smooth
//! function of the frame, and is fitted by ridge regression.
//!
//! Only the change within an unbroken run of a track teaches it, as in a fixed-effects model.
//! Otherwise the looks of somebody who always sits at one desk would pass for those of the desk.

use std::collections::BTreeSet;

use reid_core::{Error, Matrix, Result, Sighting, Tracklet};
use reid_linalg::{Mat, multiply, transposed_multiply};

use crate::codes::at_unit_length;
use crate::cutting::{frame_seconds, longest_blink};
use crate::statistics::median;

/// Spots that are this many body heights apart share much of their backdrop. This and the ridge
/// were chosen by looking at the real sites.
const SPACING: f32 = 1.0;

/// Half of a spot's backdrop is believed after about these clear seconds of people passing it.
const RIDGE_SECONDS: f64 = 1.0;

/// Where people are small, the spacing grows until this many anchors cover their ways.
const MOST_ANCHORS: usize = 256;

/// Long footage is fitted in parts of about this many tracklets, which follows the light.
const MOST_AT_ONCE: usize = 4096;

/// Takes from the codes of `tracklets` what their places in the frame add to everybody's. The codes
/// must be points in space. Those without boxes stay as they are.
pub fn remove_backdrops(tracklets: &mut [Tracklet]) -> Result<()> {
    let is_placed = |own: &&mut Tracklet| !own.code().is_empty() && !own.sightings().is_empty();
    let mut placed = Vec::from_iter(tracklets.iter_mut().filter(is_placed));
    if placed.iter().any(|own| own.code().len() != placed[0].code().len()) {
        return Err(Error::input("the tracklets' codes differ in length"));
    }
    placed.sort_by_key(|own| (own.camera_id(), own.span(), own.track()));
    for camera in placed.chunk_by_mut(|a, b| a.camera_id() == b.camera_id()) {
        let size = camera.len().div_ceil(camera.len().div_ceil(MOST_AT_ONCE));
        for part in camera.chunks_mut(size) {
            part.sort_by_key(|own| (own.track(), own.place()));
            let backdrops = backdrops(&Vec::from_iter(part.iter().map(|own| &**own)))?;
            for (own, backdrop) in part.iter_mut().zip(backdrops.iter()) {
                let code = own.code().iter().zip(backdrop).map(|(all, added)| all - added);
                **own = own.clone().with_code(code.collect(), own.clear_seconds());
            }
        }
    }
    Ok(())
}

/// What its spot adds to each of one camera's `tracklets`, which come track after track. Their mean
/// is 0, so that the camera's own is kept.
fn backdrops(tracklets: &[&Tracklet]) -> Result<Matrix> {
    let codes = Vec::from_iter(tracklets.iter().flat_map(|own| own.code()).copied());
    let codes = Matrix::new(codes, tracklets[0].code().len())?;
    let seconds = Vec::from_iter(tracklets.iter().map(|own| own.clear_seconds().max(1e-4)));
    let nearness = centered(&nearness(tracklets), &seconds, [tracklets.len()]);

    let step = frame_seconds(tracklets.iter().map(|own| own.sightings())).unwrap_or(1.0);
    let runs = tracklets.chunk_by(|a, b| {
        let gap = a.span().zip(b.span()).map(|(a, b)| b.start() - a.end());
        a.track() == b.track() && gap.is_some_and(|gap| gap <= longest_blink(step))
    });
    let moves = centered(&nearness, &seconds, runs.map(<[_]>::len));
    let weighted =
        Matrix::from_fn(moves.nrows(), moves.ncols(), |row, at| seconds[row] * moves.row(row)[at]);
    let [scatter, shared] =
        [&moves, &codes].map(|own| transposed_multiply(weighted.view(), own.view()));
    let inverse = Mat::from_rows(scatter.view()).plus_diagonal(RIDGE_SECONDS).inverse_spd()?;
    let of_anchors = multiply(inverse.to_matrix().view(), shared.view());
    Ok(multiply(nearness.view(), of_anchors.view()))
}

/// How near each tracklet is to each anchor. Those are the points of a grid that anybody comes to.
fn nearness(tracklets: &[&Tracklet]) -> Matrix {
    let middle = |own: &&Tracklet| own.sightings()[own.sightings().len() / 2];
    let middles = Vec::from_iter(tracklets.iter().map(middle));
    let height = median(middles.iter().copied().map(Sighting::height).collect()).unwrap_or(1.0);
    let mut spacing = SPACING * height;
    let (spots, anchors) = loop {
        let spots = Vec::from_iter(middles.iter().map(|own| own.center().map(|at| at / spacing)));
        let anchors = BTreeSet::from_iter(spots.iter().map(|own| own.map(|at| at.round() as i32)));
        if anchors.len() <= MOST_ANCHORS {
            break (spots, Vec::from_iter(anchors));
        }
        spacing *= 1.25;
    };
    at_unit_length(Matrix::from_fn(spots.len(), anchors.len(), |spot, anchor| {
        let [x, y] = [0, 1].map(|axis| spots[spot][axis] - anchors[anchor][axis] as f32);
        // Farther ones would be subnormal numbers, which are slow.
        (-(x * x + y * y).min(20.0)).exp()
    }))
}

/// `rows` less the weighted mean of their run. The runs have these `lengths`.
fn centered(rows: &Matrix, weights: &[f32], lengths: impl IntoIterator<Item = usize>) -> Matrix {
    let (mut centered, mut start) = (rows.clone(), 0);
    for length in lengths {
        let run = start..start + length;
        let total: f32 = weights[run.clone()].iter().sum();
        for column in 0..rows.ncols() {
            let sum: f32 = run.clone().map(|row| weights[row] * rows.row(row)[column]).sum();
            run.clone().for_each(|row| centered.row_mut(row)[column] -= sum / total);
        }
        start = run.end;
    }
    centered
}

#[cfg(test)]
mod tests {
    use reid_core::{BoundingBox, Time};
    use reid_linalg::squared_distance;

    use super::*;

    /// One second of `track` at `left`. Its code is the person's number, and 1 on the lawn.
    fn seen(track: usize, second: usize, left: f32, person: f32) -> Tracklet {
        let at = |tenth: u8| {
            let time = Time::default().shifted(second as f64 + f64::from(tenth) / 10.0);
            Sighting::new(time, BoundingBox::new(left, 0.0, 40.0, 100.0))
        };
        let code = vec![person, f32::from(left >= 500.0)];
        let tracklet = Tracklet::new("yard", track).with_place(second);
        tracklet.with_sightings((0..10).map(at).collect()).with_code(code, 1.0)
    }

    #[test]
    fn walkers_show_what_the_lawn_adds_to_those_who_never_leave_it() {
        let walk = |track| (0..20).map(move |at| seen(track, at, 50.0 * at as f32, track as f32));
        let mut all = vec![seen(20, 0, 100.0, 7.0), seen(21, 0, 900.0, 7.0)];
        all.extend((0..12).flat_map(walk));
        let people = Vec::from_iter(all.iter().map(|own| own.code()[0]));
        remove_backdrops(&mut all).unwrap();
        assert!(squared_distance(all[0].code(), all[1].code()) < 0.02, "{:?}", &all[..2]);
        assert!(all.iter().zip(people).all(|(own, person)| (own.code()[0] - person).abs() < 1e-3));
    }

    #[test]
    fn codes_of_two_lengths_are_refused() {
        let mut all = [seen(0, 0, 0.0, 1.0), seen(1, 0, 0.0, 1.0).with_code(vec![1.0; 4], 1.0)];
        assert!(remove_backdrops(&mut all).is_err());
    }

    #[test]
    fn people_who_keep_to_their_own_desks_keep_their_looks() {
        let sit = |track: usize| {
            let desk = (track % 3) as f32;
            (0..5).map(move |at| seen(track, 10 * track + at, 400.0 * desk + 9.0 * at as f32, desk))
        };
        let before = Vec::from_iter((0..60).flat_map(sit));
        let mut after = before.clone();
        remove_backdrops(&mut after).unwrap();
        assert!(
            before.iter().zip(&after).all(|(a, b)| squared_distance(a.code(), b.code()) < 1e-6)
        );
    }
}
