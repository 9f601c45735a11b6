//! Running the present test again in a process of its own.

use std::process::{Command, Stdio};
use std::{env, thread};

const TOLD: &str = "REID_TEST_TOLD";

/// In a copy, what the original told it. The test then plays the copy's part.
pub(crate) fn told() -> Option<String> {
    env::var(TOLD).ok()
}

pub(crate) fn copy(told: &str) -> Command {
    finish(Command::new(env::current_exe().unwrap()), told)
}

/// A copy that the permissions of files bind, even if root runs the tests.
#[cfg(target_os = "linux")]
pub(crate) fn unprivileged(told: &str) -> Command {
    use std::os::unix::fs::MetadataExt;
    if std::fs::metadata("/proc/self").unwrap().uid() != 0 {
        return copy(told);
    }
    let mut command = Command::new("setpriv");
    command.args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"]);
    command.arg(env::current_exe().unwrap());
    finish(command, told)
}

fn finish(mut command: Command, told: &str) -> Command {
    command.args([
        thread::current().name().unwrap(),
        "--exact",
        "--nocapture",
        "--include-ignored",
    ]);
    command.env(TOLD, told).stdout(Stdio::piped());
    command
}

/// What a copy prints. It must succeed.
#[track_caller]
pub(crate) fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
