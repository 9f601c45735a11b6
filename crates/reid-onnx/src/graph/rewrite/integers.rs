//! Products of 8-bit numbers, computed in floats.
//!
//! On processors without VNNI, RTen adds such products in 16 bits, which overflow and ruin the
//! embedding. Floats hold the sums exactly up to 2²⁴, and to rounding above that.

use reid_core::{Error, ErrorKind, Result};
use rten_onnx::onnx::{DataType, GraphProto, NodeProto};

use super::parts::Parts;
use crate::graph::nodes::{input, nested, operator, to};

pub(super) fn replace_all(graph: &mut GraphProto) -> Result<()> {
    if graph.node.iter().flat_map(nested).any(is_product) {
        let message = "the built-in engine lacks 8-bit products within branches and loops, which \
                       ONNX Runtime has";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    // From the last, so that the places of the others stay.
    for place in (0..graph.node.len()).rev() {
        if is_product(&graph.node[place]) {
            let mut parts = Parts::new(graph, place);
            replace(&graph.node[place], &mut parts);
            parts.put_in(graph);
        }
    }
    Ok(())
}

fn is_product(node: &NodeProto) -> bool {
    matches!(operator(node), "ConvInteger" | "MatMulInteger") && node.input.len() >= 2
}

fn replace(old: &NodeProto, parts: &mut Parts) {
    let is_convolution = operator(old) == "ConvInteger";
    let [values, weights] = [0, 1].map(|place| {
        let levels = parts.node("Cast", &[&old.input[place]], to(DataType::FLOAT));
        let Some(zero) = input(old, place + 2) else { return levels };
        let zero = parts.node("Cast", &[zero], to(DataType::FLOAT));
        if place == 0 {
            // The values have one zero point. Reshaping fails if there are more.
            let single = parts.integers(&[1]);
            let zero = parts.node("Reshape", &[&zero, &single], None);
            parts.node("Sub", &[&levels, &zero], None)
        } else if is_convolution {
            // There may be a zero point for each filter, and filters are the first axis.
            let turned = parts.node("Transpose", &[&levels], None);
            let centered = parts.node("Sub", &[&turned, &zero], None);
            parts.node("Transpose", &[&centered], None)
        } else {
            parts.node("Sub", &[&levels, &zero], None)
        }
    });
    let sums = parts.like_old(if is_convolution { "Conv" } else { "MatMul" }, &[&values, &weights]);
    parts.node("Cast", &[&sums], to(DataType::INT32));
}
