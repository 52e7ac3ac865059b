use simd_json::{Buffers, Node, StaticNode, Tape};

use super::{Tree, close, new_output, write_key};

/// simd-json's tape, with every buffer kept between calls. It parses in place, so the input is copied.
#[derive(Default)]
pub struct Reused {
    copy: Vec<u8>,
    buffers: Buffers,
    tape: Option<Tape<'static>>,
}

impl Reused {
    pub fn prune(&mut self, fields: &str, json: &[u8]) -> Vec<u8> {
        json.clone_into(&mut self.copy);
        let mut tape = self.tape.take().unwrap_or_else(Tape::null).reset();
        simd_json::fill_tape(&mut self.copy, &mut self.buffers, &mut tape).unwrap();
        let mut out = new_output(json);
        value(&tape.0, &Tree::parse(fields), &mut out);
        self.tape = Some(tape.reset());
        out
    }
}

fn size(node: &Node) -> usize {
    match node {
        Node::Object { count, .. } | Node::Array { count, .. } => count + 1,
        _ => 1,
    }
}

fn value(nodes: &[Node], tree: &Tree, out: &mut Vec<u8>) {
    let mut at = 1;
    match nodes[0] {
        Node::Object { len, .. } => {
            out.push(b'{');
            for _ in 0..len {
                let Node::String(key) = nodes[at] else {
                    unreachable!("keys are strings")
                };
                if let Some(child) = if tree.is_whole() {
                    Some(tree)
                } else {
                    tree.get(key)
                } {
                    write_key(out, key);
                    value(&nodes[at + 1..], child, out);
                    out.push(b',');
                }
                at += 1 + size(&nodes[at + 1]);
            }
            close(out, b'}');
        }
        Node::Array { len, .. } => {
            out.push(b'[');
            for _ in 0..len {
                value(&nodes[at..], tree, out);
                out.push(b',');
                at += size(&nodes[at]);
            }
            close(out, b']');
        }
        Node::String(text) => sonic_rs::to_writer(out, text).unwrap(),
        Node::Static(StaticNode::Null) => out.extend_from_slice(b"null"),
        Node::Static(StaticNode::Bool(flag)) => serde_json::to_writer(out, &flag).unwrap(),
        Node::Static(StaticNode::I64(number)) => serde_json::to_writer(out, &number).unwrap(),
        Node::Static(StaticNode::U64(number)) => serde_json::to_writer(out, &number).unwrap(),
        Node::Static(StaticNode::F64(number)) => serde_json::to_writer(out, &number).unwrap(),
    }
}
