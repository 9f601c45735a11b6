//! Replaces the operators that RTen runs slowly or wrongly. The saved network keeps its own.

mod cubic;
mod depthwise;
mod integers;
mod parts;

use reid_core::Result;
use rten_onnx::onnx::{NodeProto, ValueInfoProto};

use super::Graph;
use super::nodes::node;
use depthwise::Depthwise;
use parts::Parts;

/// The depthwise convolutions' matrices take at most 256 MiB together.
const MOST_NUMBERS: usize = 1 << 26;

/// A node to replace.
enum Candidate {
    Depthwise(Depthwise),
    Cubic,
}

/// What a node met in a trial run.
struct Seen {
    input: Vec<usize>,
    output: Vec<usize>,
    /// Those of a `Resize` that is given factors instead of sizes.
    scales: Option<Vec<f64>>,
}

impl Graph {
    /// The matrices depend on sizes that only a run tells, so `run` must give the numbers of each
    /// output of a variant of this network.
    pub(crate) fn rewritten(
        mut self,
        run: impl FnOnce(&Self) -> Result<Vec<Vec<f64>>>,
    ) -> Result<Self> {
        cubic::refuse_nested(&self.proto)?;
        integers::replace_all(&mut self.proto)?;
        let candidates = self.candidates();
        if candidates.is_empty() {
            return Ok(self);
        }
        let places = Vec::from_iter(candidates.iter().map(|(place, _)| *place));
        let (seen, mut room) = (self.watch(&places, run)?, MOST_NUMBERS);
        // From the last, so that the places of the others stay.
        for ((place, candidate), seen) in candidates.into_iter().zip(seen).rev() {
            let (old, mut parts) = (&self.proto.node[place], Parts::new(&self.proto, place));
            match candidate {
                Candidate::Cubic => cubic::replace(old, &seen, &mut parts)?,
                Candidate::Depthwise(convolution) => match convolution.cost(&seen) {
                    Some(numbers) if numbers <= room => {
                        room -= numbers;
                        convolution.replace(old, &seen, &mut parts);
                    }
                    _ => continue,
                },
            }
            parts.put_in(&mut self.proto);
        }
        Ok(self)
    }

    fn candidates(&self) -> Vec<(usize, Candidate)> {
        let constants = self.constants();
        let candidate = |(place, node): (usize, &NodeProto)| {
            let ([_, second, ..], [_]) = (&node.input[..], &node.output[..]) else { return None };
            if cubic::is_cubic(node) {
                return Some((place, Candidate::Cubic));
            }
            Some((place, Candidate::Depthwise(Depthwise::of(node, constants.get(&**second)?)?)))
        };
        self.proto.node.iter().enumerate().filter_map(candidate).collect()
    }

    fn watch(
        &self,
        places: &[usize],
        run: impl FnOnce(&Self) -> Result<Vec<Vec<f64>>>,
    ) -> Result<Vec<Seen>> {
        let nodes = places.iter().map(|&place| &self.proto.node[place]);
        let wanted = nodes.clone().flat_map(|node| {
            let scales = cubic::scales(node).map(|name| ("Identity", name));
            [("Shape", &node.input[0]), ("Shape", &node.output[0])].into_iter().chain(scales)
        });
        let mut variant = self.clone();
        variant.proto.output.clear();
        for (number, (operator, name)) in wanted.enumerate() {
            let shown = format!("reid/shown/{number}");
            variant.proto.node.push(node(operator, &[name], &shown, None));
            variant.proto.output.push(ValueInfoProto { name: Some(shown), r#type: None });
        }
        let mut outputs = run(&variant)?.into_iter();
        let seen = |node| {
            let mut shape = || outputs.next().into_iter().flatten().map(|n| n as usize).collect();
            let (input, output) = (shape(), shape());
            Seen { input, output, scales: cubic::scales(node).and_then(|_| outputs.next()) }
        };
        Ok(nodes.map(seen).collect())
    }
}
