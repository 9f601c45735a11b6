//! Where the video of a camera's visits is kept.

use reid_core::{Error, Result, Span};

use crate::item::check_name;
use crate::visit::check_key_part;

/// The video that shows one camera for a span of time. The gallery holds only its path.
///
/// The camera and the start tell one video from another.
#[derive(Debug, Clone, PartialEq)]
pub struct VideoFile {
    pub(crate) camera: String,
    pub(crate) span: Span,
    pub(crate) path: String,
    pub(crate) fps: Option<f64>,
    pub(crate) digest: Option<String>,
}

impl VideoFile {
    /// `span` starts with the video's first frame.
    pub fn new(camera: impl Into<String>, span: Span, path: impl Into<String>) -> Self {
        Self { camera: camera.into(), span, path: path.into(), fps: None, digest: None }
    }

    /// Sets the frame rate that the user stated.
    #[must_use]
    pub fn with_fps(self, fps: Option<f64>) -> Self {
        Self { fps, ..self }
    }

    /// Sets a hash of the contents, which tells whether a file is still this video.
    #[must_use]
    pub fn with_digest(self, digest: Option<String>) -> Self {
        Self { digest, ..self }
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The time that it covers.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The file, or the folder of frames.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The frame rate that the user stated.
    pub fn fps(&self) -> Option<f64> {
        self.fps
    }

    /// The hash of the contents.
    pub fn digest(&self) -> Option<&str> {
        self.digest.as_deref()
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_key_part("camera", &self.camera)?;
        self.digest().map_or(Ok(()), |digest| check_name("digest", digest))?;
        if self.path.contains('\0') {
            return Err(Error::input(format!("the path {:?} holds a NUL character", self.path)));
        }
        Ok(())
    }
}
