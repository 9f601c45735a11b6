//! Turns kept recordings into the linker's material.

use reid_core::{Label, Result, Sighting, Span, Time, Tracklet};
use reid_data::{Dataset, KeptCrop, KeptRecording, TrackRow};
use reid_track::Track;
use reid_track::cutting::{Cut, cut, thinned};

use super::material::{Material, Source};
use super::tracking::tracked_box;
use crate::pipeline::Timeline;

/// The codes of about this many crops fit in memory. Longer footage uses fewer of each track.
const MOST_CROPS: usize = 250_000;

/// The place of a row in its recording, and its time.
type TimedRow = (usize, Time);

/// A track before tracks are put in order.
struct Filmed {
    camera: usize,
    name: String,
    /// The boxes, the clear seconds and the source of each tracklet.
    tracklets: Vec<(Vec<Sighting>, f32, Source)>,
}

/// The crops that are used, the material, and the row of each of those crops.
pub(super) fn of(recordings: &[KeptRecording]) -> Result<(Dataset, Material, Vec<usize>)> {
    let mut cameras = Vec::from_iter(recordings.iter().map(|own| own.camera().to_owned()));
    cameras.sort_unstable();
    cameras.dedup();
    let thinning =
        recordings.iter().map(KeptRecording::crop_count).sum::<usize>().div_ceil(MOST_CROPS);
    let (mut crops, mut crop_rows, mut tracks, mut first_row) = (vec![], vec![], vec![], 0);
    for (number, recording) in recordings.iter().enumerate() {
        let rows = recording.rows()?;
        let mut kept = vec![None; rows.len()];
        for crop in recording.crops()? {
            let row = crop.row();
            kept[row] = Some(crop);
        }
        let (rows, cuts) = cuts_of(rows, &kept);
        let name_of = numbered_track(recordings.iter().map(KeptRecording::camera), number);
        for own in cuts.chunk_by(|a, b| a.track() == b.track()) {
            let name = name_of(own[0].track());
            let tracklet = |(cut, shown): (&Cut, &[usize])| {
                let images = (crops.len()..crops.len() + shown.len()).collect();
                for (row, time) in shown.iter().map(|&at| rows[at]) {
                    let (key, label) = key_and_label(recording.camera(), &name, time);
                    crops.extend(kept[row].take().map(|crop| (key, crop, label)));
                    crop_rows.push(first_row + row);
                }
                let sightings = cut.sightings(recording.frame_size()[1]);
                let rows = cut.boxes().iter().map(|&at| first_row + rows[at].0).collect();
                let ends = sightings.first().into_iter().chain(sightings.last());
                let span = Span::of(ends.map(|own| own.time()));
                let is_inside = cut.is_inside(recording.frame_size());
                let seconds = if is_inside { cut.clear_seconds() } else { 0.0 };
                (sightings, seconds, Source { rows, images, span })
            };
            let tracklets = own.iter().zip(thinned(own, thinning)).map(tracklet).collect();
            let camera = cameras.partition_point(|name| name.as_str() < recording.camera());
            tracks.push(Filmed { camera, name, tracklets });
        }
        first_row += recording.row_count();
    }
    Ok((Dataset::from_kept(crops.into_iter()), in_order(cameras, tracks, first_row), crop_rows))
}

/// Names the tracks of the recording at this place among those of `cameras`: by their number, after
/// that of the recording if its camera has several.
pub(super) fn numbered_track<'a>(
    cameras: impl Iterator<Item = &'a str> + Clone,
    recording: usize,
) -> impl Fn(u64) -> String {
    let camera = cameras.clone().nth(recording);
    let count =
        |first: usize| cameras.clone().take(first).filter(|&own| Some(own) == camera).count();
    let prefix =
        if count(usize::MAX) > 1 { format!("{}-", count(recording + 1)) } else { String::new() };
    move |track| format!("{prefix}{track}")
}

pub(super) fn key_and_label(camera: &str, track: &str, time: Time) -> (String, Label) {
    let label = Label::unnamed().with_camera(camera).with_track(track).with_time(time.seconds());
    (format!("{camera}/{track}/{:.3}", time.seconds()), label)
}

/// The rows that have a track, and the tracklets among those.
fn cuts_of(rows: Vec<(Time, TrackRow)>, crops: &[Option<KeptCrop>]) -> (Vec<TimedRow>, Vec<Cut>) {
    let rows = rows.into_iter().enumerate().filter_map(|(place, (time, row))| {
        Some(((place, time), tracked_box(time, row)?.with_crop(crops[place].is_some())))
    });
    let (rows, boxes): (Vec<_>, Vec<_>) = rows.unzip();
    (rows, cut(&boxes))
}

/// The order owes nothing to the rows, or to the tracker's numbers.
fn in_order(cameras: Vec<String>, mut filmed: Vec<Filmed>, row_count: usize) -> Material {
    filmed.sort_by_key(|own| {
        let first = own.tracklets[0].0[0];
        (own.camera, first.time(), first.bounds().bounds().map(f32::to_bits))
    });
    let (mut tracks, mut names, mut tracklets, mut sources) = (vec![], vec![], vec![], vec![]);
    for (track, Filmed { camera, name, tracklets: own }) in filmed.into_iter().enumerate() {
        let span = own.iter().filter_map(|(.., source)| source.span).reduce(Span::with);
        tracks.push(Track { camera, span, person: None });
        names.push((name, None));
        for (place, (sightings, seconds, source)) in own.into_iter().enumerate() {
            let tracklet = Tracklet::new(&cameras[camera], track).with_place(place);
            tracklets.push(tracklet.with_sightings(sightings).with_code(Vec::new(), seconds));
            sources.push(source);
        }
    }
    Material {
        timeline: Timeline { cameras, tracks, frames: Vec::new() },
        names,
        tracklets,
        sources,
        row_count,
        kept: None,
    }
}
