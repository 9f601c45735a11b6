//! Finding the images that cannot be read, and those that occur twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rayon::prelude::*;
use reid_core::{Context, Error, Image, Result};

use crate::dataset::{BATCH, Dataset};

/// What [`Dataset::audit`] found.
#[derive(Debug, Clone, Default)]
pub struct Audit {
    readable: Vec<usize>,
    unreadable: Vec<(usize, Error)>,
    duplicates: Vec<(usize, usize)>,
}

impl Audit {
    /// The images that can be read. Hand them to [`Dataset::select`] to skip the others.
    pub fn readable(&self) -> &[usize] {
        &self.readable
    }

    /// The images that cannot be read, each with an error that names the file and the cause.
    pub fn unreadable(&self) -> &[(usize, Error)] {
        &self.unreadable
    }

    /// Pairs of images with the same pixels, in any file format: the first one, and a repeat.
    ///
    /// A repeat makes an evaluation look better than it is, as a query finds its own copy.
    pub fn duplicates(&self) -> &[(usize, usize)] {
        &self.duplicates
    }
}

impl Dataset {
    /// Reads every image once, to find the bad ones and the repeated ones. It fails only if it is
    /// cancelled.
    ///
    /// ```no_run
    /// # let dataset = reid_data::Dataset::open("people/")?;
    /// let audit = dataset.audit(&reid_core::Context::new())?;
    /// for (_, error) in audit.unreadable() {
    ///     eprintln!("skipping {error}");
    /// }
    /// let dataset = dataset.select(audit.readable());
    /// # Ok::<(), reid_core::Error>(())
    /// ```
    pub fn audit(&self, cx: &Context) -> Result<Audit> {
        let mut audit = Audit::default();
        let mut first_seen = HashMap::new();
        for start in (0..self.len()).step_by(BATCH) {
            let batch = start..self.len().min(start + BATCH);
            let hash = |index| self.image(index).map(|image| hash_pixels(&image));
            let hashes: Vec<_> = batch.clone().into_par_iter().map(hash).collect();
            for (index, hash) in batch.clone().zip(hashes) {
                match hash.map(|hash| first_seen.entry(hash)) {
                    Ok(Entry::Occupied(first)) => audit.duplicates.push((*first.get(), index)),
                    Ok(Entry::Vacant(slot)) => _ = slot.insert(index),
                    Err(error) => {
                        audit.unreadable.push((index, error));
                        continue;
                    }
                }
                audit.readable.push(index);
            }
            cx.progress("checking images", batch.end, self.len())?;
        }
        Ok(audit)
    }
}

fn hash_pixels(image: &Image) -> blake3::Hash {
    blake3::Hasher::new().update(&image.width().to_le_bytes()).update(image.rgb()).finalize()
}
