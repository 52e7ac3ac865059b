//! The insides of the arrays and objects that pass through a filter.

use std::borrow::Cow;

use serde::{
    Serialize,
    ser::{self, SerializeMap, SerializeSeq},
};

use super::{
    filter::Pruning,
    probe::Probe,
    sieve::{Guide, Sieve},
};
use crate::rules::{Cursor, Verdict};

pub(super) enum Compound<Open, Ok> {
    Open(Open),
    /// The value is already written, so its parts are ignored.
    Written(Ok),
}

pub(super) struct Elements<'a, S> {
    out: S,
    guide: &'a Guide<'a>,
    cursor: Cow<'a, Cursor>,
}

impl<'a, S: SerializeSeq> Elements<'a, S> {
    pub(super) fn new(out: S, guide: &'a Guide<'a>, cursor: &'a Cursor) -> Self {
        Self {
            out,
            guide,
            cursor: guide.plan.elements(cursor),
        }
    }

    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, element: &T) -> Result<(), S::Error> {
        self.out
            .serialize_element(&Pruning::new(self.guide, &self.cursor, element))
    }
}

pub(super) struct Members<'a, S> {
    out: S,
    guide: &'a Guide<'a>,
    cursor: &'a Cursor,
    sieve: Sieve,
    /// The key of the map entry at hand.
    key: String,
}

impl<'a, S: SerializeMap> Members<'a, S> {
    #[inline]
    pub(super) fn new(out: S, guide: &'a Guide<'a>, cursor: &'a Cursor) -> Self {
        Self {
            out,
            guide,
            cursor,
            sieve: guide.sieve(cursor),
            key: String::new(),
        }
    }

    #[inline(always)]
    fn add<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), S::Error> {
        match self.sieve.passes(key) {
            true => self.add_as(key, key, value),
            false => Ok(()),
        }
    }

    /// `text` is `key` as JSON spells it.
    #[inline(never)]
    fn add_as<K, T>(&mut self, text: &str, key: &K, value: &T) -> Result<(), S::Error>
    where
        K: Serialize + ?Sized,
        T: Serialize + ?Sized,
    {
        match self
            .guide
            .plan
            .member(self.cursor, text, &Probe::new(value))
        {
            Verdict::Drop => Ok(()),
            Verdict::Keep => self.out.serialize_entry(key, value),
            Verdict::Prune(cursor) => self
                .out
                .serialize_entry(key, &Pruning::new(self.guide, &cursor, value)),
        }
    }

    /// Lends out the key at hand, so that its buffer serves every entry.
    #[inline]
    fn with_key(
        &mut self,
        add: impl FnOnce(&mut Self, &str) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        let key = std::mem::take(&mut self.key);
        let added = add(self, &key);
        self.key = key;
        added
    }
}

macro_rules! end {
    () => {
        #[inline]
        fn end(self) -> Result<S::Ok, S::Error> {
            match self {
                Self::Open(open) => open.out.end(),
                Self::Written(ok) => Ok(ok),
            }
        }
    };
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?) for $open:ident<$out:ident>)*) => {$(
        impl<S: $out> ser::$trait for Compound<$open<'_, S>, S::Ok> {
            type Ok = S::Ok;
            type Error = S::Error;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), S::Error> {
                match self {
                    Self::Open(open) => open.add($($key,)? value),
                    Self::Written(_) => Ok(()),
                }
            }

            end!();
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() for Elements<SerializeSeq>
    SerializeTuple::serialize_element() for Elements<SerializeSeq>
    SerializeTupleStruct::serialize_field() for Elements<SerializeSeq>
    SerializeTupleVariant::serialize_field() for Elements<SerializeSeq>
    SerializeStruct::serialize_field(key) for Members<SerializeMap>
    SerializeStructVariant::serialize_field(key) for Members<SerializeMap>
}

impl<S: SerializeMap> SerializeMap for Compound<Members<'_, S>, S::Ok> {
    type Ok = S::Ok;
    type Error = S::Error;

    /// The key waits for its value, on which the verdict may depend.
    #[inline]
    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), S::Error> {
        if let Self::Open(open) = self {
            Probe::new(key).write_key(&mut open.key);
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        match self {
            Self::Open(open) => open.with_key(|open, text| open.add(text, value)),
            Self::Written(_) => Ok(()),
        }
    }

    #[inline]
    fn serialize_entry<K, T>(&mut self, key: &K, value: &T) -> Result<(), S::Error>
    where
        K: Serialize + ?Sized,
        T: Serialize + ?Sized,
    {
        self.serialize_key(key)?;
        match self {
            Self::Open(open) if open.sieve.passes(&open.key) => {
                open.with_key(|open, text| open.add_as(text, key, value))
            }
            _ => Ok(()),
        }
    }

    end!();
}
