use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::{FileKind, ImageFile, check_output};
use reid::{CameraId, Geometry, Model, Samples, Side};

use crate::console::Console;
use crate::failure::Result;
use crate::help::IMAGES_HELP;
use crate::reader_args::ReaderArgs;

const EXAMPLES: &str = "\
Examples:
  reid embed site.model crops/ -o codes.npy
  reid embed site.model a.jpg b.jpg -o codes.npy

Row i is the code of image i. For a model trained on embeddings, give one .npy file in place of \
the images.";

/// Write the code of each image, for use in other programs
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Embed {
    /// A file from `reid train`
    model: PathBuf,

    #[arg(required = true, help = IMAGES_HELP)]
    images: Vec<PathBuf>,

    /// The .npy file to write
    #[arg(short, long, value_name = "NPY")]
    output: PathBuf,

    /// The camera that took these images, unless a manifest names another
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    #[command(flatten)]
    reader: ReaderArgs,
}

impl Embed {
    pub(super) fn run(self, console: &Console) -> Result {
        check_output(&self.output, FileKind::Array, self.images.iter().chain([&self.model]))?;
        let (model, cx) = (Model::load(&self.model)?, console.context());
        console.name_engine(&model);
        let codes = match (model.extractor(), &self.images[..]) {
            (None, [path]) if is_array(path) => {
                let rows = reid::data::read_npy(path)?;
                let cameras = vec![self.camera.as_deref().map(CameraId::named); rows.nrows()];
                model.warn_of_unseen([self.camera.as_deref()], &cx);
                model.encode(&Samples::new(&rows).with_cameras(&cameras)?, Side::Gallery, &cx)?
            }
            _ => {
                let (files, reading) = self.reader.reader().list_images(&self.images)?;
                reading.warnings().iter().for_each(|warning| console.warn(warning));
                let named =
                    |file| self.camera.as_deref().into_iter().fold(file, ImageFile::or_camera);
                let files = Vec::from_iter(files.into_iter().map(named));
                model.embed_files(&files, Side::Gallery, &cx)?
            }
        };
        reid::data::write_npy(&self.output, &codes)?;
        if model.metric().geometry() != Geometry::SquaredEuclidean {
            console.warn("this model's distance is not the Euclidean distance between its codes");
        }
        let (count, dim, path) = (codes.nrows(), codes.ncols(), self.output.display());
        console.print(format_args!("Wrote {count} codes of {dim} numbers to {path}"))
    }
}

fn is_array(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| ["npy", "npz"].iter().any(|own| end.eq_ignore_ascii_case(own)))
}
