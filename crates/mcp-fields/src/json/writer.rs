//! Writes what a plan keeps of a checked document.

use std::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;

use super::{
    members::{Members, Stop, key},
    node::JsonNode,
    output::Output,
};
use crate::rules::{Cursor, Glance, Kind, Node, Paths, Places, Plan, Verdict};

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
        self.output.push(b'{');
        let _ = object.each_member(&mut |at, value| {
            let verdict = self
                .plan
                .member(cursor, &key(object.index, at.start, at.end), &value);
            if !matches!(verdict, Verdict::Drop) {
                self.output
                    .copy_then(&object.index.text, at.start, at.end, b':');
                self.value(&verdict, value);
                self.output.push(b',');
            }
            ControlFlow::Continue(())
        });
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
    fn members<S: Simd>(&mut self, at: &Places, object: JsonNode<'_, '_, S>) -> usize {
        let (index, text, paths) = (object.index, &object.index.text, self.paths);
        let plain_step = paths.plain_step(at).filter(|_| !index.has_escaped_keys);
        let mut members = Members::new(index, object.start, object.depth);
        loop {
            let start = match members.next() {
                Stop::Key(start) => start,
                Stop::End(end) => {
                    self.output.close_object();
                    return end;
                }
            };
            let glance = match plain_step {
                Some(step) => paths.glance(step, &text.json[start + 1..]),
                None => Glance::Unsure,
            };
            let end = match glance {
                Glance::Nowhere => None,
                Glance::Step {
                    id,
                    key_len,
                    is_end,
                } => {
                    self.found[id as usize] = true;
                    let key = start..start + key_len + 2;
                    let value = object.child(text.value_start(key.end));
                    self.member(key, value, (!is_end).then_some(&Places::at(id)))
                }
                Glance::Unsure => self.any_member(at, start, object),
            };
            if let Some(end) = end {
                members.skip_to(end);
            }
        }
    }

    /// Like [`Self::member`], for one that may not be selected and whose key opens at `start`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any_member<S: Simd>(
        &mut self,
        at: &Places,
        start: usize,
        object: JsonNode<'_, '_, S>,
    ) -> Option<usize> {
        let (index, text) = (object.index, &object.index.text);
        let end = text.string_end(start);
        let is_object = || text.byte(text.value_start(end)) == b'{';
        let written = &text.json[start + 1..end - 1];
        let next = if index.has_escaped_keys && written.contains(&b'\\') {
            self.next_for_escaped(at, &key(index, start, end), is_object())
        } else {
            self.paths.next_for_bytes(at, written, is_object)
        };
        if next.is_empty() {
            return None;
        }
        let mut is_whole = false;
        for id in next.reached() {
            self.found[id as usize] = true;
            is_whole |= self.paths.is_end(id);
        }

        let member_start = self.output.len();
        let value_end = self.member(
            start..end,
            object.child(text.value_start(end)),
            (!is_whole).then_some(&next),
        );
        if !is_whole
            && next.in_links()
            && self.output.len() - member_start == end - start + ":{},".len()
        {
            self.output.truncate(member_start);
        }
        value_end
    }

    #[cold]
    fn next_for_escaped(&self, at: &Places, key: &str, is_object: bool) -> Places {
        self.paths.next(at, key, || is_object)
    }

    /// Writes a member, pruned from `next` or else whole. Returns its end if it is a container.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn member<S: Simd>(
        &mut self,
        key: Range<usize>,
        value: JsonNode<'_, '_, S>,
        next: Option<&Places>,
    ) -> Option<usize> {
        let text = &value.index.text;
        if !matches!(text.byte(value.start), b'[' | b'{') {
            let mut start = key.start;
            if value.start > key.end + ":".len() {
                self.output.copy_then(text, key.start, key.end, b':');
                start = value.start;
            }
            self.output
                .copy_then(text, start, text.scalar_end(value.start), b',');
            return None;
        }
        self.output.copy_then(text, key.start, key.end, b':');
        let end = match next {
            Some(next) => self.along_paths(next, value),
            None => self.whole(value),
        };
        self.output.push(b',');
        Some(end)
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
