//! NumPy's `.npy` files, for embeddings that come from or go to other programs.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use reid_core::{Error, ErrorKind, Matrix, Result, Rows};

use crate::files::write_atomically;
use crate::limits;

/// The longest header. That of a matrix has about 120 bytes.
const HEADER_BYTES: u64 = 10_000;

/// Reads an array of `float32` or `float64` with a row for each image, in C or Fortran order and
/// either byte order. Further dimensions of size 1, as in `(n, 1, d)`, are ignored. The `arrays`
/// feature adds `float16`, and `.npz` archives of one array.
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
    read_path(path.as_ref(), rows_and_columns)
}

/// Reads the embeddings of one person's frames. Unlike [`read_npy`], it takes a flat array for one row.
pub fn read_npy_query(path: impl AsRef<Path>) -> Result<Matrix> {
    read_path(path.as_ref(), |shape| match *shape {
        [length] => rows_and_columns(&[1, length]),
        _ => rows_and_columns(shape),
    })
}

/// Writes rows as a `float32` array in C order. A failure leaves an older file as it was.
pub fn write_npy<'a>(path: impl AsRef<Path>, rows: impl Into<Rows<'a>>) -> Result<()> {
    let rows = rows.into();
    write_atomically(path.as_ref(), |file| {
        let options = npyz::WriteOptions::new().default_dtype();
        let shape = [rows.nrows() as u64, rows.ncols() as u64];
        let mut writer = options.shape(&shape).writer(file).begin_nd()?;
        writer.extend(rows.as_slice().iter().copied())?;
        writer.finish()
    })
}

/// The rows and columns that a shape stands for.
type Shaper = fn(&[u64]) -> Option<[u64; 2]>;

fn read_path(path: &Path, shaper: Shaper) -> Result<Matrix> {
    let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
    read_file(file, shaper).map_err(|error| error.at(path.display()))
}

fn read_file(file: File, shaper: Shaper) -> Result<Matrix> {
    let file_bytes = file.metadata().map_err(io_error)?.len();
    let mut reader = BufReader::new(file);
    match reader.fill_buf().map_err(io_error)?.starts_with(b"PK") {
        true => read_archive(reader, file_bytes, shaper),
        false => read_matrix(reader.take(file_bytes), shaper),
    }
}

#[cfg(feature = "arrays")]
fn read_archive(file: BufReader<File>, file_bytes: u64, shaper: Shaper) -> Result<Matrix> {
    /// No deflate stream grows by more than this, whatever size the archive claims.
    const MOST_COMPRESSION: u64 = 1032;

    let unreadable = |cause| damaged(format!("the archive is damaged: {cause}")).with_source(cause);
    let mut archive = zip::ZipArchive::new(file).map_err(unreadable)?;
    if archive.len() != 1 {
        let names = crate::reading::a_few(archive.file_names());
        return Err(Error::input(format!(
            "the archive holds {} entries ({names}); save the embeddings alone, with `numpy.save`",
            archive.len()
        )));
    }
    let entry = archive.by_index(0).map_err(unreadable)?;
    let size = entry.size().min(file_bytes.saturating_mul(MOST_COMPRESSION));
    let mut entry = BufReader::new(entry);
    let matrix = read_matrix(entry.by_ref().take(size), shaper)?;
    // The checksum is compared at the end of the entry.
    entry.fill_buf().map_err(|cause| unreadable(cause.into()))?;
    Ok(matrix)
}

#[cfg(not(feature = "arrays"))]
fn read_archive(_: BufReader<File>, _: u64, _: Shaper) -> Result<Matrix> {
    Err(damaged("this is an archive, which needs the `arrays` feature; or use `numpy.save`"))
}

fn read_matrix<R: Read>(mut reader: std::io::Take<R>, shaper: Shaper) -> Result<Matrix> {
    let header = read_header(&mut reader)?;
    let number_bytes = match header.dtype() {
        DType::Plain(kind) if kind.type_char() == TypeChar::Float => kind.size_field(),
        _ => 0,
    };
    let read = match number_bytes {
        #[cfg(feature = "arrays")]
        2 => |array, shape| read_numbers(array, shape, npyz::half::f16::to_f32),
        4 => |array, shape| read_numbers(array, shape, |number: f32| number),
        8 => |array, shape| read_numbers(array, shape, |number: f64| number as f32),
        _ => {
            return Err(Error::input(format!(
                "the array holds {}, not float32 or float64; save `array.astype(\"float32\")`",
                header.dtype().descr()
            )));
        }
    };
    let [nrows, ncols] = shaper(header.shape()).ok_or_else(|| {
        Error::input(format!(
            "the array has the shape {:?}; it needs two dimensions, with a row for each image",
            header.shape()
        ))
    })?;
    limits::check(ncols, "columns", limits::NPY_COLUMNS)?;
    let (expected, found) = (nrows * ncols * number_bytes, reader.limit());
    if found != expected {
        return Err(damaged(format!(
            "{nrows} × {ncols} numbers take {expected} bytes, and the file holds {found}"
        )));
    }
    let matrix = read(NpyFile::with_header(header, reader), [nrows as usize, ncols as usize])?;
    matrix.view().check_finite()?;
    Ok(matrix)
}

/// Networks leave dimensions of size 1 around their output, as in `(n, 1, d)` and `(n, d, 1, 1)`.
fn rows_and_columns(shape: &[u64]) -> Option<[u64; 2]> {
    let (&nrows, rest) = shape.split_first()?;
    let ncols = *rest.iter().max()?;
    (nrows > 0 && ncols > 0 && rest.iter().product::<u64>() == ncols).then_some([nrows, ncols])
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
    [nrows, ncols]: [usize; 2],
    narrow: impl Fn(T) -> f32,
) -> Result<Matrix> {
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
