//! Keeps ONNX Runtime from reporting to its makers.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Nothing else stops its first event and its identifier for the machine.
const SWITCH: &str = "ORT_DISABLE_TELEMETRY";

/// Starts this program anew with the switch set, unless the user has set it either way. Safe Rust
/// cannot change the variables of a running process.
pub(crate) fn turn_off() {
    if let (None, Ok(program)) = (env::var_os(SWITCH), env::current_exe()) {
        let mut arguments = env::args_os();
        let name = arguments.next().unwrap_or_default();
        // It returns only if it fails, and the work can go on without it.
        let _ = Command::new(program).arg0(name).args(arguments).env(SWITCH, "1").exec();
    }
}
