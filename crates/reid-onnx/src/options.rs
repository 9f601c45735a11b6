//! The choices that a file leaves open.

use reid_core::Result;

use crate::Engine;
use crate::graph::{Graph, Input};
use crate::program::{Program, find_embedding};

/// Choices for [`Network::open_with`](crate::Network::open_with). Most files need none.
#[derive(Debug, Clone, Default)]
pub struct NetworkOptions {
    size: Option<(usize, usize)>,
    output: Option<String>,
    engine: Option<Engine>,
}

impl NetworkOptions {
    /// The file's own size, its only embedding, and the default [`Engine`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the size to which crops are scaled, for a file that leaves it free. By default that is
    /// 128 wide and 256 high. Opening fails if the file fixes another.
    #[must_use]
    pub fn with_size(self, width: usize, height: usize) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Names the output that is the embedding, for a file that gives several vectors.
    #[must_use]
    pub fn with_output(self, name: impl Into<String>) -> Self {
        Self { output: Some(name.into()), ..self }
    }

    /// Sets what runs the network. The choice is not saved with it.
    #[must_use]
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    pub(crate) fn prepare(&self, graph: &Graph) -> Result<Program> {
        let prepare = |engine: &Engine| self.prepare_for(engine, graph.clone());
        self.engine.as_ref().map_or_else(|| Engine::with_default(prepare), prepare)
    }

    /// Writes the choices into the graph, so that it is all that a model has to save.
    fn prepare_for(&self, engine: &Engine, mut graph: Graph) -> Result<Program> {
        graph.refuse_detector()?;
        graph.zero_tiny_weights();
        let input = graph.input(self.size)?;
        graph.fix_input(&input);
        match &self.output {
            Some(name) => graph.keep_output(name)?,
            None if graph.output_names().count() > 1 => {
                graph.keep_output(&find_embedding(&graph, engine)?)?;
            }
            None => {}
        }
        let program = Program::new(&graph, engine)?;
        if input.batch == 1 {
            return Ok(program);
        }
        // With a fixed batch, one query would cost as much as many. Few networks depend on its size.
        graph.fix_input(&Input { batch: 1, ..input });
        graph.reshape_to_one_crop(program.input.batch);
        let single = Program::new(&graph, engine).ok();
        Ok(single.filter(|single| single.agrees_with(&program)).unwrap_or(program))
    }
}
