//! Writing a film's files, and the truth about them.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;
use reid_core::{Context, Result};
use reid_linalg::Rng;

use super::camera::Camera;
use super::drawing::Painter;
use super::tracker::{Row, Tracker};
use super::{Film, walks};
use crate::codec::encode_png;
use crate::drawing::Studio;
use crate::export::write_new;
use crate::scene::Scene;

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
        self.validate()?;
        let (folder, visits, frames) = (folder.as_ref(), walks::visits(self), self.frame_count());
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
            for frame in 1..=frames {
                let bodies = camera.view(&here, furniture, (frame - 1) as f64 / self.fps);
                for row in tracker.follow(&bodies) {
                    tracks += &mot_line(frame, &row);
                    people.push(row.person);
                }
                batch
                    .push((folder.join(format!("{name}/{frame:06}.png")), painter.paint(&bodies)?));
                if batch.len() == BATCH || frame == frames {
                    let batch = batch.par_drain(..);
                    batch.try_for_each(|(path, image)| write_new(&path, &encode_png(&image)?))?;
                    cx.progress("writing frames", number * frames + frame, rooms.len() * frames)?;
                }
            }
            write_new(&folder.join(format!("{name}.txt")), tracks.as_bytes())?;
            let start = self.clock_offsets.get(&number).unwrap_or(&0.0);
            site += &format!("{name},{name}.txt,{name},{},{start}\n", self.fps);
        }
        write_new(&folder.join("site.csv"), site.as_bytes())?;
        Ok(FilmTruth { people })
    }
}

/// The confidence is always 1, so that it does not give false boxes away.
fn mot_line(frame: usize, Row { track, bounds, .. }: &Row) -> String {
    let ([left, top, ..], [width, height]) = (bounds.0, bounds.size());
    format!("{frame},{track},{left:.2},{top:.2},{width:.2},{height:.2},1,-1,-1,-1\n")
}
