//! Finds people with a detector from an ONNX file.

mod classes;
mod family;
mod framing;
mod head;
mod suppression;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use reid_core::{Detector, Error, ErrorKind, ImageView, Result, ScoredBox};

use crate::Engine;
use crate::engine::Workers;
use crate::graph::{Graph, Input};
use family::{Clues, Family};

/// Part of the fingerprint. Raise it when the same file gives other boxes.
const VERSION: u32 = 1;

/// A [`Detector`] from an ONNX file. Cloning it is cheap.
///
/// It gives the boxes of confidence 0.1 or more, the surest first. Each frame takes one core, so
/// spread frames over threads to use more.
#[derive(Clone)]
pub struct OnnxDetector {
    workers: Arc<Workers>,
    input: Input,
    family: Family,
    engine: Engine,
    fingerprint: String,
}

impl OnnxDetector {
    /// Reads an export of YOLOX, Ultralytics or the DETR family, to run on the default [`Engine`].
    ///
    /// Its shapes, names and metadata tell which it is. Any other is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, graph) = (path.as_ref(), Graph::read(path.as_ref())?);
        let detector = Engine::with_default(|engine| Self::new(graph.clone(), engine));
        detector.map_err(|error| error.at(path.display()))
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

    /// The kind of export that it was found to be, such as `YOLOX`.
    pub fn family(&self) -> &str {
        self.family.name
    }

    fn new(mut graph: Graph, engine: &Engine) -> Result<Self> {
        let clues = Clues::of(&graph)?;
        let (sizes, mask) = (graph.take_input(family::SIZES), graph.take_input(family::MASK));
        let input = graph.input_or(clues.free_size())?;
        let Input { batch, width, height, .. } = input;
        // Boxes then come in the input's pixels, and all of those count.
        sizes.into_iter().for_each(|sizes| graph.supply(sizes, &[width, height], &[batch, 2]));
        mask.into_iter().for_each(|mask| graph.supply(mask, &[1], &[batch, height, width]));
        graph.zero_tiny_weights();
        graph.give_floats();
        graph.fix_input(&input);

        let bytes = Arc::from(graph.to_bytes()?);
        let workers = engine.start(&graph, &bytes, &input)?;
        let outputs = workers.try_out(&input)?;
        let family = clues.family(&outputs, &input)?;
        if outputs.iter().flat_map(|output| &output.values).any(|value| value.is_nan()) {
            let message = "the detector's output holds NaN: check its weights";
            return Err(Error::new(ErrorKind::Numerical, message));
        }
        let settings = format!("{VERSION} {:?} {:?}", family.framing, family.head);
        let hash = blake3::Hasher::new().update(&bytes).update(settings.as_bytes()).finalize();
        let (workers, engine) = (Arc::new(workers), engine.clone());
        Ok(Self { workers, input, family, engine, fingerprint: hash.to_string() })
    }
}

impl Detector for OnnxDetector {
    fn detect(&self, frame: ImageView<'_>) -> Result<Vec<ScoredBox>> {
        let Family { framing, head, .. } = &self.family;
        let placement = framing.place(frame, &self.input)?;
        let outputs = self.workers.run(&framing.levels(frame, &placement, &self.input))?;
        let found = suppression::suppress(head.read(&outputs, &self.input)?, head.most_overlap());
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
            .field("family", &self.family.name)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
