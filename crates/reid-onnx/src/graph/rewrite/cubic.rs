//! Cubic resizing as a matrix product on either side.
//!
//! Vision transformers resize their position embeddings so. RTen would do it
//! linearly instead, and say nothing. It does refuse every setting that is not handled here.

use reid_core::{Error, ErrorKind, Result};
use rten_onnx::onnx::{GraphProto, NodeProto};

use super::Seen;
use super::parts::Parts;
use crate::graph::nodes::{nested, text};
use crate::scaling::cubic;

/// ONNX's `cubic_coeff_a`.
const SHARPNESS: f64 = -0.75;

const LONGEST_SIDE: usize = 1 << 12;

pub(super) fn is_cubic(node: &NodeProto) -> bool {
    node.op_type.as_deref() == Some("Resize") && text(node, "mode") == Some("cubic")
}

/// The name of the factors, if the node is not given sizes.
pub(super) fn scales(node: &NodeProto) -> Option<&String> {
    let input = |at: usize| node.input.get(at).filter(|name| !name.is_empty());
    input(2).filter(|_| is_cubic(node) && input(3).is_none())
}

pub(super) fn refuse_nested(graph: &GraphProto) -> Result<()> {
    let mut inner = graph.node.iter().flat_map(nested);
    if inner.any(is_cubic) { Err(unsupported()) } else { Ok(()) }
}

pub(super) fn replace(old: &NodeProto, seen: &Seen, parts: &mut Parts) -> Result<()> {
    let (Some((outer, from)), Some((new_outer, to))) =
        (seen.input.split_last_chunk::<2>(), seen.output.split_last_chunk::<2>())
    else {
        return Err(unsupported());
    };
    if outer != new_outer || from.iter().chain(to).any(|side| !(1..=LONGEST_SIDE).contains(side)) {
        return Err(unsupported());
    }
    let given = seen.scales.as_ref().and_then(|scales| scales.last_chunk::<2>());
    let [rows, columns] = [0, 1].map(|axis| {
        let scale = given.map_or(to[axis] as f64 / from[axis] as f64, |scales| scales[axis]);
        weights(text(old, "coordinate_transformation_mode"), from[axis], to[axis], scale)
    });
    let turned = (0..columns.len()).map(|at| columns[at % to[1] * from[1] + at / to[1]]).collect();
    let (left, right) =
        (parts.floats(&[to[0], from[0]], rows), parts.floats(&[from[1], to[1]], turned));
    let widened = parts.node("MatMul", &[&old.input[0], &right], None);
    parts.node("MatMul", &[&left, &widened], None);
    Ok(())
}

/// A `to` × `from` matrix. Beyond an edge, the edge's value is repeated.
fn weights(mode: Option<&str>, from: usize, to: usize, scale: f64) -> Vec<f32> {
    let mut weights = vec![0.0; to * from];
    for (at, row) in weights.chunks_mut(from).enumerate() {
        let center = match mode {
            Some("align_corners" | "pytorch_half_pixel") if to == 1 => 0.0,
            Some("align_corners") => (at * (from - 1)) as f64 / (to - 1) as f64,
            Some("asymmetric") => at as f64 / scale,
            _ => (at as f64 + 0.5) / scale - 0.5,
        };
        for source in [-1.0, 0.0, 1.0, 2.0].map(|step| center.floor() + step) {
            row[(source as usize).min(from - 1)] += cubic(source - center, SHARPNESS) as f32;
        }
    }
    weights
}

fn unsupported() -> Error {
    let message = "the built-in engine lacks this form of cubic `Resize`, which ONNX Runtime has";
    Error::new(ErrorKind::Unsupported, message)
}
