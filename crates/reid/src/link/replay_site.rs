//! Plays a site file's recordings through a [`Linker`].

use std::collections::{BTreeMap, HashMap};

use reid_core::{Context, Label, Result, Time};
use reid_data::{Dataset, Frame, SiteFile, Spool, Spooled};
use reid_track::live::Detection;

use super::footage::{key_and_label, small_enough, track_name};
use super::links::Links;
use super::online::Linker;
use super::replay::Replay;
use crate::pipeline::Input;

/// The seconds between two pictures that are kept of a track.
const PICTURE_PAUSE: f64 = 4.0;

struct Player<'a> {
    site: &'a SiteFile,
    /// The place of each recording's first row among all.
    first_rows: Vec<usize>,
    replay: Replay,
    /// The linker's number for each track of each recording.
    numbers: HashMap<(usize, u64), u64>,
    spool: Spool,
    pictures: Vec<(String, Spooled, Label)>,
}

impl Linker {
    /// Plays all recordings of a site side by side. The rows of the result are theirs, in order.
    pub fn replay_site(&mut self, site: &SiteFile, cx: &Context) -> Result<Links> {
        self.replaying(|linker| linker.play_site(site, cx))
    }

    fn play_site(&mut self, site: &SiteFile, cx: &Context) -> Result<Links> {
        let recordings = site.recordings();
        let mut first_rows = vec![0];
        recordings
            .iter()
            .for_each(|own| first_rows.push(first_rows[first_rows.len() - 1] + own.rows().len()));
        let (replay, spool) = (Replay::default(), Spool::new()?);
        let row_count = first_rows[recordings.len()];
        let mut player =
            Player { site, first_rows, replay, numbers: HashMap::new(), spool, pictures: vec![] };

        // Each recording waits with its next frame. Until its turn first comes, its video stays shut.
        let turn = |at: usize, frame: u64| (recordings[at].time_of(frame), at);
        let first_turn =
            |at: usize| Some(turn(at, recordings[at].rows().iter().map(|row| row.frame()).min()?));
        let mut waiting = BTreeMap::from_iter(
            (0..recordings.len()).filter_map(first_turn).map(|turn| (turn, None)),
        );
        while let Some(((time, at), playing)) = waiting.pop_first() {
            let mut frames = match playing {
                None => recordings[at].frames(cx)?,
                Some((frames, frame)) => player.play(self, at, time, &frame).map(|()| frames)?,
            };
            if let Some(frame) = frames.next().transpose()? {
                waiting.insert(turn(at, frame.number()), Some((frames, frame)));
            }
        }
        let pictures = Dataset::from_spool(player.pictures.into_iter());
        player.replay.finish(self, Input::Images(&pictures), row_count)
    }
}

impl Player<'_> {
    fn play(&mut self, linker: &mut Linker, at: usize, time: Time, frame: &Frame) -> Result<()> {
        let recording = &self.site.recordings()[at];
        let rows = recording.rows();
        let mut tracked =
            Vec::from_iter(frame.rows().iter().filter_map(|&row| Some((rows[row].track()?, row))));
        tracked.sort_unstable();
        let numbered = Vec::from_iter(
            tracked.into_iter().map(|(track, row)| (self.number(linker, at, track), row)),
        );
        let once_each = numbered.chunk_by(|a, b| a.0 == b.0).map(|own| own[0]);
        let detections = once_each.map(|(number, row)| {
            let confidence = rows[row].confidence().unwrap_or(1.0);
            Detection::new(number, rows[row].bounding_box()).with_confidence(confidence as f32)
        });
        linker.update(
            recording.camera(),
            time.seconds(),
            frame.image(),
            &Vec::from_iter(detections),
        )?;
        self.replay.hear(linker);

        for (number, row) in numbered {
            let own = self.replay.track(recording.camera(), number);
            own.rows.push((time, self.first_rows[at] + row));
            let is_due = own.images.last().is_none_or(|last| time - last.0 >= PICTURE_PAUSE);
            if let (true, Ok(crop)) = (is_due, frame.image().crop(rows[row].bounding_box())) {
                let (key, label) = key_and_label(self.site, at, rows[row]);
                own.images.push((time, self.pictures.len()));
                self.pictures.push((key, self.spool.keep(&small_enough(crop)?)?, label));
            }
        }
        Ok(())
    }

    fn number(&mut self, linker: &mut Linker, recording: usize, track: u64) -> u64 {
        let number = || linker.keeper.tracks.number(&track_name(self.site, recording, track));
        *self.numbers.entry((recording, track)).or_insert_with(number)
    }
}
