//! A file's own timestamps.

use super::probe::{Entry, Stream};

/// In the order in which the frames are shown.
#[derive(Debug, Clone, Default)]
pub(super) struct Stamps {
    /// There are none if the file has none.
    pub(super) seconds: Vec<f64>,
    /// Where decoding can begin. There are none if a timestamp does not tell which frame it is.
    pub(super) key_seconds: Vec<f64>,
}

impl Stamps {
    pub(super) fn of(stream: &Stream, entries: &[Entry]) -> Option<Self> {
        let tick = stream.tick?;
        let has_all = entries.iter().all(|entry| entry.shown_at.is_some());
        let stamp = |entry: &Entry| if has_all { entry.shown_at } else { entry.decoded_at };
        let mut seconds: Vec<f64> = Vec::with_capacity(entries.len());
        // Where recordings were joined, the timestamps start again.
        let goes_on =
            |a: &Entry, b: &Entry| a.decoded_at.zip(b.decoded_at).is_none_or(|(a, b)| a <= b);
        let parts = Vec::from_iter(entries.chunk_by(goes_on));
        for part in &parts {
            let mut own: Vec<f64> = Vec::with_capacity(part.len());
            for entry in *part {
                let step = entry.duration.unwrap_or(0) as f64 * tick;
                let next = own.last().map_or(0.0, |last| last + step);
                own.push(stamp(entry).map_or(next, |ticks| ticks as f64 * tick));
            }
            own.sort_unstable_by(f64::total_cmp);
            let shift = match seconds[..] {
                [.., before, last] => last + (last - before) - own[0],
                _ => 0.0,
            };
            seconds.extend(own.iter().map(|time| time + shift));
        }
        let are_unique = seconds.is_sorted_by(|a, b| a < b);
        for at in 1..seconds.len() {
            seconds[at] = seconds[at].max(seconds[at - 1] + 2e-6);
        }
        let tell_frames = are_unique
            && parts.len() == 1
            && (has_all || !stream.reorders_frames)
            && entries.iter().all(|entry| stamp(entry).is_some());
        let keys = entries.iter().filter(|entry| tell_frames && entry.is_key).filter_map(stamp);
        Some(Self { seconds, key_seconds: keys.map(|ticks| ticks as f64 * tick).collect() })
    }
}
