//! Keeps crops that were cut from a video out of memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use reid_core::{Error, Image, Result};

/// A temporary file of pixels. It has no name, so nothing of it outlasts the program.
#[derive(Debug, Clone)]
pub struct Spool(Arc<Mutex<File>>);

/// One image in a [`Spool`].
#[derive(Debug, Clone)]
pub struct Spooled {
    spool: Spool,
    offset: u64,
    size: [usize; 2],
}

impl Spool {
    /// An empty one.
    pub fn new() -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(tempfile::tempfile().map_err(failure)?))))
    }

    /// Adds `image`.
    pub fn keep(&self, image: &Image) -> Result<Spooled> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0)).map_err(failure)?;
        file.write_all(image.rgb()).map_err(failure)?;
        Ok(Spooled { spool: self.clone(), offset, size: [image.width(), image.height()] })
    }
}

impl Spooled {
    pub(crate) fn load(&self) -> Result<Image> {
        let ([width, height], mut file) =
            (self.size, self.spool.0.lock().unwrap_or_else(PoisonError::into_inner));
        let mut rgb = vec![0; 3 * width * height];
        file.seek(SeekFrom::Start(self.offset))
            .and_then(|_| file.read_exact(&mut rgb))
            .map_err(failure)?;
        Image::new(rgb, width, height)
    }
}

fn failure(cause: std::io::Error) -> Error {
    Error::io(&std::env::temp_dir(), cause).at("keeping crops")
}
