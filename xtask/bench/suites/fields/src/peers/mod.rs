//! The same job on other libraries: parse the selection, check all of the input, write compact JSON.
//!
//! They get the easier form of it. Paths start at the root, and there are no `links`, dotted keys or report.

mod jiter;
mod serde;
mod tape;

use rustc_hash::FxHashMap;

pub type Prune = Box<dyn FnMut(&str, &[u8]) -> Vec<u8>>;

pub const NAMES: [&str; 5] = [
    "serde_json",
    "sonic-rs",
    "sonic-rs DOM",
    "simd-json",
    "jiter",
];

/// In the order of [`NAMES`].
pub fn all() -> [Prune; 5] {
    let mut tape = tape::Reused::default();
    [
        Box::new(serde::serde_json),
        Box::new(serde::sonic),
        Box::new(serde::sonic_dom),
        Box::new(move |fields, json| tape.prune(fields, json)),
        Box::new(jiter::prune),
    ]
}

/// The selection as a tree that borrows its names. One with no children is kept whole.
#[derive(Default)]
pub struct Tree<'a> {
    few: Vec<(&'a str, Tree<'a>)>,
    /// Positions in `few`, once it is too long to search.
    many: FxHashMap<&'a str, usize>,
    wildcard: Option<Box<Tree<'a>>>,
}

impl<'a> Tree<'a> {
    const FEW: usize = 8;

    pub fn parse(fields: &'a str) -> Self {
        let mut root = Self::default();
        for path in fields.split([',']) {
            path.trim().split(['.']).fold(&mut root, Self::child_mut);
        }
        root
    }

    fn child_mut(&mut self, name: &'a str) -> &mut Self {
        if name == "*" {
            return self.wildcard.get_or_insert_default();
        }
        let position = self.position(name).unwrap_or_else(|| {
            self.few.push((name, Self::default()));
            if self.few.len() > Self::FEW {
                let unlisted = self.few.iter().enumerate().skip(self.many.len());
                self.many
                    .extend(unlisted.map(|(position, &(name, _))| (name, position)));
            }
            self.few.len() - 1
        });
        &mut self.few[position].1
    }

    #[inline]
    fn position(&self, key: &str) -> Option<usize> {
        match self.few.len() {
            ..=Self::FEW => self.few.iter().position(|&(name, _)| name == key),
            _ => self.many.get(key).copied(),
        }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.position(key)
            .map(|position| &self.few[position].1)
            .or(self.wildcard.as_deref())
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.few.is_empty() && self.wildcard.is_none()
    }
}

fn new_output(json: &[u8]) -> Vec<u8> {
    Vec::with_capacity((json.len() / 32).max(512))
}

/// Closes a container, each of whose children was written with a comma after it.
#[inline]
fn close(out: &mut Vec<u8>, bracket: u8) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}

#[inline]
fn write_key(out: &mut Vec<u8>, key: &str) {
    if key.bytes().fold(false, |found, byte| {
        found | (byte < b' ' || byte == b'"' || byte == b'\\')
    }) {
        serde_json::to_writer(&mut *out, key).unwrap();
        out.push(b':');
    } else {
        out.push(b'"');
        out.extend_from_slice(key.as_bytes());
        out.extend_from_slice(b"\":");
    }
}

/// Copies one raw value without its white space. Only a container can have any.
#[inline]
fn write_raw(out: &mut Vec<u8>, raw: &[u8]) {
    let (mut copied, mut at) = (0, 0);
    while matches!(raw[0], b'[' | b'{') && at < raw.len() {
        match raw[at] {
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', &raw[at + 1..]).unwrap();
                if raw[at] == b'"' {
                    break;
                }
                at += 1;
            },
            ..=b' ' => {
                if copied < at {
                    out.extend_from_slice(&raw[copied..at]);
                }
                copied = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    out.extend_from_slice(&raw[copied..]);
}
