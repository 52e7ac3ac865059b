use std::rc::Rc;

use toml::de::{DeTable, DeValue};

use super::{DEPTH_READ, Node};
use crate::file::{self, FileErrorKind};

pub(super) fn parse(text: &str) -> Result<Node<'_>, FileErrorKind> {
    let root = file::toml::parse_with(text, DeTable::parse)?;
    Ok(node(DeValue::Table(root.into_inner()), DEPTH_READ))
}

fn node(value: DeValue<'_>, depth: usize) -> Node<'_> {
    match value {
        DeValue::String(text) => Node::Text(text),
        DeValue::Integer(number) => Node::Number(number.to_string().into()),
        DeValue::Float(number) => Node::Number(number.to_string().into()),
        DeValue::Boolean(flag) => Node::Bool(flag),
        DeValue::Datetime(time) => Node::Text(time.to_string().into()),
        _ if depth == 0 => Node::Unread,
        DeValue::Array(items) => Node::List(Rc::new(
            items
                .into_iter()
                .map(|item| node(item.into_inner(), depth - 1))
                .collect(),
        )),
        DeValue::Table(table) => {
            let mut members = Vec::from_iter(table);
            members.sort_by_key(|(key, _)| key.span().start);
            let members = members.into_iter();
            Node::Map(Rc::new(
                members
                    .map(|(key, value)| (key.into_inner(), node(value.into_inner(), depth - 1)))
                    .collect(),
            ))
        }
    }
}
