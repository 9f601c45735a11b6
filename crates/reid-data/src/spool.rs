//! Keeps crops that were cut from a video out of memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use reid_core::{Error, Image, Result};

use crate::files::create_folder;

/// A temporary file of pixels. It has no name, so nothing of it outlasts the program.
#[derive(Debug, Clone)]
pub struct Spool(Arc<(Mutex<File>, PathBuf)>);

/// One image in a [`Spool`].
#[derive(Debug, Clone)]
pub struct Spooled {
    spool: Spool,
    offset: u64,
    size: [usize; 2],
}

impl Spool {
    /// An empty one, in the system's folder for temporary files.
    pub fn new() -> Result<Self> {
        Self::in_folder(std::env::temp_dir())
    }

    /// An empty one on the disk of `folder`, which is made if need be.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        create_folder(folder)?;
        let file = tempfile::tempfile_in(folder).map_err(|cause| failure(folder, cause))?;
        Ok(Self(Arc::new((Mutex::new(file), folder.to_owned()))))
    }

    /// Adds `image`.
    pub fn keep(&self, image: &Image) -> Result<Spooled> {
        let offset = self.append(image.rgb())?;
        Ok(Spooled { spool: self.clone(), offset, size: [image.width(), image.height()] })
    }

    /// Gives the offset at which the bytes start.
    pub(crate) fn append(&self, bytes: &[u8]) -> Result<u64> {
        self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| offset)
        })
    }

    pub(crate) fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        self.with_file(|file| read_range(file, range))
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let (file, folder) = &*self.0;
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut file).map_err(|cause| failure(folder, cause))
    }
}

impl Spooled {
    pub(crate) fn load(&self) -> Result<Image> {
        let [width, height] = self.size;
        let rgb = self.spool.read(self.offset..self.offset + (3 * width * height) as u64)?;
        Image::new(rgb, width, height)
    }
}

pub(crate) fn read_range(file: &mut File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn failure(folder: &Path, cause: io::Error) -> Error {
    Error::io(folder, cause).at("keeping crops")
}
