//! Finds people with a detector from an ONNX file.

mod framing;
mod head;
mod suppression;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use reid_core::{Detector, ImageView, Result, ScoredBox};

use crate::Engine;
use crate::engine::Workers;
use crate::graph::{Graph, Input};
use framing::Framing;
use head::Head;

/// Part of the fingerprint. Raise it when the same file gives other boxes.
const VERSION: u32 = 1;

/// The width and height of the input, where a file leaves them free.
const USUAL_SIZE: (usize, usize) = (640, 640);

/// A [`Detector`] from an ONNX file. Cloning it is cheap.
///
/// It gives the boxes of confidence 0.1 or more, the surest first. Each frame takes one core, so
/// spread frames over threads to use more.
#[derive(Clone)]
pub struct OnnxDetector {
    workers: Arc<Workers>,
    input: Input,
    head: Head,
    engine: Engine,
    fingerprint: String,
}

impl OnnxDetector {
    /// Reads an export of YOLOX, to run on the default [`Engine`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Engine::default())
    }

    /// [`open`](Self::open), on the given engine.
    pub fn open_with(path: impl AsRef<Path>, engine: &Engine) -> Result<Self> {
        let path = path.as_ref();
        Self::new(Graph::read(path)?, engine).map_err(|error| error.at(path.display()))
    }

    /// What runs it.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The width and height to which frames are scaled.
    pub fn input_size(&self) -> (usize, usize) {
        (self.input.width, self.input.height)
    }

    fn new(mut graph: Graph, engine: &Engine) -> Result<Self> {
        graph.zero_tiny_weights();
        let input = graph.input_or(USUAL_SIZE)?;
        graph.fix_input(&input);
        let bytes = Arc::from(graph.to_bytes()?);
        let workers = engine.start(&graph, &bytes, &input)?;
        let outputs = workers.run(&vec![0.0; input.batch * input.values_per_crop()])?;
        Ok(Self {
            head: Head::recognize(&outputs, &input)?,
            workers: Arc::new(workers),
            input,
            engine: engine.clone(),
            fingerprint: format!("onnx-{VERSION}-{}", blake3::hash(&bytes)),
        })
    }
}

impl Detector for OnnxDetector {
    fn detect(&self, frame: ImageView<'_>) -> Result<Vec<ScoredBox>> {
        let placement = Framing::YOLOX.place(frame, &self.input);
        let outputs = self.workers.run(&Framing::YOLOX.levels(frame, &placement, &self.input))?;
        let found = suppression::suppress(self.head.people(&outputs, &self.input));
        Ok(found.into_iter().filter_map(|found| placement.in_frame(found)).collect())
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }
}

impl fmt::Debug for OnnxDetector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnnxDetector")
            .field("input_size", &self.input_size())
            .field("head", &self.head)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
