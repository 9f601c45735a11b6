use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use reid::{Batch, Filter, Gallery, Location};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::help::GALLERY_HELP;

const EXAMPLES: &str = "\
Examples:
  reid remove lobby.reid crops/0042.jpg crops/0043.jpg
  reid remove lobby.reid --person 'visitor 7'

`reid info GALLERY --keys` lists the keys. One that is not there is named, the others are removed, \
and the exit status is then 1.";

/// Take items out of a gallery
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Remove {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// An image's path as it was given to `reid index`
    #[arg(value_name = "KEY", required_unless_present = "person")]
    keys: Vec<String>,

    /// Remove every item of this person, as a manifest named them. Implies --scrub
    #[arg(long, value_name = "NAME")]
    person: Vec<String>,

    /// Then rewrite a gallery file, so that it holds no trace of removed items
    #[arg(long)]
    scrub: bool,
}

impl Remove {
    pub(super) fn run(self, console: &Console) -> Result {
        let location = Location::from(&self.gallery);
        let gallery = Gallery::open(&location)?;
        let (mut batch, mut missing) = (Batch::new(), Vec::new());
        for key in BTreeSet::from_iter(&self.keys) {
            match gallery.get(key)? {
                Some(_) => batch = batch.remove(key),
                None => missing.push(format!("the key {key:?}")),
            }
        }
        for person in &self.person {
            match gallery.count(&Filter::new().with_person(person))? {
                0 => missing.push(format!("the person {person:?}")),
                _ => batch = batch.remove_person(person),
            }
        }
        let removed = gallery.write(batch)?.removed();
        if self.scrub {
            gallery.scrub()?;
        }
        let total = counted(gallery.len()?, "item");
        let printed = console.print(format_args!("Removed {removed}. {location} holds {total}."));
        match &missing[..] {
            [] => printed,
            _ => Err(Failure::Work(format!("no item has {}", missing.join(" or ")))),
        }
    }
}
