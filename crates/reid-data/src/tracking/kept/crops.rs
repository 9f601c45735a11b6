//! The crops of a kept recording: JPEG files that share one copy of their tables.

use std::ops::Range;
use std::sync::Arc;

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use reid_core::{Error, Image, Result};

use super::KeptRecording;
use super::head::Section;
use super::storage::Storage;
use crate::codec::decode_image;

/// A camera's own compression has usually lost more than this does.
const QUALITY: u8 = 85;

const START_OF_IMAGE: [u8; 2] = [0xFF, 0xD8];

/// The bytes of an entry of the index: the crop's row, and its length.
pub(super) const ENTRY_BYTES: usize = 8;

/// One crop of a [`KeptRecording`]. Its pixels are read when they are asked for.
#[derive(Debug, Clone)]
pub struct KeptCrop {
    shared: Arc<(Arc<Storage>, Vec<u8>)>,
    pub(super) bytes: Range<u64>,
    /// Its place in the index.
    pub(super) entry: u32,
    row: u32,
}

impl KeptCrop {
    /// The place of its box among the recording's rows.
    pub fn row(&self) -> usize {
        self.row as usize
    }

    /// Reads the pixels.
    pub fn load(&self) -> Result<Image> {
        let (storage, tables) = &*self.shared;
        let jpeg = [&START_OF_IMAGE[..], tables, &storage.read(self.bytes.clone())?].concat();
        decode_image(&jpeg).map_err(|cause| storage.damaged(cause))
    }
}

impl KeptRecording {
    /// False if it was saved [without them](Self::without_crops).
    pub fn has_crops(&self) -> bool {
        self.head.has_crops
    }

    /// The number of crops that were cut, with any that were erased since.
    pub fn crop_count(&self) -> usize {
        self.head.lengths[Section::CropIndex as usize] as usize / ENTRY_BYTES
    }

    /// The crops that have not been erased.
    pub fn crops(&self) -> Result<Vec<KeptCrop>> {
        let shared = Arc::new((self.storage.clone(), self.read(Section::JpegTables)?));
        let (index, Range { mut start, end }) =
            (self.read(Section::CropIndex)?, self.head.range(Section::Crops));
        let mut crops = Vec::new();
        for (entry, own) in (0..).zip(index.as_chunks().0.as_chunks::<2>().0) {
            let [row, length] = own.map(u32::from_le_bytes);
            let bytes = start..start + u64::from(length);
            start = bytes.end;
            if (row as usize) < self.row_count() {
                crops.push(KeptCrop { shared: shared.clone(), bytes, entry, row });
            }
        }
        (start == end)
            .then_some(crops)
            .ok_or_else(|| self.storage.damaged("its crops do not add up"))
    }
}

pub(super) fn encode(image: &Image) -> Result<Vec<u8>> {
    let (mut jpeg, [width, height]) = (Vec::new(), [image.width() as u32, image.height() as u32]);
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
        .encode(image.rgb(), width, height, ExtendedColorType::Rgb8)
        .map_err(|cause| Error::input("cannot encode the image").with_source(cause))?;
    Ok(jpeg)
}

/// The tables of one of [our](encode) files, which are the same for all and a quarter of a small
/// one, and the rest after its start.
pub(super) fn abbreviated(jpeg: &[u8]) -> [Vec<u8>; 2] {
    const QUANTIZATION: u8 = 0xDB;
    const HUFFMAN: u8 = 0xC4;
    const START_OF_SCAN: u8 = 0xDA;
    let (mut tables, mut own, mut rest) = (Vec::new(), Vec::new(), &jpeg[START_OF_IMAGE.len()..]);
    while let [0xFF, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let segment;
        (segment, rest) = rest.split_at(2 + usize::from(u16::from_be_bytes([high, low])));
        if matches!(marker, QUANTIZATION | HUFFMAN) { &mut tables } else { &mut own }
            .extend(segment);
    }
    own.extend(rest);
    [tables, own]
}
