use std::path::PathBuf;

use clap::Args;
use reid::{Gallery, Location, Model};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::galleries;
use crate::help::GALLERY_HELP;

const EXAMPLES: &str = "\
Examples:
  reid migrate lobby.reid --model better.model -o new.reid
  reid migrate lobby.reid -o postgres://reid@localhost/lobby

The old gallery does not change. Run the same call again after an interruption, or to catch up with \
later additions. Items without a crop are named and left behind, and the exit status is then 1.";

/// Copy a gallery to a new model or another store
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Migrate {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// The model that encodes the crops again [default: the gallery's own, which needs no crops]
    #[arg(long)]
    model: Option<PathBuf>,

    /// The new gallery, which is created if it is missing
    #[arg(short, long, value_name = "NEW_GALLERY")]
    output: PathBuf,
}

impl Migrate {
    pub(super) fn run(self, console: &Console) -> Result {
        let [from, to] = [&self.gallery, &self.output].map(Location::from);
        if resolved(&from) == resolved(&to) {
            return Err(Failure::Usage("the new gallery must be another than the old one".into()));
        }
        let old = galleries::open(from, console)?;
        let new = galleries::watched(Gallery::open_or_create(&to, self.model(&old)?)?, console)?;
        let migration = old.migrate(&new, &console.context())?;
        for key in migration.without_crop() {
            console.warn(format_args!("{key} has no crop"));
        }
        let (moved, there, left) =
            (migration.moved(), migration.already_moved(), migration.without_crop().len());
        let total = counted(new.len()?, "item");
        let printed = console.print(format_args!(
            "Moved {moved}, already there {there}, left behind {left}. {to} holds {total}."
        ));
        match left {
            0 => printed,
            _ => Err(Failure::Work(format!(
                "{} without a crop left behind; index their images into the new gallery",
                counted(left, "item")
            ))),
        }
    }

    fn model(&self, old: &Gallery) -> Result<Model> {
        let Some(path) = &self.model else { return Ok(old.model().clone()) };
        let model = Model::load(path)?;
        if model.extractor().is_none() && model.fingerprint() != old.model().fingerprint() {
            let problem =
                "the model takes embeddings, which a gallery does not keep; index them anew";
            return Err(reid::Error::input(problem).at(path.display()).into());
        }
        Ok(model)
    }
}

fn resolved(location: &Location) -> String {
    let real = location.path().and_then(|path| path.canonicalize().ok());
    real.map_or_else(|| location.to_string(), |path| path.display().to_string())
}
