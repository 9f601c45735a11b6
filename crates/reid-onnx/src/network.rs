//! The extractor.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use reid_core::{
    Block, Component, Context, Error, ErrorKind, Extractor, ImageView, Layout, Matrix, Result,
    State,
};

use crate::graph::Graph;
use crate::program::Program;
use crate::recognition::recognize;
use crate::{Engine, NetworkOptions, Preprocessing};

/// A network whose output for a crop, its embedding, is the descriptor. Cloning it is cheap.
///
/// The embedding is left as the network gives it: one block, in the group `network`, that belongs
/// to no height of the body. Masks are not used. Each crop runs on one thread, so its embedding
/// does not depend on the thread count.
///
/// The saved state holds the whole network, so a model needs no other file.
#[derive(Clone)]
pub struct Network {
    program: Arc<Program>,
    preprocessing: Preprocessing,
    layout: Layout,
}

impl Network {
    pub(crate) const KIND: &str = "onnx-network";

    /// Reads an ONNX file, and tries the network on a test pattern. Crops get the [`Preprocessing`]
    /// that the file calls for, or Torchreid's if it does not tell.
    ///
    /// It must take a batch of three-channel images as 32-bit floats, and give one vector for each.
    /// Files of weights beside it are read too, up to 2 GiB in all.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &NetworkOptions::new())
    }

    /// [`open`](Self::open), with the choices that a file may leave open.
    pub fn open_with(path: impl AsRef<Path>, options: &NetworkOptions) -> Result<Self> {
        let path = path.as_ref();
        let graph = Graph::read(path)?;
        let program = options.prepare(&graph).map_err(|error| error.at(path.display()))?;
        let preprocessing = recognize(&graph, &program);
        Ok(Self::new(program, preprocessing))
    }

    /// Sets how crops become the network's input.
    #[must_use]
    pub fn with_preprocessing(self, preprocessing: Preprocessing) -> Self {
        Self { preprocessing, ..self }
    }

    /// How crops become the network's input.
    pub fn preprocessing(&self) -> &Preprocessing {
        &self.preprocessing
    }

    /// What runs it.
    pub fn engine(&self) -> &Engine {
        &self.program.engine
    }

    /// The width and height to which crops are scaled.
    pub fn size(&self) -> (usize, usize) {
        (self.program.input.width, self.program.input.height)
    }

    /// The crops that run at once. It is 1 unless the network works at no other batch size than its
    /// file's, in which case fewer crops cost as much as so many.
    pub fn batch_size(&self) -> usize {
        self.program.input.batch
    }

    fn new(program: Program, preprocessing: Preprocessing) -> Self {
        let layout = Layout::new([Block::vector(program.dim).with_group("network")]);
        Self { program: Arc::new(program), preprocessing, layout }
    }

    pub(crate) fn load(state: &State) -> Result<Self> {
        let graph = Graph::parse(state.bytes("onnx")?).map_err(|error| state.damaged(error))?;
        let program = Engine::with_default(|engine| Program::new(&graph, engine));
        let program = program.map_err(|error| error.at("the model's network"))?;
        Ok(Self::new(program, Preprocessing::load(state)?))
    }

    /// Writes the embeddings of one batch, which starts with image number `first`.
    fn embed(&self, crops: &[ImageView<'_>], first: usize, rows: &mut [f32]) -> Result<()> {
        let (input, dim) = (&self.program.input, self.program.dim);
        let place = |offset: usize| format!("image {}", first + offset);
        let mut values = vec![0.0; input.batch * input.values_per_image()];
        let slots = values.chunks_mut(input.values_per_image());
        for (offset, (&crop, slot)) in crops.iter().zip(slots).enumerate() {
            self.preprocessing.apply(crop, input, slot).map_err(|error| error.at(place(offset)))?;
        }
        let embeddings = self.program.embed(&values).map_err(|error| error.at(place(0)))?;
        rows.copy_from_slice(&embeddings[..rows.len()]);
        match rows.iter().position(|value| !value.is_finite()) {
            Some(at) => {
                let message = format!("the network's output holds {}", rows[at]);
                Err(Error::new(ErrorKind::Numerical, message).at(place(at / dim)))
            }
            None => Ok(()),
        }
    }
}

impl Component for Network {
    fn to_state(&self) -> Result<State> {
        let state = State::new(Self::KIND, 1).with_bytes("onnx", self.program.bytes.clone());
        Ok(self.preprocessing.save(state))
    }
}

impl Extractor for Network {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        cx.check_cancelled()?;
        let (batch, dim, done) = (self.batch_size(), self.program.dim, AtomicUsize::new(0));
        let mut rows = Matrix::zeros(images.len(), dim);
        let batches = images.par_chunks(batch).zip(rows.as_mut_slice().par_chunks_mut(batch * dim));
        batches.enumerate().with_max_len(1).try_for_each(|(number, (crops, rows))| {
            self.embed(crops, number * batch, rows)?;
            let done = done.fetch_add(crops.len(), Ordering::Relaxed) + crops.len();
            cx.progress("extracting", done, images.len())
        })?;
        Ok(rows)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network")
            .field("size", &self.size())
            .field("dim", &self.program.dim)
            .field("preprocessing", &self.preprocessing)
            .finish_non_exhaustive()
    }
}
