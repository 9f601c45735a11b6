//! Turns the nodes of a graph into steps, as far as it can.
//!
//! Whatever is unusual or malformed is left alone, for RTen to run or to refuse.

mod computing;
mod moving;

use std::collections::HashMap;

use rten_onnx::onnx::{NodeProto, TensorProto};

use super::builder::Builder;
use super::kernels::Activation;
use super::view::View;
use crate::graph::Graph;
use crate::graph::nodes::{attribute, floats, input, integers, operator, reads};

pub(super) struct Lowering<'a> {
    nodes: &'a [NodeProto],
    constants: HashMap<&'a str, &'a TensorProto>,
    /// The nodes that read each value. `None` stands for the graph's output.
    readers: HashMap<&'a str, Vec<Option<usize>>>,
    maps: HashMap<&'a str, View>,
    done: Vec<bool>,
    builder: Builder,
}

pub(super) struct Lowered<'a> {
    pub(super) builder: Builder,
    /// Whether the steps do each node's work.
    pub(super) done: Vec<bool>,
    /// The maps that the other nodes need.
    pub(super) outputs: Vec<(&'a str, View)>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(graph: &'a Graph, builder: Builder, images: View) -> Option<Self> {
        let (nodes, mut readers) = (graph.nodes(), HashMap::<_, Vec<_>>::new());
        for (place, node) in nodes.iter().enumerate() {
            reads(node)
                .into_iter()
                .for_each(|name| readers.entry(name).or_default().push(Some(place)));
        }
        graph.output_names().for_each(|name| readers.entry(name).or_default().push(None));
        let maps = HashMap::from([(graph.input_names().next()?, images)]);
        let done = vec![false; nodes.len()];
        Some(Self { nodes, constants: graph.constants(), readers, maps, done, builder })
    }

    pub(super) fn run(mut self) -> Lowered<'a> {
        for (place, node) in self.nodes.iter().enumerate() {
            let steps = self.builder.steps.len();
            self.done[place] = self.done[place] || self.lower(node).is_some();
            if !self.done[place] {
                self.builder.steps.truncate(steps);
            }
        }
        let is_left = |reader: &Option<usize>| reader.is_none_or(|place| !self.done[place]);
        let needed = self.maps.iter().filter(|(name, _)| self.readers(name).iter().any(is_left));
        let mut outputs = Vec::from_iter(needed.map(|(&name, &map)| (name, map)));
        outputs.sort_by_key(|(name, _)| *name);
        Lowered { builder: self.builder, done: self.done, outputs }
    }

    fn lower(&mut self, node: &'a NodeProto) -> Option<()> {
        if operator(node) == "Split" {
            let parts = self.split(node)?;
            self.maps.extend(node.output.iter().map(String::as_str).zip(parts));
            return Some(());
        }
        let [output] = &node.output[..] else { return None };
        let map = match operator(node) {
            "Conv" => self.convolution(node),
            "MaxPool" => self.max_pool(node),
            "AveragePool" => self.average_pool(node),
            "GlobalAveragePool" => self.builder.mean(self.map(node, 0)?),
            "ReduceMean" => self.reduce_mean(node),
            "BatchNormalization" => self.batch_normalization(node),
            "InstanceNormalization" => self.instance_normalization(node),
            "Add" | "Sub" | "Mul" | "Div" => self.arithmetic(node),
            "Relu" => self.activate(node, Activation::Clamp(0.0, f32::INFINITY), 1),
            "Clip" => self.activate(node, self.limits(node)?, 1),
            "Sigmoid" => match self.silu(node) {
                Some(product) => {
                    let map = self.activate(node, Activation::Silu, 2)?;
                    self.done[product] = true;
                    self.maps.insert(&self.nodes[product].output[0], map);
                    return Some(());
                }
                None => self.activate(node, Activation::Sigmoid, 1),
            },
            "Identity" => self.map(node, 0),
            "Concat" => self.concat(node),
            "Slice" => self.slice(node),
            "Transpose" => self.transpose(node),
            "Pad" => self.pad(node),
            "Resize" => self.resize(node),
            _ => None,
        };
        self.maps.insert(output, map?);
        Some(())
    }

    /// The activation stands for so many `readers` of the node's input.
    fn activate(&mut self, node: &NodeProto, how: Activation, readers: usize) -> Option<View> {
        let (name, map) = (input(node, 0)?, self.map(node, 0)?);
        let sharers = self.maps.values().filter(|other| other.buffer == map.buffer).count();
        let is_needed = self.readers(name).len() > readers || sharers > 1;
        self.builder.activate(map, how, is_needed)
    }

    /// The place of the node that multiplies a sigmoid by its own input, if no other reads it.
    fn silu(&self, sigmoid: &NodeProto) -> Option<usize> {
        let &[Some(place)] = self.readers(&sigmoid.output[0]) else { return None };
        let (product, x) = (&self.nodes[place], sigmoid.input.first()?);
        let is_silu = operator(product) == "Mul"
            && (product.input.len(), product.output.len()) == (2, 1)
            && product.input.contains(x);
        is_silu.then_some(place)
    }

    fn readers(&self, name: &str) -> &[Option<usize>] {
        self.readers.get(name).map_or(&[], Vec::as_slice)
    }

    fn map(&self, node: &NodeProto, place: usize) -> Option<View> {
        self.maps.get(input(node, place)?).copied()
    }

    fn constant(&self, node: &NodeProto, place: usize) -> Option<&'a TensorProto> {
        self.constants.get(input(node, place)?).copied()
    }

    /// An input that is a constant of `count` numbers.
    fn floats(&self, node: &NodeProto, place: usize, count: usize) -> Option<Vec<f32>> {
        floats(self.constant(node, place)?).filter(|values| values.len() == count)
    }

    /// A list that is a constant input, or an attribute in older operator sets. It is empty if it is
    /// left out.
    fn list(&self, node: &NodeProto, place: usize, name: &str) -> Option<Vec<i64>> {
        match input(node, place) {
            Some(_) => integers(self.constant(node, place)?),
            None => Some(attribute(node, name).map_or(Vec::new(), |list| list.ints.clone())),
        }
    }

    /// The same for one number.
    fn number(&self, node: &NodeProto, place: usize, name: &str, default: f32) -> Option<f32> {
        match input(node, place) {
            Some(_) => Some(self.floats(node, place, 1)?[0]),
            None => attribute(node, name).map_or(Some(default), |number| number.f),
        }
    }
}

/// A map's axis for ONNX's, which counts the batch first, or counts back from the end.
fn axis(number: i64) -> Option<usize> {
    match number {
        1..=3 => Some(number as usize - 1),
        -3..=-1 => Some((number + 3) as usize),
        _ => None,
    }
}
