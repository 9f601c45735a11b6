//! The saved form of a proposal: lists of whole numbers, in as few bytes as each needs.

use std::collections::HashMap;
use std::sync::Arc;

use reid_core::{Result, Span, State, Time};

use super::leg::{Leg, Trim};
use super::numbering::Numbering;
use super::proposal::{Known, Proposal, Role, Tie};
use crate::link::Evidence;

const KIND: &str = "proposal";
const VERSION: u32 = 2;

impl Proposal {
    /// Its saved form.
    pub fn to_state(&self) -> State {
        let mut out = Writer::default();
        out.list(&self.legs, |out, leg| {
            [&leg.camera, &leg.track].into_iter().for_each(|text| out.text(text));
            out.list(leg.span, Writer::span);
            out.real(leg.clear_seconds);
            out.list(leg.person, Writer::count);
            out.list(leg.name.as_deref(), Writer::text);
        });
        out.list(&self.ties, Writer::tie);
        out.list(&self.known, |out, (&person, known)| {
            out.count(person);
            out.list(known.name.as_deref(), Writer::text);
            out.list(known.group.as_deref(), Writer::text);
            out.count(known.is_returning.into());
        });
        out.list(&self.trims, |out, (&(leg, span), &trim)| {
            out.count(leg);
            out.span(span);
            out.list(if let Trim::To(seen) = trim { Some(seen) } else { None }, Writer::span);
        });
        let version = match &self.numbering {
            Numbering::ByLeg(given) => {
                out.list(given, |out, (&slot, &number)| {
                    out.count(slot);
                    out.count(number);
                });
                VERSION
            }
            Numbering::InOrder(given) => {
                out.list(given.iter().copied(), Writer::count);
                1
            }
        };
        State::new(KIND, version).with_bytes("numbers", out.bytes)
    }

    /// Reads [that](Self::to_state).
    pub fn from_state(state: &State) -> Result<Self> {
        state.check(KIND, VERSION)?;
        let mut reader = Reader { bytes: state.bytes("numbers")?, texts: Vec::new() };
        let proposal = reader
            .proposal(state.version())
            .filter(|own| reader.bytes.is_empty() && own.check().is_ok());
        proposal.ok_or_else(|| state.damaged("its parts do not add up"))
    }
}

#[derive(Default)]
struct Writer<'a> {
    bytes: Vec<u8>,
    texts: HashMap<&'a str, usize>,
}

impl<'a> Writer<'a> {
    /// Unsigned LEB128.
    fn whole(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn count(&mut self, count: usize) {
        self.whole(count as u64);
    }

    fn real(&mut self, real: f32) {
        self.whole(real.to_bits().into());
    }

    fn time(&mut self, time: Time) {
        self.whole(time.micros() as u64);
    }

    fn span(&mut self, span: Span) {
        [span.start(), span.end()].into_iter().for_each(|time| self.time(time));
    }

    /// Texts are numbered as they first come, and only then spelt out.
    fn text(&mut self, text: &'a str) {
        let next = self.texts.len();
        let number = *self.texts.entry(text).or_insert(next);
        self.count(number);
        if number == next {
            self.count(text.len());
            self.bytes.extend(text.as_bytes());
        }
    }

    /// An `Option` is a list too.
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        write: impl Fn(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.count(items.len());
        items.for_each(|item| write(self, item));
    }

    fn tie(&mut self, tie: &'a Tie) {
        tie.legs.into_iter().for_each(|leg| self.count(leg));
        tie.moments.into_iter().for_each(|moment| self.time(moment));
        self.real(tie.log_odds);
        self.real(tie.evidence.prior());
        self.list(Vec::from_iter(tie.evidence.shares()), |out, (cue, share)| {
            out.text(cue);
            out.real(share);
        });
        self.count(match tie.role {
            Role::Link => 0,
            Role::NearMiss => 1,
            Role::LongShot => 2,
            Role::Alternative(link) => 3 + link,
        });
        self.count(tie.is_whole.into());
    }
}

/// Each method gives `None` if the bytes are damaged.
struct Reader<'a> {
    bytes: &'a [u8],
    texts: Vec<Arc<str>>,
}

impl Reader<'_> {
    fn whole(&mut self) -> Option<u64> {
        let length = self.bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
        let bytes = self.bytes.split_off(..length)?.iter();
        Some(bytes.rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)))
    }

    fn count(&mut self) -> Option<usize> {
        self.whole()?.try_into().ok()
    }

    fn real(&mut self) -> Option<f32> {
        Some(f32::from_bits(self.whole()?.try_into().ok()?))
    }

    fn time(&mut self) -> Option<Time> {
        Some(Time::from_micros(self.whole()? as i64))
    }

    fn span(&mut self) -> Option<Span> {
        Some(Span::between(self.time()?, self.time()?))
    }

    fn text(&mut self) -> Option<Arc<str>> {
        let number = self.count()?;
        if number == self.texts.len() {
            let length = self.count()?;
            self.texts.push(str::from_utf8(self.bytes.split_off(..length)?).ok()?.into());
        }
        self.texts.get(number).cloned()
    }

    fn list<T, L: FromIterator<T>>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<L> {
        (0..self.count()?).map(|_| read(self)).collect()
    }

    fn option<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.count()? == 0 { Some(None) } else { read(self).map(Some) }
    }

    fn proposal(&mut self, version: u32) -> Option<Proposal> {
        let (legs, ties) = (self.list(Self::leg)?, self.list(Self::tie)?);
        let known = self.list(|own| {
            let person = own.count()?;
            let [name, group] = [own.option(Self::text)?, own.option(Self::text)?];
            Some((person, Known::new(name.as_deref(), group.as_deref(), own.count()? > 0)))
        })?;
        let trims = self.list(|own| {
            let leg = (own.count()?, own.span()?);
            Some((leg, own.option(Self::span)?.map_or(Trim::Duplicate, Trim::To)))
        })?;
        let numbering = match version {
            1 => Numbering::InOrder(self.list(Self::count)?),
            _ => Numbering::ByLeg(self.list(|own| Some((own.count()?, own.count()?)))?),
        };
        Some(Proposal { legs, ties, known, trims, numbering })
    }

    fn leg(&mut self) -> Option<Leg> {
        Some(Leg {
            camera: self.text()?,
            track: self.text()?,
            span: self.option(Self::span)?,
            clear_seconds: self.real()?,
            person: self.option(Self::count)?,
            name: self.option(Self::text)?,
            is_certain: false,
            trim: None,
        })
    }

    fn tie(&mut self) -> Option<Tie> {
        let (legs, moments) = ([self.count()?, self.count()?], [self.time()?, self.time()?]);
        let (log_odds, mut evidence) = (self.real()?, Evidence::new(self.real()?));
        for _ in 0..self.count()? {
            evidence.add(&self.text()?, self.real()?);
        }
        let role = match self.count()? {
            0 => Role::Link,
            1 => Role::NearMiss,
            2 => Role::LongShot,
            number => Role::Alternative(number - 3),
        };
        Some(Tie { legs, moments, log_odds, evidence, role, is_whole: self.count()? > 0 })
    }
}
