//! Writing a film's files, and the truth about them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use reid_core::{Context, Error, Image, Result};
use reid_linalg::Rng;

use super::camera::{Camera, HEIGHT, WIDTH};
use super::drawing::Painter;
use super::tracker::{Row, Tracker};
use super::{Film, walks};
use crate::codec::encode_png;
use crate::drawing::Studio;
use crate::export::write_new;
use crate::scene::Scene;
use crate::video::Encoder;

/// The frames that are encoded side by side.
const BATCH: usize = 32;

/// Whom the boxes of a [`Film`] show.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilmTruth {
    people: Vec<Option<usize>>,
}

impl FilmTruth {
    /// The person of each row, over all recordings in order, or `None` for furniture and false
    /// boxes. People count from 0 in order of arrival, and one who was never seen leaves a gap.
    pub fn people(&self) -> &[Option<usize>] {
        &self.people
    }

    /// The number of people who have a row.
    pub fn person_count(&self) -> usize {
        self.people.iter().flatten().collect::<HashSet<_>>().len()
    }
}

impl Film {
    /// Writes `site.csv` and, for each camera, its tracks as `CAMERA.txt` and its frames as
    /// `CAMERA/NNNNNN.png`. Cameras are named as by [`Scene::camera_name`].
    ///
    /// Nothing is overwritten: a file that is already there must hold the same.
    pub fn write(&self, folder: impl AsRef<Path>, cx: &Context) -> Result<FilmTruth> {
        self.write_as(folder.as_ref(), false, cx)
    }

    /// Like [`write`](Self::write), but each camera's frames are `CAMERA.mp4`. It needs `ffmpeg`.
    pub fn write_videos(&self, folder: impl AsRef<Path>, cx: &Context) -> Result<FilmTruth> {
        self.write_as(folder.as_ref(), true, cx)
    }

    fn write_as(&self, folder: &Path, is_video: bool, cx: &Context) -> Result<FilmTruth> {
        self.validate()?;
        let (visits, frames) = (walks::visits(self), self.frame_count());
        let rooms = self.rooms.iter().enumerate().flat_map(|(room, &cameras)| vec![room; cameras]);
        let rooms: Vec<_> = rooms.collect();
        let (mut site, mut people) = ("camera,tracks,frames,fps,start\n".to_owned(), Vec::new());
        for (number, &room) in rooms.iter().enumerate() {
            let name = Scene::camera_name(number);
            let here: Vec<_> =
                visits.iter().enumerate().filter(|(_, it)| it.room == room).collect();
            let furniture = walks::furniture(self.place, room);
            let camera = Camera::new(self.place, number, self.moved.contains(&number));
            let mut painter = Painter::new(Studio::new(self.place, number), &camera)?;
            let rng = Rng::stream(self.seed, u64::MAX / 2 + number as u64);
            let mut tracker = Tracker::new(rng, self.fps, self.has_mistakes);
            let (mut tracks, mut batch) = (String::new(), Vec::new());
            let reel_name = if is_video { format!("{name}.mp4") } else { name.clone() };
            let mut reel = Reel::new(folder.join(&reel_name), is_video.then_some(self.fps))?;
            for frame in 1..=frames {
                let bodies = camera.view(&here, furniture, (frame - 1) as f64 / self.fps);
                for row in tracker.follow(&bodies) {
                    tracks += &mot_line(frame, &row);
                    people.push(row.person);
                }
                batch.push((frame, painter.paint(&bodies)?));
                if batch.len() == BATCH || frame == frames {
                    reel.add(&batch)?;
                    batch.clear();
                    cx.progress("writing frames", number * frames + frame, rooms.len() * frames)?;
                }
            }
            reel.finish()?;
            write_new(&folder.join(format!("{name}.txt")), tracks.as_bytes())?;
            let start = self.clock_offsets.get(&number).unwrap_or(&0.0);
            site += &format!("{name},{name}.txt,{reel_name},{},{start}\n", self.fps);
        }
        write_new(&folder.join("site.csv"), site.as_bytes())?;
        Ok(FilmTruth { people })
    }
}

/// Where one camera's frames go: a folder, or a video.
struct Reel {
    path: PathBuf,
    /// A video is made apart, so that it replaces no other file.
    video: Option<(Encoder, tempfile::TempPath)>,
}

impl Reel {
    fn new(path: PathBuf, video_fps: Option<f64>) -> Result<Self> {
        let Some(fps) = video_fps else { return Ok(Self { path, video: None }) };
        let draft = tempfile::NamedTempFile::new().map_err(|cause| Error::io(&path, cause))?;
        let encoder = Encoder::for_images(draft.path(), [WIDTH, HEIGHT], fps)?;
        Ok(Self { path, video: Some((encoder, draft.into_temp_path())) })
    }

    fn add(&mut self, frames: &[(usize, Image)]) -> Result<()> {
        match &mut self.video {
            Some((encoder, _)) => {
                frames.iter().try_for_each(|(_, image)| encoder.write_image(image))
            }
            None => frames.par_iter().try_for_each(|(frame, image)| {
                write_new(&self.path.join(format!("{frame:06}.png")), &encode_png(image)?)
            }),
        }
    }

    fn finish(self) -> Result<()> {
        let Some((encoder, draft)) = self.video else { return Ok(()) };
        encoder.finish()?;
        write_new(&self.path, &fs::read(&draft).map_err(|cause| Error::io(&draft, cause))?)
    }
}

/// The confidence is always 1, so that it does not give false boxes away.
fn mot_line(frame: usize, Row { track, bounds, .. }: &Row) -> String {
    let ([left, top, ..], [width, height]) = (bounds.0, bounds.size());
    format!("{frame},{track},{left:.2},{top:.2},{width:.2},{height:.2},1,-1,-1,-1\n")
}
