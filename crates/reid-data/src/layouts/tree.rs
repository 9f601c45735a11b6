//! A user's own tree: `PERSON/*.jpg`, `PERSON/CAMERA/*.jpg` or `PERSON/CAMERA/TRACK/*.jpg`.

use reid_core::{Error, Label, Result};

use super::Entry;
use super::benchmarks::CAMERAS;
use crate::image_file::Labeled;

const ADVICE: &str = "arrange the images as PERSON/*.jpg or PERSON/CAMERA/*.jpg, or list them in a \
                      CSV manifest with the columns `path` and `person`";

pub(super) fn read(entries: &[Entry]) -> Result<Vec<Labeled>> {
    let is_camera =
        |entry: &Entry| entry.folders.first().is_some_and(|name| CAMERAS.contains(&&**name));
    if entries.iter().all(is_camera) {
        return Err(Error::input(format!("the folders are cameras, not people; {ADVICE}")));
    }
    let files = entries.iter().map(|entry| {
        let label = match &entry.folders[..] {
            [person] => Label::new(person),
            [person, camera] => Label::new(person).with_camera(camera),
            [person, camera, track] => Label::new(person).with_camera(camera).with_track(track),
            folders => {
                let place = if folders.is_empty() { "in no person's folder" } else { "too deep" };
                return Err(Error::input(format!("{} is {place}; {ADVICE}", entry.path.display())));
            }
        };
        Ok(entry.labeled(label))
    });
    files.collect()
}
