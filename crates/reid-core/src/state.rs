//! The saved form of a component.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use crate::{Error, ErrorKind, Matrix, Result};

/// A saved parameter.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number from 0 up.
    Count(u64),
    /// A finite number.
    Number(f64),
    /// Text.
    Text(String),
    /// Several values.
    List(Vec<Value>),
}

/// A type that a [`State`] can hold as a parameter.
pub trait Parameter: Sized {
    /// The saved form.
    fn to_value(&self) -> Value;

    /// Reads the saved form, or gives `None` if `value` is something else.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! parameter {
    ($type:ty, $variant:ident, $save:expr, $read:expr) => {
        impl Parameter for $type {
            fn to_value(&self) -> Value {
                Value::$variant($save(self))
            }

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(inner) = value { $read(inner) } else { None }
            }
        }
    };
}

parameter!(bool, Bool, bool::clone, |flag: &bool| Some(*flag));
parameter!(u64, Count, u64::clone, |count: &u64| Some(*count));
parameter!(usize, Count, |count: &usize| *count as u64, |count: &u64| (*count).try_into().ok());
parameter!(f64, Number, f64::clone, |number: &f64| Some(*number));
parameter!(f32, Number, |number: &f32| f64::from(*number), |number: &f64| Some(*number as f32));
parameter!(String, Text, String::clone, |text: &String| Some(text.clone()));

impl<T: Parameter> Parameter for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().map(T::from_value).collect()
    }
}

impl Parameter for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

/// A component as it is saved: a kind, a version, parameters, tensors, bytes and its parts' states.
///
/// ```
/// use reid_core::{Matrix, State};
///
/// let state = State::new("my-metric", 1)
///     .with_parameter("power", 0.5_f64)
///     .with_tensor("weights", Matrix::zeros(1, 8));
/// assert_eq!(state.parameter::<f64>("power")?, 0.5);
/// assert_eq!(state.tensor("weights")?.ncols(), 8);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    kind: String,
    version: u32,
    parameters: BTreeMap<String, Value>,
    tensors: BTreeMap<String, Matrix>,
    bytes: BTreeMap<String, Arc<[u8]>>,
    children: Vec<State>,
}

impl State {
    /// An empty state. `kind` finds the loader, and `version` tells it which form to expect.
    pub fn new(kind: &str, version: u32) -> Self {
        let (parameters, tensors, bytes, children) = Default::default();
        Self { kind: kind.to_owned(), version, parameters, tensors, bytes, children }
    }

    /// Adds a parameter.
    #[must_use]
    pub fn with_parameter(mut self, name: &str, value: impl Parameter) -> Self {
        self.parameters.insert(name.to_owned(), value.to_value());
        self
    }

    /// Adds a tensor.
    #[must_use]
    pub fn with_tensor(mut self, name: &str, tensor: Matrix) -> Self {
        self.tensors.insert(name.to_owned(), tensor);
        self
    }

    /// Adds bytes in a format of their own, such as a network's file. Release 0.1 cannot read a model
    /// that has some.
    #[must_use]
    pub fn with_bytes(mut self, name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.bytes.insert(name.to_owned(), bytes.into());
        self
    }

    /// Adds the state of a part, after those already there.
    #[must_use]
    pub fn with_child(mut self, child: State) -> Self {
        self.children.push(child);
        self
    }

    /// The name under which the loader is registered.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The version of this kind's saved form.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// A parameter. Fails if it is missing or of another type.
    pub fn parameter<T: Parameter>(&self, name: &str) -> Result<T> {
        let value = self.parameters.get(name).and_then(T::from_value);
        value.ok_or_else(|| self.damaged(format!("parameter `{name}` is missing or malformed")))
    }

    /// A tensor. Fails if it is missing.
    pub fn tensor(&self, name: &str) -> Result<&Matrix> {
        self.tensors.get(name).ok_or_else(|| self.damaged(format!("tensor `{name}` is missing")))
    }

    /// The bytes of that name. Fails if they are missing.
    pub fn bytes(&self, name: &str) -> Result<&[u8]> {
        let bytes = self.bytes.get(name).map(Arc::as_ref);
        bytes.ok_or_else(|| self.damaged(format!("the bytes `{name}` are missing")))
    }

    /// The state of a part. Fails if it is missing.
    pub fn child(&self, index: usize) -> Result<&State> {
        self.children.get(index).ok_or_else(|| self.damaged(format!("part {index} is missing")))
    }

    /// All parameters, sorted by name.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.parameters.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// All tensors, sorted by name.
    pub fn tensors(&self) -> impl Iterator<Item = (&str, &Matrix)> {
        self.tensors.iter().map(|(name, tensor)| (name.as_str(), tensor))
    }

    /// All bytes, sorted by name.
    pub fn all_bytes(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.bytes.iter().map(|(name, bytes)| (name.as_str(), bytes.as_ref()))
    }

    /// The states of all parts.
    pub fn children(&self) -> &[State] {
        &self.children
    }

    /// Fails unless this is a `kind`, saved in a version up to `newest`.
    pub fn check(&self, kind: &str, newest: u32) -> Result<()> {
        if self.kind != kind {
            return Err(self.damaged(format!("a `{kind}` belongs in its place")));
        }
        if self.version > newest {
            let message = format!(
                "`{kind}` was saved in version {}, and this program reads up to {newest}; upgrade it",
                self.version
            );
            return Err(Error::new(ErrorKind::NewerVersion, message));
        }
        Ok(())
    }

    /// The error for a loader that finds `problem` in this state.
    pub fn damaged(&self, problem: impl Display) -> Error {
        Error::new(ErrorKind::Damaged, format!("the saved `{}` is damaged: {problem}", self.kind))
    }
}
