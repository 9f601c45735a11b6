//! What a network takes.

use std::collections::HashSet;

use reid_core::{Error, ErrorKind, Result};
use rten_onnx::onnx::{DataType, Dimension, TypeProtoTensor, ValueInfoProto};

use super::Graph;
use super::nodes::{integer_tensor, node, to};

/// The width and height of a crop, where a file leaves them free.
const USUAL_SIZE: (usize, usize) = (128, 256);

/// In one batch. It bounds the memory that a file can ask for.
const MOST_PIXELS: usize = 1 << 24;

/// A batch of three-channel images.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Input {
    pub(crate) batch: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) channels_last: bool,
}

impl Input {
    pub(crate) fn shape(&self) -> [usize; 4] {
        let Self { batch, width, height, channels_last } = *self;
        if channels_last { [batch, height, width, 3] } else { [batch, 3, height, width] }
    }

    pub(crate) fn values_per_image(&self) -> usize {
        3 * self.width * self.height
    }
}

impl Graph {
    /// The network's input. A free batch holds one crop, and free sides take the `wanted` size.
    pub(crate) fn input(&self, wanted: Option<(usize, usize)>) -> Result<Input> {
        let input = self.input_or(wanted.unwrap_or(USUAL_SIZE))?;
        let Input { width, height, .. } = input;
        if wanted.is_some_and(|wanted| wanted != (width, height)) {
            let problem = format!("is fixed by the network, at {width} wide and {height} high");
            return Err(Error::parameter("size", problem));
        }
        Ok(input)
    }

    /// The same, but fixed sides may differ from the `free` ones.
    pub(crate) fn input_or(&self, free: (usize, usize)) -> Result<Input> {
        let sizes = self.declared_sizes()?;
        let (batch, height, width, channels_last) = match sizes[..] {
            [batch, Some(3), height, width] => (batch, height, width, false),
            [batch, height, width, Some(3)] => (batch, height, width, true),
            // Hugging Face's exports leave even the channels free.
            [batch, None, height, width] if height.is_some() == width.is_some() => {
                (batch, height, width, false)
            }
            _ => {
                let shown = |size: &Option<usize>| size.map_or("any".into(), |n| n.to_string());
                return Err(Error::input(format!(
                    "the network takes the shape [{}], and color images have [batch, 3, height, \
                     width] or [batch, height, width, 3]",
                    Vec::from_iter(sizes.iter().map(shown)).join(", ")
                )));
            }
        };
        let (width, height) = (width.unwrap_or(free.0), height.unwrap_or(free.1));
        let input = Input { batch: batch.unwrap_or(1), width, height, channels_last };
        if !(1..=MOST_PIXELS).contains(&input.batch.saturating_mul(width).saturating_mul(height)) {
            let shape = input.shape();
            let message = format!("an input must have 1 to {MOST_PIXELS} pixels, unlike {shape:?}");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(input)
    }

    /// Declares `input` as the only shape taken, and drops the shapes that followed from the old one.
    pub(crate) fn fix_input(&mut self, input: &Input) {
        let fixed = |size: usize| Dimension { dim_value: Some(size as i64), dim_param: None };
        for place in self.input_places() {
            let tensor = tensor_type(&mut self.proto.input[place]);
            if let Some(shape) = tensor.and_then(|tensor| tensor.shape.as_mut()) {
                shape.dim = input.shape().map(fixed).to_vec();
            }
        }
        self.proto.value_info.clear();
        self.proto.output.iter_mut().filter_map(tensor_type).for_each(|tensor| tensor.shape = None);
    }

    pub(crate) fn input_names(&self) -> impl Iterator<Item = &str> {
        let places = self.input_places().into_iter();
        places.map(|at| self.proto.input[at].name.as_deref().unwrap_or_default())
    }

    /// Takes the input `name` off the list, if there is one. [`supply`](Self::supply) it afterwards.
    pub(crate) fn take_input(&mut self, name: &str) -> Option<ValueInfoProto> {
        let place =
            self.proto.input.iter().position(|input| input.name.as_deref() == Some(name))?;
        Some(self.proto.input.remove(place))
    }

    /// Makes a former input a constant, with `row` repeated to fill `shape` where the input's own is
    /// free.
    pub(crate) fn supply(&mut self, mut input: ValueInfoProto, row: &[usize], shape: &[usize]) {
        let name = input.name.clone().unwrap_or_default();
        let tensor = tensor_type(&mut input).cloned().unwrap_or_default();
        let declared = tensor.shape.unwrap_or_default().dim;
        let size = |(at, &size)| declared.get(at).and_then(fixed_size).unwrap_or(size);
        let shape = Vec::from_iter(shape.iter().enumerate().map(size));
        let [once, sizes, filled] =
            ["row", "shape", "filled"].map(|part| format!("reid/{name}/{part}"));
        self.proto.initializer.extend([integer_tensor(&once, row), integer_tensor(&sizes, &shape)]);
        let fill = node("Expand", &[&once, &sizes], &filled, None);
        let cast = node("Cast", &[&filled], &name, to(tensor.elem_type.unwrap_or(DataType::INT64)));
        self.proto.node.splice(..0, [fill, cast]);
    }

    /// Casts the outputs that are declared as other numbers to 32-bit floats. That renames them.
    pub(crate) fn give_floats(&mut self) {
        for output in &mut self.proto.output {
            let kind = tensor_type(output).and_then(|tensor| tensor.elem_type.as_mut());
            let Some(kind) = kind.filter(|kind| **kind != DataType::FLOAT) else { continue };
            *kind = DataType::FLOAT;
            let old = output.name.take().unwrap_or_default();
            let new = output.name.insert(format!("reid/floats/{old}"));
            self.proto.node.push(node("Cast", &[&old], new, to(DataType::FLOAT)));
        }
    }

    /// The size of each axis of the one input, unless it is free.
    fn declared_sizes(&self) -> Result<Vec<Option<usize>>> {
        let inputs =
            Vec::from_iter(self.input_places().into_iter().map(|at| &self.proto.input[at]));
        let [input] = inputs[..] else {
            let names = Vec::from_iter(self.input_names());
            let message = format!("the network must take images alone, and takes {names:?}");
            return Err(Error::input(message));
        };
        let tensor = input.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref());
        let declared = tensor.and_then(|tensor| tensor.elem_type.zip(tensor.shape.as_ref()));
        match declared {
            Some((DataType::FLOAT, shape)) => Ok(shape.dim.iter().map(fixed_size).collect()),
            Some((other, _)) => Err(Error::input(format!(
                "the network takes numbers of type {other}: export it with 32-bit floats"
            ))),
            None => Err(Error::input("the network does not declare the shape of its input")),
        }
    }

    /// Older exporters list the weights among the inputs. These are the others.
    fn input_places(&self) -> Vec<usize> {
        let weights = self.proto.initializer.iter().map(|tensor| &tensor.name);
        let weights = weights.collect::<HashSet<_>>();
        let inputs = self.proto.input.iter().enumerate();
        inputs.filter(|(_, input)| !weights.contains(&input.name)).map(|(at, _)| at).collect()
    }
}

fn fixed_size(axis: &Dimension) -> Option<usize> {
    axis.dim_value?.try_into().ok().filter(|&size| size > 0)
}

fn tensor_type(value: &mut ValueInfoProto) -> Option<&mut TypeProtoTensor> {
    value.r#type.as_mut()?.tensor_type.as_mut()
}
