//! Weights that are kept in files beside the network's, which ONNX calls external data.

use std::cell::RefCell;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use reid_core::{Error, ErrorKind, Result};
use rten_onnx::onnx::{DataLocation, GraphProto, TensorProto};

use super::{check_size, weights};

pub(super) fn holds(tensor: &TensorProto) -> bool {
    tensor.data_location == Some(DataLocation::EXTERNAL)
}

/// Moves the weights into `graph`, which came from the file `network` of `size` bytes.
pub(super) fn take_in(graph: &mut GraphProto, network: &Path, mut size: u64) -> Result<()> {
    for tensor in weights::all(graph).into_iter().filter(|tensor| holds(tensor)) {
        let path = find(network, entry(tensor, "location").unwrap_or_default())?;
        let io_error = |cause| Error::io(&path, cause);
        let mut file = fs::File::open(&path).map_err(io_error)?;
        let offset = number(tensor, "offset")?.unwrap_or(0);
        let rest = file.metadata().map_err(io_error)?.len().checked_sub(offset);
        let length = number(tensor, "length")?.or(rest).filter(|&length| Some(length) <= rest);
        let length = length.ok_or_else(|| {
            Error::new(ErrorKind::Damaged, format!("the side file {} is truncated", path.display()))
        })?;
        size += length;
        check_size(size)?;

        let mut bytes = vec![0; length as usize];
        file.seek(SeekFrom::Start(offset)).map_err(io_error)?;
        file.read_exact(&mut bytes).map_err(io_error)?;
        (tensor.raw_data, tensor.data_location) = (Some(RefCell::new(bytes)), None);
        tensor.external_data.clear();
    }
    Ok(())
}

/// The side file at `location`. A model that is passed on holds what is read here, so it must lie in
/// the network's folder. If the network is a link, as in a download cache, its target's counts too.
fn find(network: &Path, location: &str) -> Result<PathBuf> {
    let outside =
        || Error::input(format!("the side file `{location}` lies outside the network's folder"));
    let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(location).components().all(descends) {
        return Err(outside());
    }
    let folder = network.with_file_name(".");
    let path = folder.join(location).canonicalize().ok().filter(|path| path.is_file());
    let path = path.ok_or_else(|| {
        let message = format!("the side file `{location}` is missing: keep it beside the network");
        Error::new(ErrorKind::Io, message)
    })?;
    let target_folder = network.canonicalize().map(|target| target.with_file_name(""));
    let mut folders = [folder.canonicalize(), target_folder].into_iter().flatten();
    if folders.any(|folder| path.starts_with(folder)) { Ok(path) } else { Err(outside()) }
}

fn entry<'a>(tensor: &'a TensorProto, key: &str) -> Option<&'a str> {
    tensor.external_data.iter().find(|entry| entry.key.as_deref() == Some(key))?.value.as_deref()
}

fn number(tensor: &TensorProto, key: &str) -> Result<Option<u64>> {
    let parse = |text: &str| {
        let message = format!("`{text}` is no {key} in a side file");
        text.parse().map_err(|_| Error::new(ErrorKind::Damaged, message))
    };
    entry(tensor, key).map(parse).transpose()
}
