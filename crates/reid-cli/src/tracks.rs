//! The tracks that `link` reads.

use std::path::Path;

use reid::data::{Embeddings, Form, Reader, SiteFile};
use reid::link::{Footage, Origin};
use reid::{Dataset, Labels};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};

pub(crate) enum Tracks {
    Site(SiteFile),
    Crops(Dataset),
    Embeddings(Embeddings, Labels),
}

impl Tracks {
    /// Says how the file was understood. People that it names are kept if it `keeps_people`.
    pub(crate) fn open(
        (path, embeddings): (&Path, Option<&Path>),
        reader: &Reader,
        keeps_people: bool,
        console: &Console,
    ) -> Result<Self> {
        let settled = |labels: &Labels| {
            if labels.as_slice().iter().all(|label| label.track().is_none()) {
                console.warn("there is no column `track`, so each image is a track of its own");
            }
            if keeps_people && labels.as_slice().iter().any(|label| label.known_person().is_some())
            {
                console.warn("the people that the manifest names are kept as certain; --no-labels ignores them");
            }
            if keeps_people { labels.clone() } else { labels.without_people().0 }
        };
        match (reader.form_of(path)?, embeddings) {
            (Form::Folder, _) => {
                Err(Failure::Usage("TRACKS is a manifest or a site file, not a folder".into()))
            }
            (Form::SiteFile, None) => open_site(path, console).map(Self::Site),
            (Form::SiteFile, Some(_)) => {
                Err(Failure::Usage("--embeddings needs a manifest, not a site file".into()))
            }
            (_, Some(array)) => {
                let embeddings = reader.open_embeddings(path, array)?;
                console.describe(embeddings.reading());
                embeddings.warnings(true).iter().for_each(|warning| console.warn(warning));
                let labels = settled(embeddings.labels());
                Ok(Self::Embeddings(embeddings, labels))
            }
            (_, None) => {
                let dataset = reader.open(path)?;
                console.describe(dataset.reading());
                let labels = settled(dataset.labels());
                Ok(Self::Crops(dataset.with_labels(labels)?))
            }
        }
    }

    /// `path` is the file that was opened, with `reader`.
    pub(crate) fn origin<'a>(&'a self, path: &'a Path, reader: &'a Reader) -> Origin<'a> {
        match self {
            Self::Site(site) => Origin::Site(site),
            _ => Origin::Manifest(path, reader),
        }
    }

    /// The seconds by which the zone of its dates is ahead of UTC.
    pub(crate) fn utc_offset(&self) -> Option<i32> {
        match self {
            Self::Site(site) => site.utc_offset(),
            Self::Crops(dataset) => dataset.reading().utc_offset(),
            Self::Embeddings(own, _) => own.reading().utc_offset(),
        }
    }

    /// The image files that are read.
    pub(crate) fn images(&self) -> Vec<&Path> {
        let Self::Crops(dataset) = self else { return Vec::new() };
        (0..dataset.len()).filter_map(|image| dataset.path(image)).collect()
    }
}

fn open_site(path: &Path, console: &Console) -> Result<SiteFile> {
    let site = SiteFile::open(path)?;
    let boxes = site.recordings().iter().map(|recording| recording.rows().len()).sum::<usize>();
    let recordings = counted(site.recordings().len(), "recording");
    console.note(format_args!(
        "Read as a site file: {recordings}, with {} of a tracker",
        counted(boxes, "row")
    ));
    site.warnings().iter().for_each(|warning| console.warn(warning));
    Ok(site)
}

/// The clear crops of a site file's tracks.
pub(crate) fn crops_of_site(path: &Path, console: &Console) -> Result<Dataset> {
    Ok(Footage::read(&open_site(path, console)?, &console.context())?.crops().clone())
}
