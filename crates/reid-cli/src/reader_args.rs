//! The flags that say where data keeps its labels.

use clap::Args;
use reid::data::Reader;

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

fn column(text: &str) -> Result<(String, String), &'static str> {
    let (name, header) = text.split_once('=').ok_or("write it as COLUMN=HEADER")?;
    Ok((name.to_owned(), header.to_owned()))
}
