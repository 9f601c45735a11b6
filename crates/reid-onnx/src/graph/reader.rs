//! Decodes an ONNX file without trusting the lengths in it, which the parser would allocate.

use std::io::Cursor;

use rten_onnx::onnx::ModelProto;
use rten_onnx::protobuf::{
    DecodeMessage, ErrorKind, OwnedValues, ProtobufError, ReadValue, ValueReader,
};

type Result<T> = std::result::Result<T, ProtobufError>;

pub(super) fn decode(bytes: &[u8]) -> Result<ModelProto> {
    ModelProto::decode(Bounded { values: ValueReader::from_buf(bytes), end: bytes.len() as u64 })
}

struct Bounded<'a> {
    values: ValueReader<Cursor<&'a [u8]>>,
    end: u64,
}

impl Bounded<'_> {
    fn checked(&self, length: usize) -> Result<usize> {
        let fits = length as u64 <= self.end.saturating_sub(self.position());
        fits.then_some(length).ok_or(ProtobufError::new(ErrorKind::Eof))
    }
}

impl ReadValue for Bounded<'_> {
    type Types = OwnedValues;

    fn read_i32(&mut self) -> Result<i32> {
        self.values.read_i32()
    }

    fn read_i64(&mut self) -> Result<i64> {
        self.values.read_i64()
    }

    fn read_varint(&mut self) -> Result<u64> {
        self.values.read_varint()
    }

    fn read_bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        self.values.read_bytes(self.checked(length)?)
    }

    fn read_string(&mut self, length: usize) -> Result<String> {
        self.values.read_string(self.checked(length)?)
    }

    fn skip(&mut self, length: usize) -> Result<()> {
        self.values.skip(self.checked(length)?)
    }

    fn position(&self) -> u64 {
        self.values.position()
    }
}
