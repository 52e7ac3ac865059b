//! One pass over a document that sums up what stands at each path, over all rows.

use std::{borrow::Cow, hash::BuildHasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::document::{Document, Kind, unquote};

/// Containers that lie deeper are passed over.
const MAX_DEPTH: usize = 64;
/// Further keys of an object are summed up together, as `*`.
const MAX_MEMBERS: usize = 1000;
/// With this many places, no more keys get one of their own.
const MAX_PLACES: usize = 20_000;

const PACKED_KEY_BYTES: usize = size_of::<u128>();

/// The position of a [`Place`] in its [`Structure`]. A parent's is less than its children's.
pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

/// How a place is reached from its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Step {
    #[default]
    Element,
    Key,
    /// Any key of a map, or any past [`MAX_MEMBERS`].
    AnyKey,
}

/// All the values at one path. Links to other places are [`ROOT`] where there is none.
#[derive(Default)]
pub(super) struct Place<'a> {
    pub(super) parent: Id,
    pub(super) step: Step,
    /// With its quotes. For [`Step::AnyKey`] it is the first such key.
    pub(super) key: &'a str,
    pub(super) count: usize,
    pub(super) bytes: usize,
    /// A bit for each [`Kind`] that was seen, except for empty strings.
    kinds: u8,
    pub(super) has_empty_string: bool,
    /// Where the first value that is not null, empty or a container starts.
    pub(super) sample: Option<usize>,
    pub(super) objects: usize,
    /// How many keys have a place of their own.
    pub(super) members: usize,
    pub(super) element: Id,
    pub(super) any_key: Id,
    pub(super) is_map: bool,
    /// The least and the most elements of an array.
    pub(super) lengths: Option<(usize, usize)>,
    /// The member that came first in the last object here, and the one that followed this member.
    /// Rows repeat their keys in order, so this saves most look-ups.
    first: Id,
    next: Id,
    /// The first bytes of `key`, and a mask of those that it has, to compare without a call.
    head: u128,
    head_mask: u128,
}

impl Place<'_> {
    pub(super) fn has(&self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub(super) fn name(&self) -> Cow<'_, str> {
        match self.step {
            Step::Element => Cow::Borrowed(""),
            Step::Key => unquote(self.key),
            Step::AnyKey => Cow::Borrowed("*"),
        }
    }
}

/// The places of a document. A sequence of documents is read as an array of them.
pub(super) struct Structure<'a> {
    pub(super) places: Vec<Place<'a>>,
}

impl<'a> Structure<'a> {
    pub(super) fn of(document: &'a Document<'a>) -> Self {
        let mut walk = Walk {
            document,
            json: document.json.as_bytes(),
            marks: document.marks(),
            places: Vec::with_capacity(128),
            by_key: HashTable::with_capacity(128),
            hasher: RandomState::default(),
        };
        walk.places.push(Place::default());
        if document.is_sequence {
            let element = walk.element_of(ROOT);
            let mut start = 0;
            while start < walk.json.len() {
                let end = walk.value(element, start, 0);
                start = document.skip_spaces(end.unwrap_or_else(|| document.node(start, 0).end()));
            }
            let count = walk.places[element].count;
            walk.places[ROOT].lengths = Some((count, count));
            walk.places[element].bytes = walk.json.len();
        } else {
            walk.value(ROOT, 0, 0);
        }
        walk.places[ROOT].bytes = walk.json.len();
        Self {
            places: walk.places,
        }
    }

    /// The dotted path from the root to a place.
    pub(super) fn path(&self, mut id: Id) -> String {
        let mut steps = Vec::new();
        while id != ROOT {
            let place = &self.places[id];
            if place.step != Step::Element {
                steps.push(place.name());
            }
            id = place.parent;
        }
        steps.reverse();
        steps.join(".")
    }
}

struct Walk<'a> {
    document: &'a Document<'a>,
    json: &'a [u8],
    marks: &'a [u64],
    places: Vec<Place<'a>>,
    /// The places of keys, by their parent and key.
    by_key: HashTable<Id>,
    hasher: RandomState,
}

/// The bit of [`Place::kinds`] for a value's first byte.
static KIND_BITS: [u8; 256] = {
    let (mut bits, mut byte) = ([0; 256], 0);
    while byte < 256 {
        bits[byte] = 1 << Kind::of(byte as u8) as u8;
        byte += 1;
    }
    bits
};

impl<'a> Walk<'a> {
    /// Counts the value at `start` for a place. Returns its end if it is a container.
    #[inline(always)]
    fn value(&mut self, id: Id, start: usize, depth: usize) -> Option<usize> {
        let (byte, place) = (self.json[start], &mut self.places[id]);
        place.count += 1;
        if place.kinds & KIND_BITS[usize::from(byte)] == 0 {
            self.new_kind(id, start);
        }
        (byte | 0x20 == b'{').then(|| match byte {
            _ if depth >= MAX_DEPTH => self.document.node(start, depth).end(),
            b'{' => self.object(id, start, depth),
            _ => self.array(id, start, depth),
        })
    }

    #[cold]
    fn new_kind(&mut self, id: Id, start: usize) {
        let (place, kind) = (&mut self.places[id], Kind::of(self.json[start]));
        if self.json[start..].starts_with(b"\"\"") {
            place.has_empty_string = true;
            return;
        }
        place.kinds |= 1 << kind as u8;
        if matches!(kind, Kind::Boolean | Kind::Number | Kind::String) {
            place.sample.get_or_insert(start);
        }
    }

    fn object(&mut self, id: Id, open: usize, depth: usize) -> usize {
        let mut at = Document::next_mark(self.marks, open + 1);
        let place = &mut self.places[id];
        place.objects += 1;
        let (mut previous, mut guess) = (ROOT, place.first);
        while self.json[at] == b'"' {
            let (member, key_len) = if guess != ROOT && self.is_at(at, &self.places[guess]) {
                (guess, self.places[guess].key.len())
            } else {
                self.look_up(id, open, previous, at, depth)
            };
            let start = self.value_start(at + key_len);
            let end = self.value(member, start, depth + 1);
            let next = Document::next_mark(self.marks, end.unwrap_or(at + 1));
            let place = &mut self.places[member];
            place.bytes += next - at;
            (previous, guess, at) = (member, place.next, next);
        }
        at + 1
    }

    #[inline(always)]
    fn is_at(&self, at: usize, place: &Place<'_>) -> bool {
        let (text, key) = (&self.json[at..], place.key.as_bytes());
        match (text.first_chunk(), key.last_chunk::<PACKED_KEY_BYTES>()) {
            (Some(head), _) if u128::from_le_bytes(*head) & place.head_mask != place.head => false,
            (Some(_), None) => true,
            (Some(_), Some(tail)) if key.len() <= 2 * PACKED_KEY_BYTES => {
                text.get(..key.len()).and_then(<[u8]>::last_chunk) == Some(tail)
            }
            _ => text.starts_with(key),
        }
    }

    #[inline(always)]
    fn value_start(&self, key_end: usize) -> usize {
        match self.json[key_end..] {
            [b':', b'!'..=b'~', ..] => key_end + 1,
            [b':', _, b'!'..=b'~', ..] => key_end + 2,
            _ => self
                .document
                .skip_spaces(self.document.skip_spaces(key_end) + 1),
        }
    }

    /// The place and the length of the key at `at`, in the object at `open`.
    #[inline(never)]
    fn look_up(
        &mut self,
        id: Id,
        open: usize,
        previous: Id,
        at: usize,
        depth: usize,
    ) -> (Id, usize) {
        let key = self.document.node(at, depth + 1).written();
        let place = &mut self.places[id];
        if place.members == 0 && place.any_key == ROOT {
            let is_row = place.step == Step::Element && id != ROOT;
            place.is_map = self.document.node(open, depth).is_map(is_row);
        }
        let named = if place.is_map {
            None
        } else {
            self.named(id, key)
        };
        let Some(member) = named else {
            if self.places[id].any_key == ROOT {
                self.places[id].any_key = self.add(id, Step::AnyKey, key);
            }
            return (self.places[id].any_key, key.len());
        };
        match previous {
            ROOT => self.places[id].first = member,
            _ => self.places[previous].next = member,
        }
        (member, key.len())
    }

    /// The place of `key` in `parent`, unless it is new and there are too many.
    fn named(&mut self, parent: Id, key: &'a str) -> Option<Id> {
        let hash = self.hasher.hash_one((parent, key));
        let is_same = |&id: &Id| self.places[id].parent == parent && self.places[id].key == key;
        if let Some(&id) = self.by_key.find(hash, is_same) {
            return Some(id);
        }
        if self.places[parent].members >= MAX_MEMBERS || self.places.len() >= MAX_PLACES {
            return None;
        }
        self.places[parent].members += 1;
        let id = self.add(parent, Step::Key, key);
        let rehash = |&id: &Id| {
            self.hasher
                .hash_one((self.places[id].parent, self.places[id].key))
        };
        self.by_key.insert_unique(hash, id, rehash);
        Some(id)
    }

    fn array(&mut self, id: Id, open: usize, depth: usize) -> usize {
        let (mut at, mut length) = (self.document.skip_spaces(open + 1), 0);
        if self.json[at] != b']' {
            let element = self.element_of(id);
            loop {
                let end = self.value(element, at, depth + 1);
                length += 1;
                if length == 1
                    && end.is_none()
                    && let Some((more, close)) = self.only_numbers(at)
                {
                    self.places[element].count += more;
                    (length, at) = (1 + more, close);
                    break;
                }
                let end = end.unwrap_or_else(|| self.document.node(at, depth + 1).end());
                at = self.document.skip_spaces(end);
                if self.json[at] == b']' {
                    break;
                }
                at = self.document.skip_spaces(at + 1);
            }

            self.places[element].bytes += at - open;
        }
        let (least, most) = self.places[id].lengths.get_or_insert((length, length));
        (*least, *most) = (length.min(*least), length.max(*most));
        at + 1
    }

    /// If an array has only numbers from `start` on, how many follow the first, and where it closes.
    fn only_numbers(&self, start: usize) -> Option<(usize, usize)> {
        let close = Document::next_mark(self.marks, start);
        let elements = &self.json[start..close];
        // `true`, `false` and `null` each have one of these letters.
        (self.json[close] == b']' && memchr::memchr3(b'"', b'u', b'l', elements).is_none())
            .then(|| (memchr::memchr_iter(b',', elements).count(), close))
    }

    fn element_of(&mut self, id: Id) -> Id {
        if self.places[id].element == ROOT {
            self.places[id].element = self.add(id, Step::Element, "");
        }
        self.places[id].element
    }

    fn add(&mut self, parent: Id, step: Step, key: &'a str) -> Id {
        let (mut head, mut mask, len) = (
            [0; PACKED_KEY_BYTES],
            [0; PACKED_KEY_BYTES],
            key.len().min(PACKED_KEY_BYTES),
        );
        head[..len].copy_from_slice(&key.as_bytes()[..len]);
        mask[..len].fill(u8::MAX);
        self.places.push(Place {
            parent,
            step,
            key,
            head: u128::from_le_bytes(head),
            head_mask: u128::from_le_bytes(mask),
            ..Place::default()
        });
        self.places.len() - 1
    }
}
