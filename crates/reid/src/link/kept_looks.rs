//! The model and the codes that linking learned from a folder's recordings, kept beside those.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use reid_core::{Context, Error, Event, Matrix, Result, State};
use reid_data::{KeptRecording, write_atomically};

use super::looks::{Looks, Origin};
use super::material::Material;
use super::warnings::with_warnings;
use crate::model::Model;

const FILE: &str = "looks.safetensors";
const KIND: &str = "kept-looks";

/// Longer footage keeps only its model, since its crops leave no room on disk for more.
const MOST_CODE_BYTES: usize = 128 << 20;

#[derive(Debug, Clone)]
pub(super) struct KeptLooks {
    /// There is none unless all recordings lie in one folder.
    path: Option<PathBuf>,
    /// A hash of the recordings.
    footage: String,
    /// The row of each of the footage's crops.
    crop_rows: Vec<usize>,
}

impl KeptLooks {
    pub(super) fn new(recordings: &[KeptRecording], crop_rows: Vec<usize>) -> Self {
        let mut folders = recordings.iter().map(|own| own.path().and_then(Path::parent));
        let folder =
            folders.next().flatten().filter(|&first| folders.all(|own| own == Some(first)));
        let described = recordings.iter().map(|own| (own.fingerprint(), own.camera(), own.span()));
        let footage = hash(format!("{:?}", Vec::from_iter(described)).as_bytes());
        Self { path: folder.map(|folder| folder.join(FILE)), footage, crop_rows }
    }

    /// What `origin` gave before with these `settings`, or else what `learn` gives, which is then kept.
    pub(super) fn or_learn(
        &self,
        (origin, settings): (&Origin, &str),
        material: &Material,
        cx: &Context,
        learn: impl FnOnce(&Context) -> Result<Looks>,
    ) -> Result<Looks> {
        let (Some(path), Ok(source)) = (&self.path, source_of(origin)) else { return learn(cx) };
        let rows = Vec::from_iter(material.images().into_iter().map(|image| self.crop_rows[image]));
        let has = |state: &State, name, value: &str| {
            state.parameter(name).is_ok_and(|own: String| own == value)
        };
        let kept = self.read().filter(|state| match origin {
            Origin::Resumed(_) => true,
            _ => has(state, "source", &source) && has(state, "settings", settings),
        });
        // Whatever is wrong with the file, learning again gives the right result.
        if let Some(looks) = kept.and_then(|state| recall(&state, &rows, cx).ok()) {
            return Ok(looks);
        }
        let (looks, warnings) = with_warnings(cx, learn)?;
        // Writing would lose what is known of the pipeline that a resumed model came from.
        if matches!(origin, Origin::Resumed(_)) {
            return Ok(looks);
        }
        let Ok(model) = looks.model.to_bytes() else { return Ok(looks) };
        let mut state = State::new(KIND, 1)
            .with_parameter("footage", self.footage.clone())
            .with_parameter("source", source)
            .with_parameter("settings", settings.to_owned())
            .with_parameter("is_by_model", looks.is_by_model)
            .with_parameter("warnings", serde_json::json!(warnings).to_string())
            .with_bytes("model", model);
        if let Origin::Learned(pipeline) = origin {
            state = state.with_child(pipeline.settings());
        }
        let count =
            if size_of_val(looks.codes.as_slice()) <= MOST_CODE_BYTES { rows.len() } else { 0 };
        let codes = looks.codes.view().select(&Vec::from_iter(0..count));
        if let Err(error) = write(path, state, &rows[..count], codes) {
            cx.emit(&Event::Warning(&format!("the next run will have to learn again: {error}")));
        }
        Ok(looks)
    }

    /// Drops the codes of the crops in some rows.
    pub(super) fn erase(&self, is_erased: impl Fn(usize) -> bool) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let Some(state) = self.read() else { return remove(path) };
        let kept = rows_in(&state)?.enumerate().filter(|&(_, row)| !is_erased(row));
        let (places, rows): (Vec<_>, Vec<_>) = kept.unzip();
        let codes = state.tensor("codes")?.view().select(&places);
        write(path, state, &rows, codes)
    }

    pub(super) fn copy_to(&self, folder: &Path) -> Result<()> {
        let copy = path_in(folder);
        let Some(path) = self.path.as_ref().and_then(|path| path.canonicalize().ok()) else {
            return Ok(());
        };
        if copy.canonicalize().is_ok_and(|copy| copy == path) || self.read().is_none() {
            return Ok(());
        }
        let bytes = fs::read(&path).map_err(|cause| Error::io(&path, cause))?;
        write_atomically(&copy, |file| file.write_all(&bytes))
    }

    pub(super) fn move_to(&mut self, folder: &Path) {
        self.path = Some(path_in(folder));
    }

    pub(super) fn remove_from(folder: &Path) -> Result<()> {
        remove(&path_in(folder))
    }

    /// `None` unless the file is sound, and was learned from these recordings.
    fn read(&self) -> Option<State> {
        read(self.path.as_ref()?).filter(|state| self.holds(state))
    }

    /// Whether `state` was learned from these recordings.
    pub(super) fn holds(&self, state: &State) -> bool {
        state.parameter("footage").is_ok_and(|own: String| own == self.footage)
    }
}

/// What `folder` keeps, of whichever recordings. `None` unless the file is sound.
pub(super) fn read_in(folder: &Path) -> Option<State> {
    read(&path_in(folder))
}

fn read(path: &Path) -> Option<State> {
    let state = reid_format::from_bytes(&fs::read(path).ok()?).ok()?;
    state.check(KIND, 1).is_ok().then_some(state)
}

/// A hash of the model or the pipeline.
pub(super) fn source_of(origin: &Origin) -> Result<String> {
    Ok(match origin {
        Origin::Given(model) | Origin::Resumed(model) => hash(&model.to_bytes()?),
        Origin::Learned(pipeline) => hash(pipeline.description()?.as_bytes()),
    })
}

/// Fails unless there is a code for each of `rows`.
fn recall(state: &State, rows: &[usize], cx: &Context) -> Result<Looks> {
    let (codes, place_of) =
        (state.tensor("codes")?, HashMap::<_, _>::from_iter(rows_in(state)?.zip(0..)));
    let places = rows.iter().map(|row| place_of.get(row).copied().filter(|&at| at < codes.nrows()));
    let places: Vec<_> =
        places.collect::<Option<_>>().ok_or_else(|| state.damaged("a code is missing"))?;
    let looks = Looks {
        model: Model::from_bytes(state.bytes("model")?, &crate::registry())?,
        codes: codes.view().select(&places),
        is_by_model: state.parameter("is_by_model")?,
    };
    let warnings: Vec<String> =
        serde_json::from_str(&state.parameter::<String>("warnings")?).unwrap_or_default();
    warnings.iter().for_each(|text| cx.emit(&Event::Warning(text)));
    Ok(looks)
}

fn rows_in(state: &State) -> Result<impl Iterator<Item = usize>> {
    Ok(state.bytes("rows")?.as_chunks().0.iter().map(|&row| u64::from_le_bytes(row) as usize))
}

fn write(path: &Path, state: State, rows: &[usize], codes: Matrix) -> Result<()> {
    let rows = Vec::from_iter(rows.iter().flat_map(|&row| (row as u64).to_le_bytes()));
    let bytes = reid_format::to_bytes(&state.with_bytes("rows", rows).with_tensor("codes", codes))?;
    write_atomically(path, |file| file.write_all(&bytes))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != NotFound => Err(Error::io(path, cause)),
        _ => Ok(()),
    }
}

fn path_in(folder: &Path) -> PathBuf {
    KeptRecording::subfolder(folder).join(FILE)
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}
