//! YAML, built from the parser's events so that `007` stays `007` and aliases are counted.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Member, Node};
use crate::file::FileErrorKind;
use crate::load::budget::{Budget, PER_VALUE};
use crate::secret::printable;

const MAX_DEPTH: usize = 128;
const TOO_DEEP: &str = "nested more than 128 deep";

/// A value, with its size and depth once aliases are expanded.
#[derive(Clone)]
struct Measured<'a> {
    node: Node<'a>,
    size: usize,
    depth: usize,
}

/// A list or map whose end has not come yet. A map's items are keys and values in turn.
#[derive(Default)]
struct Open<'a> {
    anchor: usize,
    items: Vec<Node<'a>>,
    size: usize,
    depth: usize,
}

pub(super) fn parse<'a>(text: &'a str, budget: &Budget) -> Result<Node<'a>, FileErrorKind> {
    let mut anchors: HashMap<usize, Measured<'a>> = HashMap::new();
    let mut open: Vec<Open<'a>> = Vec::new();
    let mut root = Node::Null;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| syntax(error.marker(), error.info()))?;
        let (anchor, value) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return Err(syntax(&span.start, TOO_DEEP));
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open {
                    anchor,
                    ..Open::default()
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open {
                    anchor,
                    items,
                    size,
                    depth,
                } = open.pop().unwrap_or_default();
                let node = if event == Event::MappingEnd {
                    map(items)
                } else {
                    Node::List(Rc::new(items))
                };
                (
                    anchor,
                    Measured {
                        node,
                        size: size + PER_VALUE,
                        depth: depth + 1,
                    },
                )
            }
            Event::Scalar(text, style, anchor, tag) => {
                let size = text.len() + PER_VALUE;
                let is_text =
                    style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let node = if is_text {
                    Node::Text(text)
                } else {
                    plain(text)
                };
                (
                    anchor,
                    Measured {
                        node,
                        size,
                        depth: 0,
                    },
                )
            }
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some(value) if budget.spend(value.size) => (0, value.clone()),
                Some(_) => return Err(FileErrorKind::ExpandsTooFar),
                None => {
                    return Err(syntax(
                        &span.start,
                        "an alias may not stand inside its own anchor",
                    ));
                }
            },
            _ => continue,
        };
        if value.depth > MAX_DEPTH {
            return Err(syntax(&span.start, TOO_DEEP));
        }
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        match (open.last_mut(), value.node) {
            (Some(parent), node) => {
                parent.items.push(node);
                parent.size += value.size;
                parent.depth = parent.depth.max(value.depth);
            }
            (None, Node::Null) => {}
            (None, node) if matches!(root, Node::Null) => root = node,
            (None, _) => {
                return Err(syntax(
                    &span.start,
                    "a second document ends here; keep only one",
                ));
            }
        }
    }
    Ok(root)
}

fn plain(text: Cow<'_, str>) -> Node<'_> {
    match &*text {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null,
        "true" | "True" | "TRUE" => Node::Bool(true),
        "false" | "False" | "FALSE" => Node::Bool(false),
        _ => Node::Text(text),
    }
}

/// Pairs keys with values, and adds those of a `<<` merge that the map does not have itself.
fn map(items: Vec<Node<'_>>) -> Node<'_> {
    let mut members: Vec<Member<'_>> = Vec::new();
    let mut merged = Vec::new();
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match (key.as_scalar(), value) {
            (Some("<<"), Node::List(maps)) => merged.extend(maps.iter().cloned()),
            (Some("<<"), map) => merged.push(map),
            (key, value) => members.push((key.unwrap_or_default().to_owned().into(), value)),
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<_> = members.iter().map(|(key, _)| key.clone()).collect();
        let inherited = merged.iter().flat_map(Node::members);
        members.extend(
            inherited
                .filter(|(key, _)| taken.insert(key.clone()))
                .cloned(),
        );
    }
    Node::Map(Rc::new(members))
}

fn syntax(at: &Marker, message: &str) -> FileErrorKind {
    FileErrorKind::Syntax {
        line: at.line(),
        column: at.col() + 1,
        message: printable(message),
    }
}
