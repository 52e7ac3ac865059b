//! A serializer that writes nothing, and stops as soon as it can answer one question.
//!
//! It sees a value as serde_json would write it.

use std::fmt::Display;

use serde::{Serialize, Serializer, ser};

use super::{probe::Probe, raw};
use crate::rules::{KeyFilter, Kind, Visit};

pub(super) enum Ask<'a> {
    Kind,
    /// Visit the elements, or the members that pass the filter.
    Children(&'a KeyFilter, Visit<'a>),
    /// Append the value here if it is a string.
    Text(&'a mut String),
}

/// How a look ended. It is an error too, since that is serde's only way to stop early.
#[derive(Debug, thiserror::Error)]
#[error("stopped looking")]
pub(super) enum Stop {
    Kind(Kind),
    Text,
    /// The visitor has seen enough.
    Break,
    /// A tuple or struct variant: an object with this one key.
    Variant(&'static str),
    /// A `RawValue` with this text.
    Raw(String),
    Failed,
}

impl ser::Error for Stop {
    fn custom<T: Display>(_: T) -> Self {
        Self::Failed
    }
}

pub(super) struct Look<'a> {
    pub(super) ask: Ask<'a>,
    pub(super) is_payload: bool,
}

impl<'a> Look<'a> {
    fn open(self, kind: Kind) -> Result<Children<'a>, Stop> {
        match self.ask {
            Ask::Children(filter, visit) => Ok(Children {
                filter: if kind == Kind::Object {
                    filter
                } else {
                    &KeyFilter::ANY
                },
                visit: Some(visit),
                kind,
                key: String::new(),
            }),
            _ => Err(Stop::Kind(kind)),
        }
    }

    fn open_variant(self, variant: &'static str, kind: Kind) -> Result<Children<'a>, Stop> {
        match self.is_payload {
            true => self.open(kind),
            false => Err(Stop::Variant(variant)),
        }
    }
}

macro_rules! leaves {
    ($kind:ident: $($method:ident($($type:ty)?))*) => {$(
        fn $method(self $(, _: $type)?) -> Result<Stop, Stop> {
            Ok(Stop::Kind(Kind::$kind))
        }
    )*};
}

impl<'a> Serializer for Look<'a> {
    type Ok = Stop;
    type Error = Stop;
    type SerializeSeq = Children<'a>;
    type SerializeTuple = Children<'a>;
    type SerializeTupleStruct = Children<'a>;
    type SerializeTupleVariant = Children<'a>;
    type SerializeMap = Children<'a>;
    type SerializeStruct = Children<'a>;
    type SerializeStructVariant = Children<'a>;

    leaves!(Null: serialize_none() serialize_unit() serialize_unit_struct(&'static str));
    leaves!(Scalar: serialize_bool(bool)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128));

    fn serialize_f32(self, number: f32) -> Result<Stop, Stop> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<Stop, Stop> {
        Ok(Stop::Kind(if number.is_finite() {
            Kind::Scalar
        } else {
            Kind::Null
        }))
    }

    fn serialize_char(self, character: char) -> Result<Stop, Stop> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, string: &str) -> Result<Stop, Stop> {
        let Ask::Text(text) = self.ask else {
            return Ok(Stop::Kind(Kind::Scalar));
        };
        text.push_str(string);
        Ok(Stop::Text)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<Stop, Stop> {
        match self.ask {
            Ask::Text(_) => self.serialize_str(&value.to_string()),
            _ => Ok(Stop::Kind(Kind::Scalar)),
        }
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Stop, Stop> {
        self.collect_seq(bytes)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Stop, Stop> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<Stop, Stop> {
        value.serialize(self)
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Stop, Stop> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Stop, Stop> {
        self.open(Kind::Object)?.visit(variant, value)?;
        Ok(Stop::Kind(Kind::Object))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Children<'a>, Stop> {
        self.open(Kind::Array)
    }

    fn serialize_tuple(self, _: usize) -> Result<Children<'a>, Stop> {
        self.open(Kind::Array)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Children<'a>, Stop> {
        self.open(Kind::Array)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Children<'a>, Stop> {
        self.open_variant(variant, Kind::Array)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Children<'a>, Stop> {
        self.open(Kind::Object)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Children<'a>, Stop> {
        match name {
            raw::NUMBER => Err(Stop::Kind(Kind::Scalar)),
            raw::RAW_VALUE => Ok(Children {
                filter: &KeyFilter::ANY,
                visit: None,
                kind: Kind::Scalar,
                key: String::new(),
            }),
            _ => self.open(Kind::Object),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Children<'a>, Stop> {
        self.open_variant(variant, Kind::Object)
    }
}

pub(super) struct Children<'a> {
    filter: &'a KeyFilter,
    /// `None` in a `RawValue`, whose one field is its text.
    visit: Option<Visit<'a>>,
    kind: Kind,
    /// The key of the map entry at hand.
    key: String,
}

impl Children<'_> {
    #[inline(always)]
    fn visit<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Stop> {
        // The filter reads a short key with its closing quote.
        let byte = |at: usize| usize::from(key.as_bytes().get(at).unwrap_or(&b'"') % 16);
        let [first, second] = self.filter.tables();
        match first[byte(0)] & second[byte(1)] {
            0 => Ok(()),
            _ => self.show(key, value),
        }
    }

    #[inline(never)]
    fn show<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Stop> {
        let child = Probe::new(value);
        let Some(visit) = &mut self.visit else {
            let mut json = String::new();
            child.write_key(&mut json);
            return Err(Stop::Raw(json));
        };
        match visit(key, &child).is_break() {
            true => Err(Stop::Break),
            false => Ok(()),
        }
    }
}

macro_rules! children {
    ($($trait:ident::$method:ident($($key:ident)?))*) => {$(
        impl ser::$trait for Children<'_> {
            type Ok = Stop;
            type Error = Stop;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Stop> {
                self.visit([$($key,)? ""][0], value)
            }

            fn end(self) -> Result<Stop, Stop> {
                Ok(Stop::Kind(self.kind))
            }
        }
    )*};
}

children! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(key)
    SerializeStructVariant::serialize_field(key)
}

impl ser::SerializeMap for Children<'_> {
    type Ok = Stop;
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Stop> {
        Probe::new(key).write_key(&mut self.key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
        let key = std::mem::take(&mut self.key);
        self.visit(&key, value)?;
        self.key = key;
        Ok(())
    }

    fn end(self) -> Result<Stop, Stop> {
        Ok(Stop::Kind(self.kind))
    }
}
