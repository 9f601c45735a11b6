//! A [`State`] as the bytes of a versioned, checksummed safetensors file.
//!
//! `docs/formats.md` specifies the format.

use std::collections::HashMap;
use std::fmt::Display;

use blake3::OUT_LEN as CHECKSUM_BYTES;
use reid_core::{Error, ErrorKind, Matrix, Result, State};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value as Json, json};

use crate::json::{Attachments, read, write};

/// Version 2 added bytes. A model without any is written in version 1, which every release reads.
const FORMAT_VERSION: u64 = 2;

/// The only metadata key: safetensors writes several in an order that varies.
const METADATA_KEY: &str = "reid";

const _: () = assert!(cfg!(target_endian = "little"), "tensors are copied as little-endian bytes");

/// The contents of the file for `state`. Fails on a number that is not finite.
pub fn to_bytes(state: &State) -> Result<Vec<u8>> {
    let mut attached = Attachments::default();
    let tree = write(state, &mut attached)?;
    let format = if attached.bytes.is_empty() { 1 } else { FORMAT_VERSION };
    let header = json!({ "format": format, "model": tree }).to_string();

    let mut bytes = serialize(header, &attached)
        .map_err(|cause| Error::input(format!("the model cannot be saved: {cause}")))?;
    // safetensors orders tensors from the widest type to the narrowest and then by name, so the
    // checksum is last.
    let contents = bytes.len() - CHECKSUM_BYTES;
    let checksum = blake3::hash(&bytes[..contents]);
    bytes[contents..].copy_from_slice(checksum.as_bytes());
    Ok(bytes)
}

fn serialize(
    header: String,
    attached: &Attachments<'_>,
) -> Result<Vec<u8>, safetensors::SafeTensorError> {
    let checksum = TensorView::new(Dtype::U8, vec![CHECKSUM_BYTES], &[0; CHECKSUM_BYTES])?;
    let mut views = vec![("checksum".to_owned(), checksum)];
    for (number, tensor) in attached.tensors.iter().enumerate() {
        let shape = vec![tensor.nrows(), tensor.ncols()];
        let view = TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(tensor.as_slice()))?;
        views.push((number.to_string(), view));
    }
    for (number, bytes) in attached.bytes.iter().enumerate() {
        views.push((bytes_name(number), TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?));
    }
    safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), header)])))
}

/// Reads the contents of a file. Fails if they are damaged, or from a newer release.
pub fn from_bytes(bytes: &[u8]) -> Result<State> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
    let header = header.ok_or_else(|| damaged("it holds another program's tensors"))?;
    let header: Json = serde_json::from_str(header).map_err(damaged)?;
    check_format(&header["format"])?;

    let (contents, checksum) = bytes.split_at(bytes.len().saturating_sub(CHECKSUM_BYTES));
    if blake3::hash(contents).as_bytes() != checksum {
        return Err(damaged("its checksum does not match"));
    }
    let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let tensor = |number: usize| to_matrix(&file.tensor(&number.to_string()).ok()?);
    let mut tensors: Vec<_> = (0..file.len()).map(tensor).collect();
    let bytes = |number: usize| Some(file.tensor(&bytes_name(number)).ok()?.data());
    let mut bytes: Vec<_> = (0..file.len()).map(bytes).collect();
    read(&header["model"], &mut tensors, &mut bytes)
        .ok_or_else(|| damaged("a part or a tensor is malformed"))
}

fn bytes_name(number: usize) -> String {
    format!("bytes-{number}")
}

fn check_format(format: &Json) -> Result<()> {
    match format.as_u64() {
        Some(1..=FORMAT_VERSION) => Ok(()),
        Some(newer) if newer > FORMAT_VERSION => Err(Error::new(
            ErrorKind::NewerVersion,
            format!(
                "the model has format version {newer}, from a newer release; this one reads up to \
                 version {FORMAT_VERSION}, so upgrade it"
            ),
        )),
        _ => Err(damaged("it has no format version")),
    }
}

fn to_matrix(view: &TensorView<'_>) -> Option<Matrix> {
    let (Dtype::F32, &[nrows, ncols]) = (view.dtype(), view.shape()) else { return None };
    let mut matrix = Matrix::zeros(nrows, ncols);
    // The file's bytes may be unaligned, so they are copied as bytes.
    bytemuck::cast_slice_mut(matrix.as_mut_slice()).copy_from_slice(view.data());
    matrix.view().check_finite().ok().map(|()| matrix)
}

fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, format!("not a reid model, or a damaged one: {cause}"))
}
