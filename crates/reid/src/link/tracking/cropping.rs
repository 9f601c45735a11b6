//! Cuts the crops of a user's own tracks.

use std::collections::{BTreeMap, HashSet};

use reid_core::{Context, Event, Image, ImageView, Result, Time};
use reid_data::{Recording, RecordingWriter, TrackRow};
use reid_track::cutting::{TrackedBox, cut};
use reid_track::tracking::track_again;

use super::Progress;

/// No descriptor or common network looks at more pixels than this.
const LARGEST_CROP: [usize; 2] = [192, 384];

/// Reads only the frames in which a tracklet shows best.
pub(super) fn crop(
    recording: &mut Recording,
    crops_per_second: usize,
    writer: &mut RecordingWriter<'_>,
    progress: &Progress<'_>,
    cx: &Context,
) -> Result<()> {
    mend_numbers(recording, cx)?;
    let (rows, shown) = (recording.rows(), shown_rows(recording, crops_per_second));
    let mut frames =
        BTreeMap::from_iter(shown.iter().map(|&place| (rows[place].frame(), Vec::new())));
    for (place, row) in rows.iter().enumerate() {
        frames.entry(row.frame()).and_modify(|own| own.push(place));
    }
    for frame in recording.video()?.select(frames.keys().copied(), cx) {
        let frame = frame?;
        let own = &frames[&frame.number()];
        writer.add_frame(
            frame.image(),
            &Vec::from_iter(own.iter().map(|&at| rows[at].bounding_box())),
        );
        for &place in own.iter().filter(|place| shown.contains(place)) {
            if let Ok(crop) = frame.image().crop(rows[place].bounding_box()) {
                writer.add_crop(place, &small_enough(crop)?)?;
            }
        }
        progress.reach(frame.time())?;
    }
    Ok(())
}

/// The places of the rows that show each tracklet best: at most `count` for each.
fn shown_rows(recording: &Recording, count: usize) -> HashSet<usize> {
    let (places, boxes): (Vec<_>, Vec<_>) = (recording.rows().iter().enumerate())
        .filter_map(|(place, &row)| {
            Some((place, tracked_box(recording.time_of(row.frame()), row)?))
        })
        .unzip();
    cut(&boxes)
        .iter()
        .flat_map(|own| own.shown().iter().take(count))
        .map(|&at| places[at])
        .collect()
}

fn mend_numbers(recording: &mut Recording, cx: &Context) -> Result<()> {
    let boxes = recording
        .rows()
        .iter()
        .filter_map(|row| Some((recording.time_of(row.frame()), row.bounding_box(), row.track()?)));
    let Some(numbers) = track_again(&Vec::from_iter(boxes)) else { return Ok(()) };
    let mut numbers = numbers.into_iter();
    let tracks = recording.rows().iter().map(|row| row.track().and_then(|_| numbers.next()?));
    recording.set_tracks(&Vec::from_iter(tracks))?;
    cx.emit(&Event::Warning(&format!(
        "{}: the tracker's numbers do not follow people, as when it is started anew on each frame, so \
         the boxes were tracked again",
        recording.tracks_path().unwrap_or(recording.frames_path()).display()
    )));
    Ok(())
}

/// `None` for a row without a track, which is often a second box on somebody who has one.
pub(crate) fn tracked_box(time: Time, row: TrackRow) -> Option<TrackedBox> {
    let own = TrackedBox::new(row.track()?, time, row.bounding_box());
    Some(row.confidence().map_or(own, |confidence| own.with_confidence(confidence as f32)))
}

pub(crate) fn small_enough(crop: ImageView<'_>) -> Result<Image> {
    let [width, height] = LARGEST_CROP;
    if crop.width() <= width && crop.height() <= height {
        return Ok(crop.to_image());
    }
    reid_data::scale_to_fit(crop, width as u32, height as u32)
}
