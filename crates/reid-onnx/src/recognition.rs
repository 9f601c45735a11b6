//! Tells from a network's graph how it takes its crops.

use std::collections::HashMap;

use rten_onnx::onnx::TensorProto;

use crate::Preprocessing;
use crate::graph::Graph;
use crate::graph::nodes::{floats, input, operator};
use crate::program::Program;

/// CLIP's transformers have the activation x · sigmoid(1.702 x).
const QUICK_GELU: f32 = 1.702;

/// CLIP-ReID joins its transformer's 768 numbers to their projection of 512.
const CLIP_REID_DIM: usize = 1280;

type Constants<'a> = HashMap<&'a str, &'a TensorProto>;

pub(crate) fn recognize(graph: &Graph, program: &Program) -> Preprocessing {
    let constants = graph.constants();
    if let Some(preprocessing) = normalizing_inside(graph, &constants) {
        return preprocessing;
    }
    let products = graph.nodes().iter().filter(|node| operator(node) == "Mul");
    let mut factors =
        products.flat_map(|node| &node.input).filter_map(|name| constants.get(&**name));
    if !factors.any(|factor| floats(factor).is_some_and(|factor| factor == [QUICK_GELU])) {
        Preprocessing::torchreid()
    } else if program.input.height > program.input.width || program.dim == CLIP_REID_DIM {
        Preprocessing::clip_reid()
    } else {
        Preprocessing::clip()
    }
}

/// A network that begins by normalizing takes plain levels, and its constants tell their scale.
fn normalizing_inside(graph: &Graph, constants: &Constants<'_>) -> Option<Preprocessing> {
    let mut images = graph.input_names().next()?;
    for node in graph.nodes() {
        if input(node, 0) != Some(images) {
            continue;
        }
        let numbers = input(node, 1).and_then(|name| floats(constants.get(name)?));
        let all = |test: fn(f32) -> bool| {
            numbers
                .as_ref()
                .is_some_and(|all| matches!(all.len(), 1 | 3) && all.iter().all(|&one| test(one)))
        };
        match operator(node) {
            "Identity" | "Cast" | "Transpose" => images = node.output.first()?,
            "Sub" | "Div" if all(|level| level > 32.0) => return Some(Preprocessing::fast_reid()),
            "Mul" if all(|factor| (factor * 255.0 - 1.0).abs() < 1e-3) => {
                return Some(Preprocessing::fast_reid());
            }
            "Sub" if all(|mean| mean > 0.0 && mean < 1.0) => {
                return Some(Preprocessing::of([0.0; 3], [1.0; 3]));
            }
            _ => {}
        }
    }
    None
}
