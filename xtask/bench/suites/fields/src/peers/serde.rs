//! Streaming through serde, for serde_json and sonic-rs, and sonic-rs's arena tree.

use std::{fmt, marker::PhantomData};

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::value::RawValue;
use sonic_rs::{JsonContainerTrait, LazyValue};

use super::{Tree, close, new_output, write_key, write_raw};

pub fn serde_json(fields: &str, json: &[u8]) -> Vec<u8> {
    let mut parser = serde_json::Deserializer::from_str(simdutf8::basic::from_utf8(json).unwrap());
    let mut out = new_output(json);
    Walk::<&RawValue>::new(&Tree::parse(fields), &mut out)
        .deserialize(&mut parser)
        .unwrap();
    parser.end().unwrap();
    out
}

pub fn sonic(fields: &str, json: &[u8]) -> Vec<u8> {
    let mut parser = sonic_rs::Deserializer::from_str(simdutf8::basic::from_utf8(json).unwrap());
    let mut out = new_output(json);
    Walk::<LazyValue>::new(&Tree::parse(fields), &mut out)
        .deserialize(&mut parser)
        .unwrap();
    parser.end().unwrap();
    out
}

pub fn sonic_dom(fields: &str, json: &[u8]) -> Vec<u8> {
    fn write(value: &sonic_rs::Value, tree: &Tree, out: &mut Vec<u8>) {
        if let Some(members) = value.as_object().filter(|_| !tree.is_whole()) {
            out.push(b'{');
            for (key, member) in members {
                if let Some(child) = tree.get(key) {
                    write_key(out, key);
                    write(member, child, out);
                    out.push(b',');
                }
            }
            close(out, b'}');
        } else if let Some(elements) = value.as_array().filter(|_| !tree.is_whole()) {
            out.push(b'[');
            for element in elements {
                write(element, tree, out);
                out.push(b',');
            }
            close(out, b']');
        } else {
            sonic_rs::to_writer(out, value).unwrap();
        }
    }
    let mut out = new_output(json);
    write(
        &sonic_rs::from_slice(json).unwrap(),
        &Tree::parse(fields),
        &mut out,
    );
    out
}

/// A library's type for a value that is checked but left as text.
trait Raw<'de>: Deserialize<'de> {
    fn text(&self) -> &str;
}

impl<'de> Raw<'de> for &'de RawValue {
    fn text(&self) -> &str {
        self.get()
    }
}

impl<'de> Raw<'de> for LazyValue<'de> {
    fn text(&self) -> &str {
        self.as_raw_str()
    }
}

struct Walk<'a, R> {
    tree: &'a Tree<'a>,
    out: &'a mut Vec<u8>,
    raw: PhantomData<R>,
}

impl<'a, R> Walk<'a, R> {
    fn new(tree: &'a Tree<'a>, out: &'a mut Vec<u8>) -> Self {
        Self {
            tree,
            out,
            raw: PhantomData,
        }
    }

    fn scalar<E: Error>(self, value: impl serde::Serialize) -> Result<(), E> {
        serde_json::to_writer(self.out, &value).map_err(E::custom)
    }
}

impl<'de, R: Raw<'de>> DeserializeSeed<'de> for Walk<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        if self.tree.is_whole() {
            R::deserialize(parser).map(|raw| write_raw(self.out, raw.text().as_bytes()))
        } else {
            parser.deserialize_any(self)
        }
    }
}

impl<'de, R: Raw<'de>> Visitor<'de> for Walk<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.out.push(b'{');
        while let Some(child) = members.next_key_seed(Key(self.tree, self.out))? {
            if let Some(child) = child {
                members.next_value_seed(Walk::<R>::new(child, self.out))?;
                self.out.push(b',');
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        close(self.out, b'}');
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        self.out.push(b'[');
        while elements
            .next_element_seed(Walk::<R>::new(self.tree, self.out))?
            .is_some()
        {
            self.out.push(b',');
        }
        close(self.out, b']');
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }
}

/// Looks a key up without allocating, and writes it if it is selected.
struct Key<'a, 'o>(&'a Tree<'a>, &'o mut Vec<u8>);

impl<'de, 'a> DeserializeSeed<'de> for Key<'a, '_> {
    type Value = Option<&'a Tree<'a>>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for Key<'a, '_> {
    type Value = Option<&'a Tree<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.0.get(key).inspect(|_| write_key(self.1, key)))
    }
}
