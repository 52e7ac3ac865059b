//! JSON with comments. The whole file is checked, but only the parts that can hold servers become a
//! tree: `~/.claude.json` is mostly megabytes of history.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Node;
use crate::file::{self, FileErrorKind};
use crate::load::layout::KEYS_READ;

/// Deeper than anything that an entry uses.
const DEPTH_READ: usize = 8;

type IsWorkspace<'w> = &'w dyn Fn(&str) -> bool;

pub(super) fn parse<'a>(
    text: &'a str,
    is_workspace: IsWorkspace<'_>,
) -> Result<Node<'a>, FileErrorKind> {
    // Most files are plain JSON, and need no copy.
    if let Ok(root) = parse_plain(text, is_workspace) {
        return Ok(root);
    }
    // A lone carriage return ends a comment too. Offsets stay the same.
    let mut plain = text.replace('\r', "\n");
    if json_strip_comments::strip(&mut plain).is_err() {
        // It stops right after blanking the slash.
        let slash = plain
            .bytes()
            .zip(text.bytes())
            .rposition(|(new, old)| old == b'/' && new != old)
            .unwrap_or(0);
        let earlier = parse_plain(&plain[..slash], is_workspace)
            .err()
            .filter(|error| !error.is_eof());
        return Err(match earlier {
            Some(error) => file::json_syntax(&error, &plain, text),
            None => file::syntax(text, slash, "a `/` outside quotes must start a comment"),
        });
    }
    if plain.trim().is_empty() {
        return Ok(Node::Null);
    }
    match parse_plain(&plain, is_workspace) {
        Ok(root) => Ok(owned(&root)),
        Err(error) => Err(file::json_syntax(&error, &plain, text)),
    }
}

fn parse_plain<'a>(text: &'a str, is_workspace: IsWorkspace<'_>) -> serde_json::Result<Node<'a>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    if !text.trim_start().starts_with('{') {
        IgnoredAny::deserialize(&mut parser)?;
        return parser.end().map(|()| Node::Unread);
    }
    let members = Outline::Root(is_workspace).deserialize(&mut parser)?;
    parser.end()?;
    let is_object =
        |part: &Part<'_>| !matches!(part, Part::Raw(raw) if !raw.get().starts_with('{'));
    let may_be_bare_map = members
        .iter()
        .all(|(key, part)| key != "mcpServers" && (is_object(part) || key.starts_with('$')));
    Ok(map(members, DEPTH_READ, &|key| {
        may_be_bare_map || KEYS_READ.contains(&key)
    }))
}

fn map<'a>(members: Members<'a>, depth: usize, is_read: &dyn Fn(&str) -> bool) -> Node<'a> {
    let members = members.into_iter().map(|(key, part)| {
        let value = match part {
            Part::Projects(members) => map(members, depth, &|_| true),
            Part::Project(members) => map(members, depth, &|key| KEYS_READ.contains(&key)),
            Part::Raw(raw) if is_read(&key) => node(raw, depth).unwrap_or(Node::Unread),
            Part::Raw(_) => Node::Unread,
        };
        (key, value)
    });
    Node::Map(Rc::new(members.collect()))
}

/// Fails only on text with half a surrogate pair, which JavaScript writes and Rust cannot hold.
fn node(raw: &RawValue, depth: usize) -> serde_json::Result<Node<'_>> {
    let text = raw.get();
    Ok(match text.as_bytes().first() {
        Some(b'{' | b'[') if depth == 0 => Node::Unread,
        Some(b'{') => {
            let members =
                Outline::Plain.deserialize(&mut serde_json::Deserializer::from_str(text))?;
            map(members, depth - 1, &|_| true)
        }
        Some(b'[') => {
            let items = serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter();
            Node::List(Rc::new(
                items
                    .map(|item| node(item, depth - 1).unwrap_or(Node::Unread))
                    .collect(),
            ))
        }
        Some(b'"') => Node::Text(serde_json::from_str::<Text<'_>>(text)?.0),
        Some(b'n') => Node::Null,
        Some(b't' | b'f') => Node::Bool(text == "true"),
        _ => Node::Number(text.into()),
    })
}

fn owned(node: &Node<'_>) -> Node<'static> {
    let copy = |text: &str| Cow::Owned(text.to_owned());
    match node {
        Node::Null => Node::Null,
        Node::Unread => Node::Unread,
        Node::Bool(flag) => Node::Bool(*flag),
        Node::Number(text) => Node::Number(copy(text)),
        Node::Text(text) => Node::Text(copy(text)),
        Node::List(items) => Node::List(Rc::new(items.iter().map(owned).collect())),
        Node::Map(members) => Node::Map(Rc::new(
            members
                .iter()
                .map(|(key, value)| (copy(key), owned(value)))
                .collect(),
        )),
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

type Members<'a> = Vec<(Cow<'a, str>, Part<'a>)>;

enum Part<'a> {
    Raw(&'a RawValue),
    Projects(Members<'a>),
    Project(Members<'a>),
}

/// Splits an object into its members, going down through `projects` in the same pass.
/// Any other value has none, so no error quotes it.
#[derive(Clone, Copy)]
enum Outline<'w> {
    Root(IsWorkspace<'w>),
    Projects(IsWorkspace<'w>),
    Plain,
}

impl<'de> DeserializeSeed<'de> for Outline<'_> {
    type Value = Members<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! no_members {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }
    )*};
}

impl<'de> Visitor<'de> for Outline<'_> {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(Text(key)) = map.next_key()? {
            let part = match self {
                Self::Root(is_workspace) if key == "projects" => {
                    Part::Projects(map.next_value_seed(Self::Projects(is_workspace))?)
                }
                Self::Projects(is_workspace) if is_workspace(&key) => {
                    Part::Project(map.next_value_seed(Self::Plain)?)
                }
                // Another project. A key that is no path may belong to a server named `projects`.
                Self::Projects(_) if key.contains(['/', '\\']) => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
                // With `arbitrary_precision`, a number arrives as a map.
                _ if key == "$serde_json::private::Number" => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
                _ => Part::Raw(map.next_value()?),
            };
            members.push((key, part));
        }
        Ok(members)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Vec::new())
    }

    no_members!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64),
        visit_str(&str)
    );
}
