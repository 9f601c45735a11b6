//! The files that the command and Python make of a result.

use std::path::{self, Path, PathBuf};

use reid_core::{Context, Correction, Error, Result};
use reid_counts::TimeZone;
use reid_data::{
    FileKind, Reader, ResultFolder, SiteFile, check_output, create_folder, read_corrections,
    write_questions,
};

use super::footage::Footage;
use super::links::Links;
use super::marked;
use super::updating::{QUESTIONS, update};
use crate::counts::{self, SiteLog, zones_in};
use crate::saved::{self, CORRECTIONS, GIVEN, Lock, MODEL, PEOPLE, PROPOSAL, VISITS};

/// The corrections for a result `folder`: those of `file`, and then those of its own `corrections.csv`.
pub fn corrections_for(folder: Option<&Path>, file: Option<&Path>) -> Result<Vec<Correction>> {
    let own = folder.and_then(|folder| folder.join(CORRECTIONS).canonicalize().ok());
    let file = file.filter(|file| own.is_none() || file.canonicalize().ok() != own);
    let all = file.into_iter().chain(own.as_deref()).map(read_corrections);
    Ok(all.collect::<Result<Vec<_>>>()?.concat())
}

/// Where the linked rows came from.
#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// Footage, whose recordings the folder keeps too.
    Footage(&'a Footage),
    /// A site file's recordings, as a [`Linker`](crate::Linker) plays them.
    Site(&'a SiteFile),
    /// A manifest, and the reader that understood it.
    Manifest(&'a Path, &'a Reader),
    /// No file.
    Memory,
}

impl<'a> Origin<'a> {
    /// The file name and the video of each recording.
    fn recordings(self) -> Vec<(&'a str, &'a Path)> {
        match self {
            Self::Footage(footage) => footage
                .recordings()
                .iter()
                .map(|own| (own.file_name(), own.frames_path()))
                .collect(),
            Self::Site(site) => {
                site.recordings().iter().map(|own| (own.file_name(), own.frames_path())).collect()
            }
            Self::Manifest(..) | Self::Memory => Vec::new(),
        }
    }

    fn check_videos(self) -> Result<()> {
        let recordings = self.recordings();
        if recordings.is_empty() {
            return Err(Error::input(
                "videos can be written only of recordings, and these are crops",
            ));
        }
        let missing = recordings.into_iter().find(|(_, video)| !video.exists());
        missing
            .map_or(Ok(()), |(_, video)| Err(Error::io(video, "the video to draw on is not there")))
    }
}

/// The folder that takes a result. As a [`ResultFolder`], it loses no input and no file of the
/// user's, and keeps nothing stale of an earlier run.
///
/// ```no_run
/// use reid::link::{Footage, Origin, Output};
/// use reid::{Context, Linking, data::SiteFile};
///
/// let footage = Footage::read(&SiteFile::open("site.csv")?, &Context::new())?;
/// let output = Output::new("people".as_ref(), Origin::Footage(&footage), true);
/// output.check()?;
/// output.write(&Linking::default().link_footage(&footage)?)?;
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug)]
pub struct Output<'a> {
    folder: ResultFolder,
    origin: Origin<'a>,
    takes_model: bool,
    keeps_crops: bool,
    report: Option<&'a Path>,
    time_zone: Option<TimeZone>,
    /// For writing videos, if there are to be any.
    videos: Option<Context>,
}

impl<'a> Output<'a> {
    /// A folder for the rows of `origin`, the visits and the counts, and for the model if it `takes_model`.
    pub fn new(folder: &Path, origin: Origin<'a>, takes_model: bool) -> Self {
        let (mut names, inputs) = match origin {
            Origin::Footage(_) => origin.recordings().into_iter().unzip(),
            Origin::Site(site) => {
                (site.recordings().iter().map(|own| own.file_name()).collect(), site.files())
            }
            Origin::Manifest(path, _) => (vec![PEOPLE], vec![path]),
            Origin::Memory => (Vec::new(), Vec::new()),
        };
        names.extend([VISITS, QUESTIONS, PROPOSAL, GIVEN]);
        names.extend(counts::FILES);
        names.extend(takes_model.then_some(MODEL));
        let folder = names.into_iter().fold(ResultFolder::new(folder), ResultFolder::with_file);
        Self {
            folder: folder.with_inputs(inputs),
            origin,
            takes_model,
            keeps_crops: true,
            report: None,
            time_zone: None,
            videos: None,
        }
    }

    /// Names one more file in the folder, for the closure of [`write_with`](Self::write_with).
    #[must_use]
    pub fn with_file(self, name: impl Into<String>) -> Self {
        Self { folder: self.folder.with_file(name), ..self }
    }

    /// Names files besides the origin's that must stay as they are.
    #[must_use]
    pub fn with_inputs(self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { folder: self.folder.with_inputs(inputs), ..self }
    }

    /// Keeps the boxes of footage in the folder, but no crops and no codes.
    #[must_use]
    pub fn without_crops(self) -> Self {
        Self { keeps_crops: false, ..self }
    }

    /// Adds `CAMERA.mp4` for each recording, with the people's boxes and numbers.
    #[must_use]
    pub fn with_videos(self, cx: &Context) -> Self {
        let names = self.origin.recordings().into_iter().map(|(name, _)| marked::video_name(name));
        Self { videos: Some(cx.clone()), ..names.fold(self, Self::with_file) }
    }

    /// Names the report, if the caller will save one. It is checked too, and its folder is made.
    #[must_use]
    pub fn with_report(self, report: Option<&'a Path>) -> Self {
        Self { report, ..self }
    }

    /// Sets the zone in which the counts show times. With none, that is the system's.
    #[must_use]
    pub fn with_time_zone(self, time_zone: Option<TimeZone>) -> Self {
        Self { time_zone, ..self }
    }

    /// Fails if a file would replace another output, an input, or a file of the user's, and if the
    /// folder's zones cannot be read.
    pub fn check(&self) -> Result<()> {
        self.folder.check()?;
        zones_in(self.folder.path())?;
        self.videos.as_ref().map_or(Ok(()), |_| self.origin.check_videos())?;
        let (inputs, mut taken) = (self.folder.inputs(), Vec::new());
        let whole = |path: &Path| path::absolute(path).unwrap_or_else(|_| path.to_owned());
        for path in self.folder.files().chain(self.report.map(PathBuf::from)) {
            // An input that does not exist yet is a gallery that the run will create.
            let is_gallery = !path.exists()
                && inputs
                    .iter()
                    .any(|own| own.file_name() == path.file_name() && whole(own) == whole(&path));
            if is_gallery || taken.contains(&whole(&path)) {
                return Err(Error::io(&path, "two outputs have this name"));
            }
            taken.push(whole(&path));
        }
        let Some(report) = self.report else { return Ok(()) };
        match report.ancestors().find(|path| path.exists()) {
            Some(path) if path == report => check_output(report, FileKind::Report, inputs),
            Some(path) if !path.is_dir() => Err(Error::io(path, "this is a file, not a folder")),
            _ => Ok(()),
        }
    }

    /// Creates the folder, and writes its files. They also show those of the folder's own corrections
    /// that linking did not have, such as an operator's while it ran.
    pub fn write(&self, links: &Links) -> Result<()> {
        self.write_with(links, |_| Ok(()))
    }

    /// The same, and then `more` writes those that [`with_file`](Self::with_file) named.
    pub fn write_with(&self, links: &Links, more: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.folder.write(|folder| {
            self.report.and_then(Path::parent).map_or(Ok(()), create_folder)?;
            let lock = Lock::tables(folder)?;
            self.write_rows(links, folder)?;
            let footage =
                if let Origin::Footage(footage) = self.origin { Some(footage) } else { None };
            Footage::replace_in(folder, footage, self.keeps_crops)?;
            links.write_visits(folder.join(VISITS))?;
            write_questions(folder.join(QUESTIONS), links.questions())?;
            if self.takes_model {
                links.model().save(folder.join(MODEL))?;
            }
            let time_zone = self.time_zone.iter().cloned();
            time_zone.fold(SiteLog::of_links(links), SiteLog::with_time_zone).update(folder)?;
            links.save_proposal(folder)?;
            if !saved::is_up_to_date(folder)? {
                update(folder, &lock)?;
            }
            drop(lock);
            match (self.origin, &self.videos) {
                (Origin::Footage(footage), Some(cx)) => footage.write_videos(links, folder, cx)?,
                (Origin::Site(site), Some(cx)) => marked::write_site(site, links, folder, cx)?,
                _ => {}
            }
            more(folder)
        })
    }

    fn write_rows(&self, links: &Links, folder: &Path) -> Result<()> {
        let mut people = links.people();
        match self.origin {
            Origin::Footage(footage) => footage.split(people).try_for_each(|(recording, own)| {
                recording.write_rows(folder.join(recording.file_name()), own)
            }),
            Origin::Site(site) => site.recordings().iter().try_for_each(|recording| {
                let own = people.split_off(..recording.rows().len()).unwrap_or_default();
                recording.write_rows(folder.join(recording.file_name()), own)
            }),
            Origin::Manifest(path, reader) => {
                let names =
                    people.iter().map(|own| own.map_or(String::new(), |own| links.name_of(own)));
                reader.write_people(path, &Vec::from_iter(names), folder.join(PEOPLE))
            }
            Origin::Memory => Ok(()),
        }
    }
}
