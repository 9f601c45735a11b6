//! The tracks that `link` reads.

use std::path::{Path, PathBuf};

use reid::data::{Embeddings, Form, KeptRecording, Reader, SiteFile, Video};
use reid::link::{Footage, Origin};
use reid::{Dataset, Labels};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};

pub(crate) enum Tracks {
    /// Its videos have not been touched.
    Site(SiteFile),
    Footage(Footage),
    Crops(Dataset),
    Embeddings(Embeddings, Labels),
}

impl Tracks {
    /// Says how the files were understood. People that a manifest names are kept if it `keeps_people`.
    pub(crate) fn open(
        (paths, embeddings): (&[PathBuf], Option<&Path>),
        reader: &Reader,
        keeps_people: bool,
        console: &Console,
    ) -> Result<Self> {
        if let (Some(tracks), None) = (Self::open_several(paths, console)?, embeddings) {
            return Ok(tracks);
        }
        let path = &*paths[0];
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
            (Form::Folder, _) => Err(Failure::Usage(format!(
                "{}: TRACKS is a manifest or a site file, not a folder, unless `reid track` wrote that",
                path.display()
            ))),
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

    /// Videos, or tracked folders. `None` for one file of another kind.
    fn open_several(paths: &[PathBuf], console: &Console) -> Result<Option<Self>> {
        let is_tracked =
            |path: &Path| !KeptRecording::in_folder(path).is_ok_and(|own| own.is_empty());
        if paths.iter().all(|path| Video::is_video(path) && !path.is_dir()) {
            return Ok(Some(Self::Site(SiteFile::list_videos(paths)?)));
        }
        if paths.iter().all(|path| path.is_dir()) && paths.iter().any(|path| is_tracked(path)) {
            let footage = Footage::open_all(paths)?;
            console.note(format_args!(
                "Read {}, already tracked",
                counted(footage.recordings().len(), "recording")
            ));
            footage
                .recordings()
                .iter()
                .flat_map(KeptRecording::warnings)
                .for_each(|own| console.warn(own));
            return Ok(Some(Self::Footage(footage)));
        }
        match paths.iter().find(|path| !Video::is_video(path) && !is_tracked(path)).or(paths.last())
        {
            Some(odd) if paths.len() > 1 => Err(Failure::Usage(format!(
                "{}: several inputs must all be videos, or all be folders from `reid track`",
                odd.display()
            ))),
            _ => Ok(None),
        }
    }

    /// `path` is the file that was opened, with `reader`.
    pub(crate) fn origin<'a>(&'a self, path: &'a Path, reader: &'a Reader) -> Origin<'a> {
        match self {
            Self::Site(site) => Origin::Site(site),
            Self::Footage(footage) => Origin::Footage(footage),
            _ => Origin::Manifest(path, reader),
        }
    }

    /// The seconds by which the zone of its dates is ahead of UTC.
    pub(crate) fn utc_offset(&self) -> Option<i32> {
        match self {
            Self::Site(site) => site.utc_offset(),
            Self::Footage(footage) => footage.utc_offset(),
            Self::Crops(dataset) => dataset.reading().utc_offset(),
            Self::Embeddings(own, _) => own.reading().utc_offset(),
        }
    }

    /// The files that a site file or a manifest refers to.
    pub(crate) fn files(&self) -> Vec<&Path> {
        match self {
            Self::Site(site) => site.files(),
            Self::Crops(dataset) => {
                (0..dataset.len()).filter_map(|image| dataset.path(image)).collect()
            }
            Self::Footage(_) | Self::Embeddings(..) => Vec::new(),
        }
    }
}

fn open_site(path: &Path, console: &Console) -> Result<SiteFile> {
    let site = SiteFile::list(path)?;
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
