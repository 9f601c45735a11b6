//! A [`State`] as JSON, with its tensors and bytes set aside and referred to by number.

use reid_core::{Error, Matrix, Result, State, Value};
use serde_json::{Map, Number, Value as Json, json};

/// What the JSON refers to by number.
#[derive(Default)]
pub(crate) struct Attachments<'a> {
    pub(crate) tensors: Vec<&'a Matrix>,
    pub(crate) bytes: Vec<&'a [u8]>,
}

/// The JSON of `state`. Its tensors and bytes are added to `attached`.
pub(crate) fn write<'a>(state: &'a State, attached: &mut Attachments<'a>) -> Result<Json> {
    let mut parameters = Map::new();
    for (name, value) in state.parameters() {
        let refuse = || Error::parameter(name, format!("of `{}` is not finite", state.kind()));
        parameters.insert(name.to_owned(), write_value(value).ok_or_else(refuse)?);
    }
    let mut numbers = Map::new();
    for (name, tensor) in state.tensors() {
        let place = format!("tensor `{name}` of `{}`", state.kind());
        tensor.view().check_finite().map_err(|error| error.at(place))?;
        numbers.insert(name.to_owned(), attached.tensors.len().into());
        attached.tensors.push(tensor);
    }
    // Keys are sorted, so the text is the same whether or not serde_json keeps insertion order.
    let mut json = json!({});
    for (name, bytes) in state.all_bytes() {
        json["bytes"][name] = attached.bytes.len().into();
        attached.bytes.push(bytes);
    }
    let children = state.children().iter().map(|child| write(child, attached));
    json["children"] = children.collect::<Result<Vec<_>>>()?.into();
    json["kind"] = state.kind().into();
    json["parameters"] = parameters.into();
    json["tensors"] = numbers.into();
    json["version"] = state.version().into();
    Ok(json)
}

/// The state in `json`, or `None` if it is malformed. Each attachment can be taken once.
pub(crate) fn read(
    json: &Json,
    tensors: &mut [Option<Matrix>],
    bytes: &mut [Option<&[u8]>],
) -> Option<State> {
    let mut state = State::new(json["kind"].as_str()?, json["version"].as_u64()?.try_into().ok()?);
    for (name, value) in json["parameters"].as_object()? {
        state = state.with_parameter(name, read_value(value)?);
    }
    for (name, number) in json["tensors"].as_object()? {
        state = state.with_tensor(name, take(tensors, number)?);
    }
    for (name, number) in json["bytes"].as_object().into_iter().flatten() {
        state = state.with_bytes(name, take(bytes, number)?);
    }
    for child in json["children"].as_array()? {
        state = state.with_child(read(child, tensors, bytes)?);
    }
    Some(state)
}

fn take<T>(attachments: &mut [Option<T>], number: &Json) -> Option<T> {
    attachments.get_mut(usize::try_from(number.as_u64()?).ok()?)?.take()
}

fn write_value(value: &Value) -> Option<Json> {
    Some(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Count(count) => (*count).into(),
        Value::Number(number) => Number::from_f64(*number)?.into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(write_value).collect::<Option<Vec<_>>>()?.into(),
        _ => return None,
    })
}

fn read_value(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) if number.is_f64() => Value::Number(number.as_f64()?),
        Json::Number(number) => Value::Count(number.as_u64()?),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => Value::List(items.iter().map(read_value).collect::<Option<_>>()?),
        Json::Null | Json::Object(_) => return None,
    })
}
