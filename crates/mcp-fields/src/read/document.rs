//! The JSON in a text, and a way to step through it that builds no tree.

use std::{borrow::Cow, iter};

use crate::{
    Pruned, Selection, Shape,
    json::{Indexed, index_all},
};

/// One JSON document, or several with line breaks between them.
pub(super) struct Document<'a> {
    pub(super) json: &'a str,
    /// Where `json` starts in the whole text.
    pub(super) offset: usize,
    /// The text before and after `json`, such as a heading or a code fence.
    pub(super) around: [&'a str; 2],
    pub(super) is_sequence: bool,
    index: Box<dyn Indexed + 'a>,
}

impl<'a> Document<'a> {
    /// `None` unless most of `text` is objects or arrays that stand on lines of their own.
    pub(super) fn find(text: &'a str) -> Option<Self> {
        /// A heading may start with a bracket too, as `[1 of 3]` does.
        const ATTEMPTS: usize = 3;

        let is_padding = |c: char| matches!(c, ' ' | '\t' | '\r' | '\n' | '\u{FEFF}');
        let mut end = text.trim_end_matches(is_padding).len();
        while !text[..end].ends_with(['}', ']']) {
            let line = memchr::memrchr(b'\n', &text.as_bytes()[..end])?;
            end = text[..line].trim_end_matches(is_padding).len();
        }
        let breaks = memchr::memchr_iter(b'\n', &text.as_bytes()[..end]);
        let mut blank_until = 0;
        let starts = iter::once(0).chain(breaks).filter_map(|line| {
            if line < blank_until {
                return None;
            }
            blank_until = end - text[line..end].trim_start_matches(is_padding).len();
            Some(blank_until)
        });
        let content = text.trim_matches(is_padding).len();
        starts
            .take_while(|start| end - start > content / 2)
            .filter(|&start| text[start..].starts_with(['{', '[']))
            .take(ATTEMPTS)
            .find_map(|start| {
                let (index, documents) = index_all(&text[start..end])?;
                Some(Self {
                    json: &text[start..end],
                    offset: start,
                    around: [&text[..start], &text[end..]]
                        .map(|text| text.trim_matches(is_padding)),
                    is_sequence: documents > 1,
                    index,
                })
            })
    }

    pub(super) fn marks(&self) -> &[u64] {
        self.index.marks()
    }

    /// The value or key at `start`, which has `depth` containers around it.
    pub(super) fn node(&self, start: usize, depth: usize) -> Node<'_> {
        Node {
            document: self,
            start,
            depth,
        }
    }

    /// Each top-level value.
    pub(super) fn roots(&self) -> Values<'_> {
        Values(Some(self.node(0, 0)))
    }

    pub(super) fn prune(&self, fields: &Selection, shape: Shape) -> Pruned {
        let pruned = if self.is_sequence {
            fields.prune_json_lines(self.json, shape)
        } else {
            fields.prune_json(self.json, shape)
        };
        pruned.expect("the document was checked")
    }

    /// The first position from `at` on that is not white space, or the end.
    #[inline]
    pub(super) fn skip_spaces(&self, mut at: usize) -> usize {
        let json = self.json.as_bytes();
        while json.get(at).is_some_and(|&byte| byte <= b' ') {
            at += 1;
            while json[at..].starts_with(b"    ") {
                at += 4;
            }
        }
        at
    }

    /// The first bracket or key from `at` on, which must be inside a container.
    #[inline]
    pub(super) fn next_mark(marks: &[u64], at: usize) -> usize {
        let mut block = at / 64;
        let mut bits = marks[block] & u64::MAX << (at % 64);
        while bits == 0 {
            block += 1;
            bits = marks[block];
        }
        block * 64 + bits.trailing_zeros() as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The kind of the value that starts with `byte`.
    pub(super) const fn of(byte: u8) -> Self {
        match byte {
            b'n' => Self::Null,
            b't' | b'f' => Self::Boolean,
            b'"' => Self::String,
            b'[' => Self::Array,
            b'{' => Self::Object,
            _ => Self::Number,
        }
    }
}

/// A value or a key in a document.
#[derive(Clone, Copy)]
pub(super) struct Node<'d> {
    document: &'d Document<'d>,
    pub(super) start: usize,
    depth: usize,
}

impl<'d> Node<'d> {
    pub(super) fn kind(self) -> Kind {
        Kind::of(self.document.json.as_bytes()[self.start])
    }

    pub(super) fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    pub(super) fn end(self) -> usize {
        self.document.index.value_end(self.start, self.depth)
    }

    /// The JSON as it is written.
    pub(super) fn written(self) -> &'d str {
        &self.document.json[self.start..self.end()]
    }

    pub(super) fn compact(self) -> String {
        self.document.index.compact(self.start, self.end())
    }

    /// The text of a string, and anything else as it is written.
    pub(super) fn text(self) -> Cow<'d, str> {
        match self.kind() {
            Kind::String => unquote(self.written()),
            _ => Cow::Borrowed(self.written()),
        }
    }

    /// The elements of an array.
    pub(super) fn elements(self) -> Values<'d> {
        let start = self.document.skip_spaces(self.start + 1);
        let is_empty = self.document.json.as_bytes()[start] == b']';
        Values((!is_empty).then(|| self.document.node(start, self.depth + 1)))
    }

    /// The keys of an object.
    pub(super) fn keys(self) -> impl Iterator<Item = Key<'d>> {
        let (document, marks, mut at) = (self.document, self.document.marks(), self.start + 1);
        iter::from_fn(move || {
            loop {
                let node = document.node(Document::next_mark(marks, at), self.depth + 1);
                match document.json.as_bytes()[node.start] {
                    b'"' => {
                        at = node.start + 1;
                        return Some(Key(node));
                    }
                    b'}' => return None,
                    _ => at = node.end(),
                }
            }
        })
    }

    /// Whether an object's keys look like data, such as ids, rather than the names of fields.
    /// A row of an array is taken for a map only on strong evidence.
    pub(super) fn is_map(self, is_row: bool) -> bool {
        /// So many keys with values of one kind are a map, however they are spelt.
        const KEYS_OF_ANY_MAP: usize = 200;
        const MIN_NUMBERED_KEYS: usize = 8;
        const MIN_SIMILAR_VALUES: usize = 16;

        let (mut kind, mut count) = (None, 0);
        let (mut all_ids, mut all_numbered) = (true, true);
        let (mut last_first_key, mut alike) = (None, 0);
        for key in self.keys().take(KEYS_OF_ANY_MAP) {
            let (name, value) = (key.0.text(), key.value());
            if value.kind() != Kind::Null && *kind.get_or_insert(value.kind()) != value.kind() {
                return false;
            }
            let digits = name.bytes().filter(u8::is_ascii_digit).count();
            all_numbered &= digits > 0;
            all_ids &= digits == name.len() || name.len() >= 8 && digits * 3 >= name.len();
            if value.kind() == Kind::Object {
                let first_key = value.keys().next().map(Key::written);
                alike += usize::from(first_key.is_some() && first_key == last_first_key);
                last_first_key = first_key;
            }
            count += 1;
        }
        let is_likely = count == KEYS_OF_ANY_MAP
            || count >= MIN_NUMBERED_KEYS && all_numbered
            || count >= MIN_SIMILAR_VALUES && alike * 2 > count;
        count > 0 && all_numbered && all_ids || is_likely && !is_row
    }
}

/// The key of an object's member.
#[derive(Clone, Copy)]
pub(super) struct Key<'d>(Node<'d>);

impl<'d> Key<'d> {
    /// With its quotes.
    pub(super) fn written(self) -> &'d str {
        self.0.written()
    }

    pub(super) fn text(self) -> Cow<'d, str> {
        self.0.text()
    }

    /// Rules most keys out without finding their end.
    pub(super) fn may_start(self, path: &str) -> bool {
        let first = self.0.document.json.as_bytes()[self.0.start + 1];
        matches!(first, b'\\' | b'"') || path.as_bytes().first() == Some(&first)
    }

    pub(super) fn value(self) -> Node<'d> {
        let document = self.0.document;
        let colon = document.skip_spaces(self.0.end());
        document.node(document.skip_spaces(colon + 1), self.0.depth)
    }
}

/// The elements of an array, or the documents of a sequence.
pub(super) struct Values<'d>(Option<Node<'d>>);

impl<'d> Iterator for Values<'d> {
    type Item = Node<'d>;

    fn next(&mut self) -> Option<Node<'d>> {
        let node = self.0?;
        let document = node.document;
        let after = document.skip_spaces(node.end());
        self.0 = match document.json.as_bytes().get(after) {
            None | Some(b']') => None,
            Some(b',') => Some(document.node(document.skip_spaces(after + 1), node.depth)),
            Some(_) => Some(document.node(after, node.depth)),
        };
        Some(node)
    }
}

/// The text of a JSON string. One with a lone surrogate is not text, and is given as written.
pub(super) fn unquote(string: &str) -> Cow<'_, str> {
    let inside = &string[1..string.len() - 1];
    if inside.as_bytes().contains(&b'\\')
        && let Ok(text) = serde_json::from_str(string)
    {
        return Cow::Owned(text);
    }
    Cow::Borrowed(inside)
}
