//! Writes what a plan keeps of a checked document.

use fearless_simd::prelude::*;

use super::{
    members::{Members, Stop, key},
    node::JsonNode,
    output::Output,
};
use crate::rules::{Cursor, KeyFilter, Kind, Node, Paths, Places, Plan, Verdict};

pub(super) struct Writer<'w> {
    plan: &'w Plan<'w>,
    paths: &'w Paths,
    output: &'w mut Output,
    /// By step of the plan's paths, whether a key led to it.
    pub(super) found: Vec<bool>,
}

impl<'w> Writer<'w> {
    pub(super) fn new(plan: &'w Plan<'w>, output: &'w mut Output) -> Self {
        Self {
            plan,
            paths: plan.paths(),
            output,
            found: vec![false; plan.paths().len()],
        }
    }

    /// Writes a value that is not dropped.
    pub(super) fn value<S: Simd>(&mut self, verdict: &Verdict, node: JsonNode<'_, '_, S>) {
        match (verdict, node.kind()) {
            (Verdict::Prune(Cursor::Paths(at)), Kind::Object | Kind::Array) => {
                _ = self.along_paths(at, node)
            }
            (Verdict::Prune(cursor), Kind::Array) => {
                self.value(
                    &Verdict::Prune(self.plan.elements(cursor).into_owned()),
                    node,
                );
            }
            (Verdict::Prune(cursor), Kind::Object) => node.index.text.simd.vectorize(
                #[cfg_attr(not(debug_assertions), inline(always))]
                || self.outer_object(cursor, node),
            ),
            _ => _ = self.whole(node),
        }
    }

    /// Writes a wrapper, or a root that holds rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outer_object<S: Simd>(&mut self, cursor: &Cursor, object: JsonNode<'_, '_, S>) {
        let text = &object.index.text;
        let mut members = Members::new(object.index, object.start, object.depth, &KeyFilter::ANY);
        self.output.push(b'{');
        while let Stop::Key(start) = members.next() {
            let end = text.string_end(start);
            let value = object.child(text.value_start(end));
            let verdict = self
                .plan
                .member(cursor, &key(object.index, start, end), &value);
            if !matches!(verdict, Verdict::Drop) {
                self.output.copy_then(text, start, end, b':');
                self.value(&verdict, value);
                self.output.push(b',');
            }
        }
        self.output.close_object();
    }

    /// Writes an object or array in a record, and returns its end. Nearly all the time goes here.
    ///
    /// Arrays are copied up to each object in them, however deep, so only objects recurse, and those
    /// no further than a path is long.
    fn along_paths<S: Simd>(&mut self, at: &Places, node: JsonNode<'_, '_, S>) -> usize {
        let index = node.index;
        index.text.simd.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                let filter = self.paths.filter(at);
                let (mut copied, mut mark, mut depth) = (node.start, node.start, node.depth);
                loop {
                    let mut end = mark + 1;
                    match index.text.byte(mark) {
                        b'[' => depth += 1,
                        b']' => depth -= 1,
                        _ => {
                            if copied == mark {
                                self.output.push(b'{');
                            } else {
                                self.output.copy_between(index, copied, end);
                            }
                            end = self.members(
                                at,
                                &filter,
                                JsonNode {
                                    index,
                                    start: mark,
                                    depth,
                                },
                            );
                            copied = end;
                        }
                    }
                    if depth == node.depth {
                        if copied < end {
                            self.output.copy_between(index, copied, end);
                        }
                        return end;
                    }
                    mark = index.next_mark(end);
                }
            },
        )
    }

    /// Writes an object from after its opening bracket, and returns its end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn members<S: Simd>(
        &mut self,
        at: &Places,
        filter: &KeyFilter,
        object: JsonNode<'_, '_, S>,
    ) -> usize {
        let (index, text, paths) = (object.index, &object.index.text, self.paths);
        let mut members = Members::new(index, object.start, object.depth, filter);
        loop {
            let key_start = match members.next() {
                Stop::Key(start) => start,
                Stop::End(end) => {
                    self.output.close_object();
                    return end;
                }
            };
            let key_end = text.string_end(key_start);
            let value = object.child(text.value_start(key_end));
            let is_object = || value.kind() == Kind::Object;
            let next = if index.has_escaped_keys {
                paths.next(at, &key(index, key_start, key_end), is_object)
            } else {
                paths.next_for_bytes(
                    at,
                    &text.json.as_bytes()[key_start + 1..key_end - 1],
                    is_object,
                )
            };
            if next.is_empty() {
                continue;
            }
            let mut is_whole = false;
            for id in next.reached() {
                self.found[id as usize] = true;
                is_whole |= paths.is_end(id);
            }

            let member_start = self.output.len();
            self.output.copy_then(text, key_start, key_end, b':');
            if !matches!(text.byte(value.start), b'[' | b'{') {
                self.output
                    .copy_then(text, value.start, text.scalar_end(value.start), b',');
                continue;
            }
            let value_start = self.output.len();
            members.skip_to(if is_whole {
                self.whole(value)
            } else {
                self.along_paths(&next, value)
            });
            if !is_whole && next.in_links() && self.output.len() - value_start == "{}".len() {
                self.output.truncate(member_start);
            } else {
                self.output.push(b',');
            }
        }
    }

    /// Writes all of a value, and returns its end.
    fn whole<S: Simd>(&mut self, node: JsonNode<'_, '_, S>) -> usize {
        node.index.text.simd.vectorize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                let end = node.end();
                self.output.copy_compact(node.index, node.start, end);
                end
            },
        )
    }
}
