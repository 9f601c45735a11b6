//! Writes a kept recording to a file: whole, without crops, or with some erased.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use reid_core::Result;

use super::KeptRecording;
use super::crops::ENTRY_BYTES;
use super::head::{Head, SIGNATURE, Section};
use super::storage::Storage;
use crate::files::write_atomically;

const BLOCK_BYTES: u64 = 1 << 20;

/// What erased bytes become. As the row of a crop, it is one that no recording has.
const ERASED: u8 = 0xFF;

impl KeptRecording {
    /// The same, to be saved without its crops. It can then be counted, but not linked.
    #[must_use]
    pub fn without_crops(mut self) -> Self {
        self.head.has_crops = false;
        self
    }

    /// Takes the crops of some rows out of its file, and gives their number. Other copies of the file
    /// keep them.
    pub fn erase_crops(&self, is_erased: impl Fn(usize) -> bool) -> Result<usize> {
        let crops = Vec::from_iter(self.crops()?.into_iter().filter(|crop| is_erased(crop.row())));
        let index = self.head.range(Section::CropIndex).start;
        let rows = crops.iter().map(|crop| index + u64::from(crop.entry) * ENTRY_BYTES as u64);
        let pixels = crops.iter().map(|crop| crop.bytes.clone());
        let erased = Vec::from_iter(pixels.chain(rows.map(|start| start..start + 4)));
        match &*self.storage {
            Storage::File(path) if !crops.is_empty() => {
                self.write(path, &erased).map(|_| crops.len())
            }
            _ => Ok(0),
        }
    }

    /// `erased` are in ascending order. Crops keep their places, so whoever has it open can go on.
    pub(super) fn write(&self, path: &Path, erased: &[Range<u64>]) -> Result<Self> {
        let mut head: Head = self.head.clone();
        let first = if head.has_crops { Section::Crops } else { Section::JpegTables };
        let (start, end) = (head.range(first).start, head.range(Section::Still).end);
        head.lengths[..first as usize].fill(0);
        write_atomically(path, |file| {
            file.write_all(SIGNATURE)?;
            for start in (start..end).step_by(BLOCK_BYTES as usize) {
                let end = end.min(start + BLOCK_BYTES);
                let mut block = self.storage.read(start..end).map_err(io::Error::other)?;
                let later = &erased[erased.partition_point(|own| own.end <= start)..];
                for own in later.iter().take_while(|own| own.start < end) {
                    let [from, to] =
                        [own.start, own.end].map(|at| (at.clamp(start, end) - start) as usize);
                    block[from..to].fill(ERASED);
                }
                file.write_all(&block)?;
            }
            file.write_all(&head.to_bytes())
        })?;
        let storage = Arc::new(Storage::File(path.to_owned()));
        Ok(Self { storage, head, file_name: self.file_name.clone() })
    }
}
