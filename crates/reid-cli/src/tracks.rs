//! The tracks that `link` reads, and the files that it makes of them.

use std::path::{Path, PathBuf};

use reid::data::{Embeddings, Form, Reader, SiteFile};
use reid::link::Footage;
use reid::{Dataset, Labels, Links};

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

    /// The other files that are read.
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        match self {
            Self::Site(site) => site
                .recordings()
                .iter()
                .flat_map(|own| [own.tracks_path(), own.frames_path()])
                .collect(),
            Self::Crops(dataset) => {
                (0..dataset.len()).filter_map(|image| dataset.path(image)).collect()
            }
            Self::Embeddings(..) => Vec::new(),
        }
    }

    /// The files in `folder` that will hold each row's person.
    pub(crate) fn outputs(&self, folder: &Path) -> Vec<PathBuf> {
        match self {
            Self::Site(site) => {
                site.recordings().iter().map(|own| folder.join(own.file_name())).collect()
            }
            _ => vec![folder.join("people.csv")],
        }
    }

    /// `path` is the file that was opened.
    pub(crate) fn write(
        &self,
        links: &Links,
        path: &Path,
        reader: &Reader,
        folder: &Path,
    ) -> Result {
        let outputs = self.outputs(folder);
        let Self::Site(site) = self else {
            let name = |person: &Option<usize>| {
                person.map(|person| links.name_of(person)).unwrap_or_default()
            };
            return Ok(reader.write_people(
                path,
                &Vec::from_iter(links.people().iter().map(name)),
                &outputs[0],
            )?);
        };
        let mut people = links.people();
        for (recording, output) in site.recordings().iter().zip(outputs) {
            let own;
            (own, people) = people.split_at(recording.rows().len());
            recording.write_rows(output, own)?;
        }
        Ok(())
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
