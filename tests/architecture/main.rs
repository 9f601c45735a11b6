//! The rules of `docs/architecture.md`, and what the first build may contain.

mod crates;
mod first_build;
mod modules;

use std::process::Command;

use serde_json::Value;

/// What cargo prints for `arguments`, in the workspace's root.
fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The workspace's packages, as `cargo metadata` describes them.
fn members() -> Vec<Value> {
    let metadata = cargo("metadata --no-deps --format-version=1 --offline");
    let mut metadata: Value = serde_json::from_str(&metadata).unwrap();
    serde_json::from_value(metadata["packages"].take()).unwrap()
}

/// The targets of `package` that are of `kind`, such as `lib`.
fn targets<'a>(package: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    package["targets"].as_array().unwrap().iter().filter(move |target| target["kind"][0] == kind)
}
