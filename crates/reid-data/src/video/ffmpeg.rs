//! Running the programs `ffmpeg` and `ffprobe`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use reid_core::{Error, ErrorKind, Result};

const MOST_COMPLAINT_BYTES: u64 = 4096;

/// `program`, which is to print only errors.
pub(crate) fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

/// The prefix keeps a name such as `-x.mp4` or `door:1.mp4` from being an option or a protocol.
pub(super) fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// The option that keeps frames from being repeated or dropped. It got a new name in release 5.1.
pub(super) fn sync_option() -> &'static str {
    static IS_OLD: LazyLock<bool> = LazyLock::new(|| {
        let trial = command("ffmpeg").args(["-fps_mode", "passthrough", "-version"]).output();
        trial.is_ok_and(|trial| !trial.status.success())
    });
    if *IS_OLD { "-vsync" } else { "-fps_mode" }
}

/// The error for a program that failed and printed `complaints`.
pub(super) fn unreadable(video: &Path, complaints: &str) -> Error {
    let cause = complaints.lines().next_back().unwrap_or("it holds no pictures");
    Error::new(ErrorKind::Damaged, format!("the video cannot be read: {cause}")).at(video.display())
}

/// A running `ffmpeg` or `ffprobe`, which ends when this is dropped.
#[derive(Debug)]
pub(crate) struct Ffmpeg {
    child: Child,
    /// A file, since a pipe that nobody reads would fill up and stall the program.
    complaints: File,
}

impl Ffmpeg {
    /// `video` is for the message.
    pub(crate) fn start(command: &mut Command, video: &Path) -> Result<Self> {
        let io_error = |cause| Error::io(&std::env::temp_dir(), cause);
        let complaints = tempfile::tempfile().map_err(io_error)?;
        let child = command.stderr(complaints.try_clone().map_err(io_error)?).spawn();
        let child = child.map_err(|cause| {
            let program = command.get_program().display();
            let problem = format!("cannot run `{program}` ({cause}); install ffmpeg for videos");
            Error::io(video, problem).with_source(cause)
        })?;
        Ok(Self { child, complaints })
    }

    pub(crate) fn output(&mut self) -> &mut ChildStdout {
        self.child.stdout.as_mut().expect("stdout is piped")
    }

    #[cfg(feature = "images")]
    pub(super) fn take_output(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("stdout is piped")
    }

    pub(super) fn input(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().expect("stdin is piped")
    }

    /// Closes the program's input and waits for it. Tells whether it succeeded.
    pub(super) fn wait(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.success())
    }

    /// Ends the program, and gives the first errors that it printed.
    pub(crate) fn stop(&mut self) -> String {
        let _ = self.child.kill();
        let _ = self.child.wait();
        let mut bytes = Vec::new();
        let _ = self.complaints.rewind().and_then(|()| {
            io::copy(&mut (&self.complaints).take(MOST_COMPLAINT_BYTES), &mut bytes)
        });
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.stop();
    }
}
