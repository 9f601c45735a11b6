//! A stream's URL, which may hold a password and is therefore never shown.

use std::fmt;

use reid_core::{Error, Result};

/// Files of these kinds end, and a server sends them as fast as it can.
const FILES: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "webm", "avi"];

/// A camera, and the URL at which ffmpeg reads it. Neither `Debug` nor any message shows the URL.
///
/// ```
/// use reid_data::Stream;
///
/// let stream = Stream::parse("rtsp://admin:secret@camera.example/door")?;
/// assert_eq!(stream.camera(), "door");
/// assert_eq!(Stream::parse("hall=rtsp://camera.example/1")?.camera(), "hall");
/// assert!(!format!("{stream:?}").contains("secret"));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream {
    camera: String,
    url: String,
}

impl Stream {
    /// Whether `text` is meant as a stream, and not as a file.
    pub fn is_url(text: &str) -> bool {
        text.contains("://")
    }

    /// Reads `URL` or `CAMERA=URL`. A camera without a name is named after the last part of its path,
    /// or else after its host.
    pub fn parse(text: &str) -> Result<Self> {
        let head = text.split_once("://").map_or("", |own| own.0);
        let (name, scheme) = head.rsplit_once('=').map_or((None, head), |own| (Some(own.0), own.1));
        if scheme.is_empty() || !scheme.chars().all(|own| own.is_ascii_alphanumeric()) {
            return Err(Error::input("a stream is a URL such as rtsp://host/path, or CAMERA=URL"));
        }
        let mut stream =
            Self { camera: String::new(), url: text[head.len() - scheme.len()..].to_owned() };
        let (host, file) = stream.public_parts().unwrap_or_default();
        let guesses = [file.split('.').next(), host.split(':').next()];
        let name = name.or(guesses.into_iter().flatten().find(|own| is_plain(own)));
        let Some(name) = name.filter(|own| is_plain(own)) else {
            let problem = "a stream's camera needs a name of letters, digits, `-`, `_` and `.`; write \
                           CAMERA=URL, with %XX for any `/`, `?` or `#` in a password";
            return Err(Error::input(problem));
        };
        stream.camera = name.to_owned();
        Ok(stream)
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    /// Whether it is a file on a server, which is played once.
    pub(super) fn is_file(&self) -> bool {
        !self.is_rtsp() && FILES.contains(&&*self.extension())
    }

    /// What ffmpeg must be told before the URL.
    pub(super) fn options(&self) -> &'static [&'static str] {
        match () {
            // UDP loses packets, which smears the pictures.
            _ if self.is_rtsp() => &["-rtsp_transport", "tcp"],
            _ if self.is_file() || self.extension() == "m3u8" => &["-re"],
            // MJPEG has no timestamps.
            _ if self.url.to_lowercase().starts_with("http") => {
                &["-use_wallclock_as_timestamps", "1"]
            }
            _ => &[],
        }
    }

    /// What ffmpeg has said, without any part of the URL that may be secret.
    pub(super) fn censored(&self, complaint: &str) -> String {
        let rest = self.url.split_once("://").map_or("", |own| own.1);
        let (host, _) = self.public_parts().unwrap_or_default();
        let is_public = |part: &str| part == self.camera || host.split(':').any(|own| own == part);
        let parts = rest.split(['/', ':', '@', '?', '&', '=', '#', '%', ' ']);
        let secrets = Vec::from_iter(parts.filter(|own| !own.is_empty() && !is_public(own)));
        let is_safe = |word: &&str| {
            let reveals =
                |secret: &&str| *word == *secret || secret.len() > 2 && word.contains(secret);
            !word.contains("://") && !secrets.iter().any(reveals)
        };
        // A complaint may start with the part of ffmpeg that makes it, and its address in memory.
        let text =
            complaint.split_once("] ").map_or(complaint, |own| own.1).replace(&self.url, "://");
        Vec::from_iter(text.split_whitespace().filter(is_safe)).join(" ")
    }

    fn is_rtsp(&self) -> bool {
        self.url.to_lowercase().starts_with("rtsp")
    }

    fn extension(&self) -> String {
        let file = self.public_parts().unwrap_or_default().1;
        file.rsplit_once('.').map_or("", |own| own.1).to_lowercase()
    }

    /// The host with its port, and the last part of the path, unless a password may reach into them.
    fn public_parts(&self) -> Option<(&str, &str)> {
        let rest = self.url.split_once("://")?.1;
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let path = rest.split(['?', '#']).next()?;
        let host = authority.rsplit('@').next()?;
        (!rest.contains('@'))
            .then(|| (host, path.rsplit('/').next().filter(|_| !path.contains('=')).unwrap_or("")))
    }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|own| own.is_alphanumeric() || "-_.".contains(own))
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({})", self.camera)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_or_message_holds_a_password() {
        for (url, camera) in [
            ("rtsp://admin:hunter2@cam.example:554/live/door.sdp", Some("door")),
            ("rtsp://admin:hun@hunter2@cam.example", Some("cam.example")),
            ("http://cam.example/video.cgi?user=admin&password=hunter2", Some("video")),
            ("rtsp://cam.example/user=admin/password=/hunter2", Some("cam.example")),
            ("gate=rtsp://admin:x/hunter2@cam.example/1", Some("gate")),
            ("rtsp://admin:x/hunter2@cam.example/1", None),
            ("a b=rtsp://admin:hunter2@cam.example/1", None),
        ] {
            let stream = Stream::parse(url);
            assert!(!format!("{stream:?}").contains("hunter2"), "{stream:?}");
            assert_eq!(stream.as_ref().ok().map(Stream::camera), camera);
            let Ok(stream) = stream else { continue };
            let complaint = format!("[tcp @ 0x1] {}: no port in `hunter2` today", stream.url());
            assert_eq!(stream.censored(&complaint), "no port in today");
        }
    }
}
