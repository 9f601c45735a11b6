use proptest::prelude::*;
use reid_core::ErrorKind::{Damaged, InvalidInput, LimitExceeded};
use reid_core::{Matrix, Result};

use super::{Folder, assert_fails, mutations, seeded};
use crate::{read_npy, write_npy};

const BY_ROW: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.5];
const BY_COLUMN: [f64; 6] = [1.0, 4.0, 2.0, 5.0, 3.0, 6.5];

/// A file of format 1.0, put together by hand.
fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data]
        .concat()
}

fn plain(shape: &str) -> Vec<u8> {
    npy("'<f4'", "False", shape, BY_ROW.map(f32::to_le_bytes).as_flattened())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Matrix> {
    read_npy(Folder::new().write("array.npy", bytes))
}

#[test]
fn both_widths_and_all_orders_give_the_same_rows() {
    let expected = Matrix::new(BY_ROW.to_vec(), 3).unwrap();
    let files = [
        plain("(2, 3)"),
        plain("(2, 1, 3)"),
        plain("(2, 3, 1, 1)"),
        npy("'>f4'", "False", "(2, 3)", BY_ROW.map(f32::to_be_bytes).as_flattened()),
        npy("'<f8'", "True", "(2, 3)", BY_COLUMN.map(f64::to_le_bytes).as_flattened()),
    ];
    for file in files {
        assert_eq!(read(file).unwrap(), expected);
    }
}

#[cfg(feature = "arrays")]
#[test]
fn halves_and_archives_of_one_array_give_the_same_rows() {
    use std::io::{Cursor, Write};
    use zip::CompressionMethod::{Deflated, Stored};

    let archive = |names: &[&str], method| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            zip.start_file(*name, options).unwrap();
            zip.write_all(&plain("(2, 3)")).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let halves = [0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4680].map(u16::to_le_bytes);
    let halves = npy("'<f2'", "False", "(2, 3)", halves.as_flattened());
    for file in [halves, archive(&["a.npy"], Stored), archive(&["a.npy"], Deflated)] {
        assert_eq!(read(file).unwrap().as_slice(), BY_ROW);
    }
    assert_fails(read(archive(&["x.npy", "y.npy"], Stored)), InvalidInput, &["x.npy, y.npy"]);

    let mut altered = archive(&["a.npy"], Stored);
    let at = altered.windows(4).position(|bytes| bytes == 6.5_f32.to_le_bytes()).unwrap();
    altered[at] = 1;
    assert_fails(read(altered), Damaged, &["archive"]);
}

#[test]
fn a_written_file_is_aligned_row_major_float32() {
    let folder = Folder::new();
    let matrix = Matrix::new(BY_ROW.to_vec(), 3).unwrap();
    write_npy(folder.path("out.npy"), &matrix).unwrap();
    let bytes = std::fs::read(folder.path("out.npy")).unwrap();
    let header = bytes.strip_suffix(BY_ROW.map(f32::to_le_bytes).as_flattened()).unwrap();
    assert_eq!(header.len() % 16, 0);
    assert_eq!(read(bytes).unwrap(), matrix);
}

#[test]
fn other_arrays_are_refused_with_advice() {
    for descr in ["'<i4'", "'<f16'", "'|O'", "[('x', '<f4')]"] {
        assert_fails(read(npy(descr, "False", "(1, 1)", &[0; 4])), InvalidInput, &["float32"]);
    }
    for shape in ["(6,)", "(1, 2, 3)", "()", "(0, 3)"] {
        assert_fails(read(plain(shape)), InvalidInput, &["array.npy", "two dimensions"]);
    }
    assert_fails(read("PK\x03\x04 and so on"), Damaged, &["archive"]);
    assert_fails(read("1.0,2.0\n3.0,4.0\n"), Damaged, &["not a .npy file"]);
    for number in [f64::NAN, 1e300] {
        let data = [0.0, number].map(f64::to_le_bytes);
        let file = npy("'<f8'", "False", "(2, 1)", data.as_flattened());
        assert_fails(read(file), InvalidInput, &["array.npy", "row 1"]);
    }
}

#[test]
fn every_truncation_is_refused() {
    let file = plain("(2, 3)");
    for length in 0..file.len() {
        assert_fails(read(&file[..length]), Damaged, &["array.npy"]);
    }
}

#[test]
fn oversized_headers_are_refused() {
    for shape in ["(4294967296, 4294967296)", "(1, 2000000)", "(0, 9999999999, 9999999999)"] {
        assert_fails(read(plain(shape)), LimitExceeded, &["array.npy", "limit"]);
    }
    assert_fails(read(b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF"), LimitExceeded, &["header"]);
    assert_fails(read(plain("(1000000, 4000)")), Damaged, &["the file holds 24"]);
    assert_fails(read(plain("(0xFFFFFFFFFFFF, 0xFFFFFFFFFFFF)")), Damaged, &["header"]);
    assert_fails(read(plain(&"(".repeat(9000))), Damaged, &["header"]);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_mutated_file_gives_finite_rows_or_is_named(bytes in mutations(plain("(2, 3)"))) {
        match read(&bytes) {
            Ok(matrix) => {
                prop_assert!(4 * matrix.as_slice().len() < bytes.len());
                prop_assert!(matrix.as_slice().iter().all(|number| number.is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().contains("array.npy")),
        }
    }
}
