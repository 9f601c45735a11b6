//! Rows, and the text that they came from, in few bytes.

use std::io::Read;

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use reid_core::Time;

use crate::limits;
use crate::tracking::row::TrackRow;
use crate::tracking::track_file::Text;

/// The frame, the microseconds since the first frame, the track, the box, the confidence, and whether
/// there is a track.
const ROW_BYTES: usize = 3 * 8 + 5 * 4 + 1;

/// What stands in a text for each row's track.
const TRACK_CELL: char = '\0';

/// Each byte of all rows lies together, as its difference from the row before. Most are then zero.
pub(super) fn encode(rows: &[TrackRow], time_of: impl Fn(u64) -> Time) -> Vec<u8> {
    let (mut planes, mut previous) = (vec![0; ROW_BYTES * rows.len()], [0_u8; ROW_BYTES]);
    for (place, &row) in rows.iter().enumerate() {
        let wholes = [row.frame(), time_of(row.frame()).micros() as u64, row.track().unwrap_or(0)];
        let confidence = row.confidence().map_or(f32::NAN, |own| own as f32);
        let reals = row.bounding_box().bounds().into_iter().chain([confidence]);
        let bytes = wholes.into_iter().flat_map(u64::to_le_bytes);
        let bytes =
            bytes.chain(reals.flat_map(f32::to_le_bytes)).chain([row.track().is_some().into()]);
        for (at, byte) in bytes.enumerate() {
            planes[at * rows.len() + place] = byte.wrapping_sub(previous[at]);
            previous[at] = byte;
        }
    }
    compressed(&planes)
}

pub(super) fn decode(bytes: &[u8], count: usize, start: Time) -> Option<Vec<(Time, TrackRow)>> {
    let size = count.checked_mul(ROW_BYTES)?;
    let planes = expanded(bytes, size as u64).filter(|planes| planes.len() == size)?;
    let mut own = [0_u8; ROW_BYTES];
    let row = |place: usize| {
        let differences = planes[place..].iter().step_by(count);
        own.iter_mut().zip(differences).for_each(|(byte, step)| *byte = byte.wrapping_add(*step));
        let [frame, micros, track] = [0, 1, 2].map(|at| u64::from_le_bytes(own.as_chunks().0[at]));
        let real = |at: usize| f64::from(f32::from_le_bytes(own[24..].as_chunks().0[at]));
        let row = TrackRow::new(frame, (own[44] == 1).then_some(track), [0, 1, 2, 3].map(real));
        let row = if real(4).is_nan() { row } else { row.with_confidence(real(4)) };
        (Time::from_micros(start.micros().saturating_add(micros as i64)), row)
    };
    Some((0..count).map(row).collect())
}

pub(super) fn encode_text(Text { whole, track_cells }: &Text) -> Vec<u8> {
    let (mut text, mut done) = (String::with_capacity(whole.len()), 0);
    for cell in track_cells {
        text += &whole[done..cell.start].replace(TRACK_CELL, " ");
        text.push(TRACK_CELL);
        done = cell.end;
    }
    text += &whole[done..].replace(TRACK_CELL, " ");
    compressed(text.as_bytes())
}

pub(super) fn decode_text(bytes: &[u8], row_count: usize) -> Option<Text> {
    // Text in another encoding may have grown on its way to UTF-8.
    let whole = String::from_utf8(expanded(bytes, 3 * limits::TABLE_BYTES)?).ok()?;
    let track_cells = Vec::from_iter(whole.match_indices(TRACK_CELL).map(|(at, _)| at..at + 1));
    (track_cells.len() == row_count).then_some(Text { whole, track_cells })
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    let mut encoder = ZlibEncoder::new(bytes, Compression::default());
    encoder.read_to_end(&mut compressed).expect("reading from memory does not fail");
    compressed
}

/// `None` if the bytes are damaged, or stand for more than `most`.
fn expanded(bytes: &[u8], most: u64) -> Option<Vec<u8>> {
    let mut expanded = Vec::new();
    let size = ZlibDecoder::new(bytes).take(most.saturating_add(1)).read_to_end(&mut expanded);
    (size.ok()? as u64 <= most).then_some(expanded)
}
