//! The formats in which trackers write their boxes. Each has a reader that gives [`Boxes`].

mod boxes;
mod cameras;
mod cells;
mod classes;
mod deepstream;
mod fields;
mod frame_files;
mod json;
mod table;
mod ultralytics;

use std::path::Path;

use reid_core::{Error, Result};

use self::boxes::Boxes;
use self::fields::Fields;
use self::frame_files::FrameFiles;
use crate::table::{Row, read_text};

/// The columns of a table without a header.
const MOT: &str = "frame track left top width height confidence class";
const AI_CITY: &str = "camera track frame left top width height";
const KITTI: &str = "frame_index track class - - - left top right bottom - - - - - - - confidence";

#[derive(Debug, Clone)]
enum Format {
    Table(Box<Fields>),
    Ultralytics,
    DeepStream,
}

/// A tracker's output, with what a site file says about it.
pub(super) struct Source<'a> {
    /// A file, a folder, or the files in a folder that start alike, as in `labels/door_*.txt`.
    pub(super) path: &'a Path,
    pub(super) camera: &'a str,
    /// The video or the folder of images, if there is one.
    pub(super) frames: Option<&'a Path>,
    pub(super) statement: &'a Statement,
}

/// The cells of a site file that say how to read a tracker's output.
#[derive(Debug, Clone, Default)]
pub(super) struct Statement {
    format: Option<Format>,
    /// The tracker's number for the first frame.
    pub(super) first_frame: Option<u64>,
    /// The classes that are people, by name or number.
    pub(super) class: Option<String>,
}

impl Statement {
    pub(super) const COLUMNS: [&str; 3] = ["format", "first_frame", "class"];

    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        let format = row.get("format").map_or(Ok(None), Format::named);
        Ok(Self {
            format: format.map_err(|error| error.at(row.place()))?,
            first_frame: super::stated::whole(row, "first_frame", 0)?,
            class: row.get("class").map(str::to_owned),
        })
    }
}

impl Format {
    /// A format's name, or the names of a table's columns. `None` is a format that describes itself.
    fn named(text: &str) -> Result<Option<Self>> {
        let columns = match cells::bare(text).as_str() {
            "supervision" | "csv" | "json" => return Ok(None),
            "ultralytics" | "yolo" => return Ok(Some(Self::Ultralytics)),
            "deepstream" => return Ok(Some(Self::DeepStream)),
            "mot" | "motchallenge" => MOT,
            "aicity" => AI_CITY,
            "kitti" => KITTI,
            _ if text.contains([' ', ',', ';']) => text,
            _ => {
                return Err(Error::input(format!(
                    "`format` is {text:?}; the choices are mot, aicity, kitti, ultralytics, \
                     deepstream, or the names of the columns, as in \"{MOT}\""
                )));
            }
        };
        let fields = Fields::listed(columns).map_err(|error| error.at("`format`"))?;
        Ok(Some(Self::Table(Box::new(fields))))
    }
}

impl Source<'_> {
    /// The file or folder that is read.
    pub(super) fn location(&self) -> &Path {
        frame_files::pattern_in(self.path).map_or(self.path, |(folder, _)| folder)
    }

    pub(super) fn read(&self) -> Result<Boxes> {
        let format = self.statement.format.as_ref();
        if self.location().is_dir() {
            let files = FrameFiles::list(self)?;
            return match format {
                Some(Format::Ultralytics) => ultralytics::read(&files, self.frames),
                None if !deepstream::wrote(&files)? => ultralytics::read(&files, self.frames),
                // DeepStream calls its folders KITTI.
                _ => deepstream::read(&files),
            };
        }
        let text = read_text(self.path)?;
        match format {
            Some(Format::Table(fields)) => table::read(self, text, Some(fields)),
            Some(_) => Err(table::without_frames().at(self.path.display())),
            None if text.trim_start().starts_with(['[', '{']) => json::read(self, &text),
            None => table::read(self, text, None),
        }
    }
}
