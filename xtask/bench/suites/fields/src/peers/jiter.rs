use jiter::{Jiter, JiterError, Peek};

use super::{Tree, close, new_output, write_key, write_raw};

pub fn prune(fields: &str, json: &[u8]) -> Vec<u8> {
    // jiter does not check the encoding of what it skips.
    simdutf8::basic::from_utf8(json).unwrap();
    let (mut parser, mut out) = (Jiter::new(json), new_output(json));
    let first = parser.peek().unwrap();
    value(&mut parser, first, &Tree::parse(fields), &mut out).unwrap();
    parser.finish().unwrap();
    out
}

fn value(parser: &mut Jiter, peek: Peek, tree: &Tree, out: &mut Vec<u8>) -> Result<(), JiterError> {
    match peek {
        Peek::Object if !tree.is_whole() => {
            out.push(b'{');
            let mut next = parser.known_object()?;
            while let Some(key) = next {
                if let Some(child) = tree.get(key) {
                    write_key(out, key);
                    let peek = parser.peek()?;
                    value(parser, peek, child, out)?;
                    out.push(b',');
                } else {
                    parser.next_skip()?;
                }
                next = parser.next_key()?;
            }
            close(out, b'}');
        }
        Peek::Array if !tree.is_whole() => {
            out.push(b'[');
            let mut next = parser.known_array()?;
            while let Some(peek) = next {
                value(parser, peek, tree, out)?;
                out.push(b',');
                next = parser.array_step()?;
            }
            close(out, b']');
        }
        _ => {
            let start = parser.current_index();
            parser.known_skip(peek)?;
            write_raw(out, parser.slice_to_current(start));
        }
    }
    Ok(())
}
