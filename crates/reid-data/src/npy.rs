//! NumPy's `.npy` files, for embeddings that come from or go to other programs.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use reid_core::{Error, ErrorKind, Matrix, Result, Rows};

use crate::files::write_plainly;
use crate::limits;

/// The longest header. That of a matrix has about 120 bytes.
const HEADER_BYTES: u64 = 10_000;

/// Reads a two-dimensional array of `float32` or `float64`, in C or Fortran order and either byte
/// order. Each row is one image.
///
/// Fails, naming the row, if a number is not finite as an `f32`.
///
/// ```
/// use reid_core::Matrix;
///
/// let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("embeddings.npy");
/// let embeddings = Matrix::new(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3)?;
/// reid_data::write_npy(&path, &embeddings)?;
/// assert_eq!(reid_data::read_npy(&path)?, embeddings);
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn read_npy(path: impl AsRef<Path>) -> Result<Matrix> {
    let path = path.as_ref();
    let file = File::open(path).map_err(|cause| Error::from_io(path, cause))?;
    read_matrix(file).map_err(|error| error.at(path.display()))
}

/// Writes rows as a `float32` array in C order. A failure leaves an older file as it was.
pub fn write_npy<'a>(path: impl AsRef<Path>, rows: impl Into<Rows<'a>>) -> Result<()> {
    let rows = rows.into();
    write_plainly(path.as_ref(), |file| {
        let options = npyz::WriteOptions::new().default_dtype();
        let shape = [rows.nrows() as u64, rows.ncols() as u64];
        let mut writer = options.shape(&shape).writer(file).begin_nd()?;
        writer.extend(rows.as_slice().iter().copied())?;
        writer.finish()
    })
}

fn read_matrix(file: File) -> Result<Matrix> {
    let file_bytes = file.metadata().map_err(io_error)?.len();
    let mut reader = BufReader::new(file);
    let header = read_header(&mut reader)?;
    let number_bytes = match header.dtype() {
        DType::Plain(kind)
            if kind.type_char() == TypeChar::Float && matches!(kind.size_field(), 4 | 8) =>
        {
            kind.size_field()
        }
        other => {
            return Err(Error::input(format!(
                "the array holds {}, not float32 or float64; save `array.astype(\"float32\")`",
                other.descr()
            )));
        }
    };
    let &[nrows @ 1..=u64::MAX, ncols @ 1..=u64::MAX] = header.shape() else {
        return Err(Error::input(format!(
            "the array has the shape {:?}; it needs two dimensions, with a row for each image",
            header.shape()
        )));
    };
    limits::check(ncols, "columns", limits::NPY_COLUMNS)?;
    let expected = nrows * ncols * number_bytes;
    let found = file_bytes.saturating_sub(reader.stream_position().map_err(io_error)?);
    if found != expected {
        return Err(damaged(format!(
            "{nrows} × {ncols} numbers take {expected} bytes, and the file holds {found}"
        )));
    }

    let array = NpyFile::with_header(header, reader);
    let matrix = match number_bytes {
        4 => read_numbers(array, |number: f32| number),
        _ => read_numbers(array, |number: f64| number as f32),
    }?;
    matrix.view().check_finite()?;
    Ok(matrix)
}

/// Looks the header over before `npyz` parses it: that allocates whatever length the file claims,
/// recurses into brackets, and multiplies the shape without a check for overflow.
fn read_header(reader: &mut impl Read) -> Result<NpyHeader> {
    let mut read = |count: u64| -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(count).read_to_end(&mut bytes).map_err(io_error)?;
        Ok(bytes)
    };
    let start = read(8)?;
    let length = match start[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', major, _] => read(if major == 1 { 2 } else { 4 })?,
        [b'P', b'K', ..] => {
            return Err(damaged("this is an archive; save one array with `numpy.save`"));
        }
        _ => return Err(damaged("this is not a .npy file; save the array with `numpy.save`")),
    };
    let text_bytes = length.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    limits::check(text_bytes, "bytes of header", HEADER_BYTES)?;
    let text = read(text_bytes)?;

    let unreadable = || damaged("the header of the .npy file is damaged or cut short");
    if text.contains(&b'[') {
        return Err(Error::input("the array has named fields; save a plain array of float32"));
    }
    let parts = str::from_utf8(&text).map_err(|_| unreadable())?.split(['{', '(', ')']);
    let [_, _, shape, _] = parts.collect::<Vec<_>>()[..] else { return Err(unreadable()) };
    let mut count = 1_u64;
    for size in shape.split(',').map(str::trim).filter(|size| !size.is_empty()) {
        count = count.saturating_mul(size.parse::<u64>().map_err(|_| unreadable())?.max(1));
    }
    limits::check(count, "numbers", limits::NPY_NUMBERS)?;

    NpyHeader::from_reader(&[start, length, text].concat()[..])
        .map_err(|cause| unreadable().with_source(cause))
}

fn read_numbers<T: npyz::Deserialize>(
    array: NpyFile<impl Read>,
    narrow: impl Fn(T) -> f32,
) -> Result<Matrix> {
    let (nrows, ncols) = (array.shape()[0] as usize, array.shape()[1] as usize);
    let order = array.order();
    let mut values = Vec::new();
    values.try_reserve_exact(nrows * ncols).map_err(|_| {
        let problem = format!("{nrows} × {ncols} numbers do not fit in memory");
        Error::new(ErrorKind::LimitExceeded, problem)
    })?;
    values.resize(nrows * ncols, 0.0);
    let numbers =
        array.data::<T>().map_err(|cause| damaged(cause.to_string()).with_source(cause))?;
    for (at, number) in numbers.enumerate() {
        let at = if order == Order::Fortran { at % nrows * ncols + at / nrows } else { at };
        values[at] = narrow(number.map_err(io_error)?);
    }
    Matrix::new(values, ncols)
}

fn damaged(problem: impl Into<String>) -> Error {
    Error::new(ErrorKind::Damaged, problem)
}

fn io_error(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Io, cause.to_string()).with_source(cause)
}
