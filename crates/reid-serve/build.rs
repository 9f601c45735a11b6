//! Lists the files of the page, so that they are compiled into the program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The rest of `page/` is for linting and testing it.
const SERVED: [&str; 4] = ["index.html", "icon.svg", "scripts", "styles"];

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let (page, mut entries) = (variable("CARGO_MANIFEST_DIR").join("page"), Vec::new());
    for name in SERVED {
        println!("cargo::rerun-if-changed=page/{name}");
        list(&page, name, &mut entries)?;
    }
    entries.sort();
    fs::write(variable("OUT_DIR").join("assets.rs"), format!("&[{}]", entries.concat()))
}

/// Adds an `Asset` for the file `name`, or for each file below it.
fn list(page: &Path, name: &str, entries: &mut Vec<String>) -> io::Result<()> {
    let path = page.join(name);
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| {
            list(page, &format!("{name}/{}", entry?.file_name().display()), entries)
        });
    }
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return Ok(()),
    };
    let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/page/\", {name:?}))");
    entries
        .push(format!("Asset {{ name: {name:?}, media_type: {media_type:?}, text: {text} }},\n"));
    Ok(())
}
