//! Recordings written again, with each person's box and number.

use std::path::Path;

use reid_core::{Context, Result};
use reid_data::{Mark, SiteFile, TrackRow, Video, create_folder};

use super::footage::Footage;
use super::links::Links;

impl Footage {
    /// Writes each recording into `folder` as `CAMERA.mp4`, with the boxes and numbers of the people
    /// that `links` found in this footage. It reads the videos again, and replaces files of those names.
    pub fn write_videos(
        &self,
        links: &Links,
        folder: impl AsRef<Path>,
        cx: &Context,
    ) -> Result<()> {
        create_folder(folder.as_ref())?;
        self.split(links.people()).try_for_each(|(recording, people)| {
            let rows = recording.rows()?.into_iter().map(|(_, row)| row);
            let path = folder.as_ref().join(video_name(recording.file_name()));
            write(&recording.video()?, rows, people, &path, cx)
        })
    }
}

/// The video's name for a recording's `CAMERA.txt`.
pub(super) fn video_name(file_name: &str) -> String {
    format!("{}.mp4", file_name.strip_suffix(".txt").unwrap_or(file_name))
}

/// The same for a site whose rows are aligned.
pub(super) fn write_site(
    site: &SiteFile,
    links: &Links,
    folder: &Path,
    cx: &Context,
) -> Result<()> {
    let mut people = links.people();
    site.recordings().iter().try_for_each(|recording| {
        let own = people.split_off(..recording.rows().len()).unwrap_or_default();
        let path = folder.join(video_name(recording.file_name()));
        write(&recording.video()?, recording.rows().iter().copied(), own, &path, cx)
    })
}

fn write(
    video: &Video,
    rows: impl Iterator<Item = TrackRow>,
    people: &[Option<usize>],
    path: &Path,
    cx: &Context,
) -> Result<()> {
    let marks = rows.zip(people).filter_map(|(row, &person)| {
        Some(Mark::new(row.track().and(person)?, video.time_of(row.frame()), row.bounding_box()))
    });
    video.write_marked(path, &Vec::from_iter(marks), cx)
}
