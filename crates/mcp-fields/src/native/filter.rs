//! A serializer that passes on to another only what a plan keeps.

use std::fmt::Display;

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{
    compound::{Compound, Elements, Members},
    probe::Probe,
    raw::{self, Raw},
    sieve::Guide,
};
use crate::rules::{Cursor, Verdict};

/// A value with members to leave out, somewhere inside.
pub(super) struct Pruning<'a, T: ?Sized> {
    guide: &'a Guide<'a>,
    cursor: &'a Cursor,
    probe: Probe<'a, T>,
}

impl<'a, T: Serialize + ?Sized> Pruning<'a, T> {
    #[inline]
    pub(super) fn new(guide: &'a Guide<'a>, cursor: &'a Cursor, value: &'a T) -> Self {
        Self {
            guide,
            cursor,
            probe: Probe::new(value),
        }
    }
}

impl<T: Serialize + ?Sized> Serialize for Pruning<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.probe.value.serialize(Filter { out, of: self })
    }
}

struct Filter<'a, S, T: ?Sized> {
    out: S,
    of: &'a Pruning<'a, T>,
}

type Array<'a, S> = Compound<Elements<'a, <S as Serializer>::SerializeSeq>, <S as Serializer>::Ok>;
type Object<'a, S> = Compound<Members<'a, <S as Serializer>::SerializeMap>, <S as Serializer>::Ok>;

impl<'a, S: Serializer, T: Serialize + ?Sized> Filter<'a, S, T> {
    fn array(self, len: Option<usize>) -> Result<Array<'a, S>, S::Error> {
        let out = self.out.serialize_seq(len)?;
        Ok(Compound::Open(Elements::new(
            out,
            self.of.guide,
            self.of.cursor,
        )))
    }

    /// A struct becomes a map too, since how many members stay is known only at the end.
    #[inline]
    fn object(self) -> Result<Object<'a, S>, S::Error> {
        let out = self.out.serialize_map(None)?;
        Ok(Compound::Open(Members::new(
            out,
            self.of.guide,
            self.of.cursor,
        )))
    }

    /// Writes a tuple or struct variant in one go, by serializing the value again as its payload.
    fn variant(self, variant: &'static str) -> Result<S::Ok, S::Error> {
        let Pruning {
            guide,
            cursor,
            probe,
        } = self.of;
        let probe = probe.payload();
        match guide.plan.member(cursor, variant, &probe) {
            Verdict::Keep => probe.value.serialize(self.out),
            Verdict::Drop => self.out.serialize_map(Some(0))?.end(),
            Verdict::Prune(ref cursor) => self.out.collect_map([(
                variant,
                Pruning {
                    guide,
                    cursor,
                    probe,
                },
            )]),
        }
    }
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.out.$method($($argument),*)
        }
    )*};
}

impl<'a, S: Serializer, T: Serialize + ?Sized> Serializer for Filter<'a, S, T> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeSeq = Array<'a, S>;
    type SerializeTuple = Array<'a, S>;
    type SerializeTupleStruct = Array<'a, S>;
    type SerializeTupleVariant = Array<'a, S>;
    type SerializeMap = Object<'a, S>;
    type SerializeStruct = Object<'a, S>;
    type SerializeStructVariant = Object<'a, S>;

    forward! {
        serialize_bool(value: bool) serialize_f32(value: f32) serialize_f64(value: f64)
        serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32)
        serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32)
        serialize_i64(value: i64) serialize_i128(value: i128)
        serialize_u64(value: u64) serialize_u128(value: u128)
        serialize_char(value: char) serialize_str(value: &str) serialize_bytes(value: &[u8])
        serialize_none() serialize_unit() serialize_unit_struct(name: &'static str)
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str)
    }

    fn collect_str<V: Display + ?Sized>(self, value: &V) -> Result<S::Ok, S::Error> {
        self.out.collect_str(value)
    }

    fn is_human_readable(&self) -> bool {
        self.out.is_human_readable()
    }

    fn serialize_some<V: Serialize + ?Sized>(self, value: &V) -> Result<S::Ok, S::Error> {
        self.out
            .serialize_some(&Pruning::new(self.of.guide, self.of.cursor, value))
    }

    fn serialize_newtype_struct<V: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &V,
    ) -> Result<S::Ok, S::Error> {
        self.out
            .serialize_newtype_struct(name, &Pruning::new(self.of.guide, self.of.cursor, value))
    }

    fn serialize_newtype_variant<V: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &V,
    ) -> Result<S::Ok, S::Error> {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Array<'a, S>, S::Error> {
        self.array(len)
    }

    fn serialize_tuple(self, len: usize) -> Result<Array<'a, S>, S::Error> {
        self.array(Some(len))
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Array<'a, S>, S::Error> {
        self.array(Some(len))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Array<'a, S>, S::Error> {
        match self.of.probe.is_payload {
            true => self.array(Some(len)),
            false => self.variant(variant).map(Compound::Written),
        }
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Object<'a, S>, S::Error> {
        self.object()
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Object<'a, S>, S::Error> {
        let Pruning {
            guide,
            cursor,
            probe,
        } = self.of;
        match name {
            raw::NUMBER => probe.value.serialize(self.out).map(Compound::Written),
            raw::RAW_VALUE => {
                let json = probe.raw_json().unwrap_or_default();
                Raw::new(&json)
                    .write_pruned(guide.plan, cursor, self.out)
                    .map(Compound::Written)
            }
            _ => self.object(),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Object<'a, S>, S::Error> {
        match self.of.probe.is_payload {
            true => self.object(),
            false => self.variant(variant).map(Compound::Written),
        }
    }
}
