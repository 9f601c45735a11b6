//! The flags that say where data keeps its labels.

use clap::Args;
use reid::data::Reader;

/// How the library speaks of a setting, and the flag that sets it.
const FLAGS: [(&str, &str); 3] = [
    ("the layout '", "--layout '"),
    ("the column setting '", "--column '"),
    ("the setting `unit_length`", "--unit-length"),
];

#[derive(Debug, Args)]
pub(crate) struct ReaderArgs {
    /// Where a folder's paths hold the labels, such as '{camera}/{person}/*' or
    /// '{person}_c{camera}*'. There are also {track}, {time} and {split}; **/ is any folders
    #[arg(long, value_name = "PATTERN")]
    layout: Option<String>,

    /// A manifest's header for path, person, camera, track, time, mask or split, such as
    /// `person=badge`. With no header the column is not used. May be repeated
    #[arg(long, value_name = "COLUMN=HEADER", value_parser = column)]
    column: Vec<(String, String)>,
}

impl ReaderArgs {
    pub(crate) fn reader(&self) -> Reader {
        let reader = self.layout.as_deref().into_iter().fold(Reader::new(), Reader::with_layout);
        self.column.iter().fold(reader, |reader, (name, header)| reader.with_column(name, header))
    }
}

/// A message of the library's, with flags for the settings that it advises.
pub(crate) fn with_flags(message: &str) -> String {
    FLAGS.iter().fold(message.to_owned(), |message, (words, flag)| message.replace(words, flag))
}

fn column(text: &str) -> Result<(String, String), &'static str> {
    let (name, header) = text.split_once('=').ok_or("write it as COLUMN=HEADER")?;
    Ok((name.to_owned(), header.to_owned()))
}
