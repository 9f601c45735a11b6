//! The manual's commands run as they are printed, each of its blocks has a test, and its links hold.

mod markdown;
mod reader;

use std::fs;

use self::markdown::{Block, Page, root};
use self::reader::Reader;
use crate::Site;

/// Commands that build the project, which no test can afford, with the script that runs each.
const BUILDS: [(&str, &str); 4] = [
    ("cargo test", ".ci/run"),
    ("cargo run --release --example quickstart", ".ci/release"),
    ("cargo install --locked --path crates/reid-cli", ".ci/release"),
    ("pip install ./crates/reid-python", ".ci/release"),
];

/// The languages of blocks that are no programs.
const DATA: [&str; 4] = ["csv", "json", "nginx", "toml"];

/// Makes a test of each page's commands, and lists those pages in `RUN`.
macro_rules! pages {
    ($($(#[$needs:meta])* $test:ident: $page:literal,)*) => {
        const RUN: &[&str] = &[$($page),*];
        $(
            #[test]
            $(#[$needs])*
            fn $test() {
                Reader::new().follow(&Page::read($page));
            }
        )*
    };
}

pages! {
    #[cfg_attr(not(all(real_data, ffmpeg)), ignore = "needs REID_DATA and ffmpeg")]
    readme: "README.md",
    #[cfg_attr(not(all(real_data, ffmpeg)), ignore = "needs REID_DATA and ffmpeg")]
    getting_started: "docs/getting-started.md",
    #[cfg_attr(not(all(real_data, ffmpeg)), ignore = "needs REID_DATA and ffmpeg")]
    video: "docs/video.md",
    #[cfg_attr(not(all(real_data, ffmpeg)), ignore = "needs REID_DATA and ffmpeg")]
    live: "docs/live.md",
    #[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
    networks: "docs/networks.md",
    #[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
    search: "docs/search.md",
    #[cfg_attr(not(postgres_server), ignore = "needs REID_POSTGRES_URL")]
    postgresql: "docs/postgresql.md",
    corrections: "docs/corrections.md",
    counts: "docs/counts.md",
    galleries: "docs/galleries.md",
    responsible_use: "docs/responsible-use.md",
        page: "docs/page.md",
    training: "docs/training.md",
}

fn read(file: &str) -> String {
    fs::read_to_string(root().join(file)).unwrap()
}

/// Whether some test or script runs all of `block`, or it is only data.
fn is_run(page: &Page, block: &Block) -> bool {
    let doc_tests = read("docs/snippets.rs");
    let is_doc_test = doc_tests.contains(&format!("\"../{}\"", page.name));
    match block.language.as_str() {
        "sh" => block.commands().all(|command| match command.starts_with("reid ") {
            true => RUN.contains(&&*page.name),
            false => BUILDS
                .iter()
                .any(|(build, script)| command.starts_with(build) && read(script).contains(build)),
        }),
        "rust" => is_doc_test,
        "rust,no_run" => {
            let copy = doc_tests.replace("/// ", "").replace("///", "");
            is_doc_test && copy.contains(&block.text)
        }
        // `test_manual.py` finds these by itself.
        "python" => true,
        "text" => {
            !block.text.lines().any(|line| line.starts_with("$ ") || line.starts_with("reid "))
        }
        other => DATA.contains(&other),
    }
}

#[test]
fn every_block_is_run() {
    let mut forgotten = Vec::new();
    for page in Page::all() {
        let blocks = page.blocks.iter().filter(|block| !is_run(&page, block));
        forgotten.extend(blocks.map(|block| format!("{}:\n{}", page.name, block.text)));
    }
    assert!(forgotten.is_empty(), "no test runs these:\n{}", forgotten.join("\n"));
}

#[test]
fn no_link_is_dead() {
    let mut dead = Vec::new();
    for page in Page::all() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let folder = page.name.rsplit_once('/').map_or(".", |parts| parts.0);
            let target =
                if file.is_empty() { page.name.clone() } else { format!("{folder}/{file}") };
            let has_anchor = || anchor.is_empty() || Page::read(&target).has_anchor(anchor);
            if !(root().join(&target).exists() && has_anchor()) {
                dead.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn the_readme_links_every_page() {
    let readme = Page::read("README.md");
    for page in Page::all().iter().filter(|page| page.name.starts_with("docs/")) {
        assert!(readme.links().any(|link| link == page.name), "{} is missing", page.name);
    }
}

#[test]
fn the_commands_and_flags_that_the_text_names_exist() {
    let site = Site::new();
    let help = site.run("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(commands.filter(|name| !["", "help"].contains(name)));
    let helps = String::from_iter(commands.iter().map(|own| site.run(&format!("{own} -h")).out));
    let flags = Vec::from_iter(helps.split([' ', ',', '\n']));

    let reference = Page::read("docs/command-line.md");
    for command in &commands {
        let name = format!("reid {command}");
        assert!(reference.code_spans().any(|span| span == name), "the reference lacks `{name}`");
    }
    for page in Page::all().iter().filter(|page| RUN.contains(&&*page.name)) {
        for span in
            page.code_spans().filter(|own| own.starts_with("reid ") || own.starts_with("--"))
        {
            for flag in span.split(' ').filter(|word| word.starts_with("--")) {
                assert!(flags.contains(&flag), "{} names {flag}", page.name);
            }
        }
    }
}
