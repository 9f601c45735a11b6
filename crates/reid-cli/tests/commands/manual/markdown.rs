//! As much of Markdown as the manual uses.

use std::fs;
use std::path::{Path, PathBuf};

pub(super) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(super) struct Page {
    /// Its path from the workspace's root.
    pub(super) name: String,
    pub(super) blocks: Vec<Block>,
    /// All but the blocks.
    prose: String,
}

/// What stands between two fences.
pub(super) struct Block {
    pub(super) language: String,
    /// The file that it shows, where the fence names one after the language.
    pub(super) file: Option<String>,
    pub(super) text: String,
}

impl Page {
    pub(super) fn read(name: &str) -> Self {
        let text = fs::read_to_string(root().join(name)).unwrap();
        let (mut prose, mut blocks, mut lines) = (String::new(), Vec::new(), text.lines());
        while let Some(line) = lines.next() {
            let Some(fence) = line.trim_start().strip_prefix("```") else {
                prose.extend([line, "\n"]);
                continue;
            };
            let (language, file) = fence.split_once(' ').unzip();
            let inside = lines.by_ref().take_while(|line| line.trim() != "```");
            blocks.push(Block {
                language: language.unwrap_or(fence).to_owned(),
                file: file.map(str::to_owned),
                text: inside.flat_map(|line| [line, "\n"]).collect(),
            });
        }
        Self { name: name.to_owned(), blocks, prose }
    }

    /// The manual, the changelog and every README.
    pub(super) fn all() -> Vec<Self> {
        let list = |folder: &'static str| {
            let entries = fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap);
            entries.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
        };
        let others = ["README.md", "CHANGELOG.md", "examples/README.md", "benches/peers/README.md"];
        let names = list("docs").chain(others.map(str::to_owned));
        let names = names.chain(list("crates").map(|folder| folder + "/README.md"));
        let names = names.filter(|name| name.ends_with(".md") && root().join(name).exists());
        names.map(|name| Self::read(&name)).collect()
    }

    /// The targets of its links and pictures.
    pub(super) fn links(&self) -> impl Iterator<Item = &str> {
        self.prose.split("](").skip(1).filter_map(|rest| rest.split(')').next())
    }

    pub(super) fn code_spans(&self) -> impl Iterator<Item = &str> {
        self.prose.split('`').skip(1).step_by(2)
    }

    /// Whether a heading has this anchor, as GitHub makes them.
    pub(super) fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.lines().filter(|line| line.starts_with('#')).any(|line| {
            let heading = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
            heading.replace(|own: char| !own.is_alphanumeric() && !"-_".contains(own), "") == anchor
        })
    }
}

impl Block {
    /// The lines of a shell block, without their comments.
    pub(super) fn commands(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().filter_map(|line| line.split('#').next());
        lines.map(str::trim).filter(|line| !line.is_empty())
    }
}

/// The words of a command, in which quotes keep spaces.
pub(super) fn words(command: &str) -> Vec<&str> {
    let parts = command.split(['\'', '"']).zip([false, true].into_iter().cycle());
    let words = parts.map(|(part, is_quoted)| match is_quoted {
        true => vec![part],
        false => part.split_whitespace().collect(),
    });
    words.flatten().collect()
}
