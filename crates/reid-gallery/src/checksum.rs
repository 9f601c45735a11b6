//! The checksum that the databases keep with each item.
//!
//! It is the sum, modulo 2³², of the CRC-32 of the person and that of all else but the crop. So a
//! merge can update it in SQL, and an item that was damaged before still shows it afterwards.

use reid_core::{Context, Error, ErrorKind, Event};

use crate::Item;

/// A check lists no more damaged items than this.
const MAX_LISTED: usize = 100;

/// `code` is little-endian `f32`.
pub(crate) fn of(item: &Item, code: &[u8]) -> i64 {
    let mut hasher = crc32fast::Hasher::new();
    // Names are never empty and hold no NUL, so this tells them apart.
    for name in [Some(item.key()), item.camera(), item.track()] {
        hasher.update(name.unwrap_or_default().as_bytes());
        hasher.update(&[0]);
    }
    if let Some(micros) = item.micros {
        hasher.update(&micros.to_le_bytes());
    }
    hasher.update(code);
    hasher.finalize().wrapping_add(item.person().map_or(0, of_person)).into()
}

/// What to add, modulo 2³², when an item passes from one person to another.
pub(crate) fn of_merge(from: &str, into: &str) -> i64 {
    of_person(into).wrapping_sub(of_person(from)).into()
}

fn of_person(person: &str) -> u32 {
    crc32fast::hash(person.as_bytes())
}

/// What a check has found.
#[derive(Default)]
pub(crate) struct Findings {
    faults: Vec<Error>,
    unlisted: usize,
    without_checksum: usize,
}

impl Findings {
    pub(crate) fn note(&mut self, fault: impl Into<String>) {
        if self.faults.len() < MAX_LISTED {
            self.faults.push(Error::new(ErrorKind::Damaged, fault));
        } else {
            self.unlisted += 1;
        }
    }

    pub(crate) fn examine(
        &mut self,
        item: &Item,
        code: &[u8],
        checksum: Option<i64>,
        crop: Option<&[u8]>,
    ) {
        self.without_checksum += usize::from(checksum.is_none());
        if checksum.is_some_and(|checksum| checksum != of(item, code)) {
            self.note(format!("item {:?} does not match its checksum", item.key()));
        }
        if crop.is_some_and(|crop| crate::bytes::to_crop(crop).is_err()) {
            self.note(format!("the crop of item {:?} is damaged", item.key()));
        }
    }

    pub(crate) fn finish(mut self, cx: &Context) -> Vec<Error> {
        if self.without_checksum > 0 {
            cx.emit(&Event::Warning(&format!(
                "{} items were written without a checksum, so a flipped bit in them can go unseen",
                self.without_checksum
            )));
        }
        if self.unlisted > 0 {
            let more = format!("{} more faults are not listed", self.unlisted);
            self.faults.push(Error::new(ErrorKind::Damaged, more));
        }
        self.faults
    }
}
