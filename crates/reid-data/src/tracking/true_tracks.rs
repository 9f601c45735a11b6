//! The true tracks of a site, to score a result against.

use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use super::formats::{Source, Statement};
use super::row::TrackRow;
use crate::columns::Columns;
use crate::table::{Row, read_table};

/// MOTChallenge's classes, since its 2016 edition. Pedestrians are 1.
const MOT_CLASSES: std::ops::RangeInclusive<u64> = 1..=13;

/// A person on a vehicle, a static person, a distractor and a reflection.
const MOT_DISTRACTORS: [u64; 4] = [2, 7, 8, 12];

/// One recording's true boxes, sorted as MOTChallenge scores them.
#[derive(Debug, Clone)]
pub struct TrueTracks {
    camera: String,
    path: PathBuf,
    people: Vec<TrackRow>,
    distractors: Vec<TrackRow>,
    ignored: Vec<TrackRow>,
}

impl TrueTracks {
    /// Reads a [site file](crate::SiteFile) of true tracks, which needs only `camera` and `tracks`.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let (required, names) = (["camera", "tracks"], Columns::default());
        Ok(read_table(path.as_ref(), &required, &Statement::COLUMNS, &names, Self::read)?.1)
    }

    fn read(row: &Row<'_>) -> Result<Self> {
        let (camera, path) = (row.require("camera")?, row.path("tracks")?);
        let mut statement = Statement::read(row)?;
        let boxes = Source { path: &path, camera, frames: None, statement: &statement }.read()?;
        let classes = Vec::from_iter(boxes.classes.numbers());
        let is_mot = statement.class.is_none()
            && classes.contains(&Some(1))
            && classes.iter().all(|class| class.is_some_and(|own| MOT_CLASSES.contains(&own)));
        if is_mot {
            statement.class = Some("1".to_owned());
        }
        let tracks = boxes.settle(&statement).map_err(|error| error.at(path.display()))?;
        if tracks.frame_size.is_some() {
            let problem = "true boxes must be in pixels, and these are fractions of the frame";
            return Err(Error::input(problem).at(path.display()));
        }
        let [mut people, mut distractors, mut ignored] = Default::default();
        for (row, class) in tracks.rows.into_iter().zip(classes) {
            let list: &mut Vec<_> = match class {
                Some(class) if is_mot && MOT_DISTRACTORS.contains(&class) => &mut distractors,
                _ if row.track().is_none() || row.confidence() == Some(0.0) => &mut ignored,
                _ => &mut people,
            };
            list.push(row);
        }
        Ok(Self { camera: camera.to_owned(), path, people, distractors, ignored })
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The file of the boxes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The boxes that count. Each has a track.
    pub fn people(&self) -> &[TrackRow] {
        &self.people
    }

    /// Reflections, riders and the like, which are neither to be found nor wrong to find.
    pub fn distractors(&self) -> &[TrackRow] {
        &self.distractors
    }

    /// Boxes of other classes, with no track, or with a confidence of 0, the mark for "ignore".
    pub fn ignored(&self) -> &[TrackRow] {
        &self.ignored
    }
}
