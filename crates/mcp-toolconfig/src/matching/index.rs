use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{
    glob::{Glob, has_wildcard},
    scanner::Scanner,
    trie::Trie,
};

/// Texts to match names against, each with a number of the caller's.
///
/// Searches offer the number of each match to `accept` until it takes one, and return that one.
/// A number may be offered more than once.
#[derive(Default)]
pub(crate) struct Index {
    literals: FxHashMap<Box<str>, Vec<usize>>,
    /// A bit for each literal's length, which spares hashing most names that are not there.
    lengths: u64,
    wildcards: Option<Box<Wildcards>>,
}

fn length_bit(text: &str) -> u64 {
    1 << (text.len() % 64)
}

impl Index {
    pub fn literals<'t>(texts: impl IntoIterator<Item = (usize, &'t str)>) -> Self {
        let mut index = Self::default();
        for (number, text) in texts {
            index.lengths |= length_bit(text);
            index.literals.entry(text.into()).or_default().push(number);
        }
        index
    }

    pub fn globs<'t>(texts: impl IntoIterator<Item = (usize, &'t str)>) -> Self {
        let (globs, literals): (Vec<_>, Vec<_>) =
            texts.into_iter().partition(|(_, text)| has_wildcard(text));
        Self {
            wildcards: (!globs.is_empty()).then(|| Box::new(Wildcards::new(&globs))),
            ..Self::literals(literals)
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lengths == 0 && !self.has_wildcards()
    }

    #[inline]
    pub fn has_wildcards(&self) -> bool {
        self.wildcards.is_some()
    }

    #[inline]
    pub fn find(&self, name: &str, accept: &mut impl FnMut(usize) -> bool) -> Option<usize> {
        self.find_literal(name, accept)
            .or_else(|| self.wildcards.as_ref()?.find(name, accept))
    }

    #[inline]
    pub fn find_literal(
        &self,
        name: &str,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if self.lengths & length_bit(name) == 0 {
            return None;
        }
        self.literals
            .get(name)?
            .iter()
            .copied()
            .find(|&number| accept(number))
    }
}

/// Globs, each filed under one piece of literal text that every name it matches must hold.
struct Wildcards {
    globs: Vec<(usize, Glob)>,
    by_start: Trie<false>,
    by_end: Trie<true>,
    by_inner: Option<Scanner>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Place {
    Start,
    End,
    Inner,
}

/// The literal runs of a pattern that has a wildcard.
fn keys(pattern: &str) -> impl Iterator<Item = (Place, &str)> {
    let mut runs = pattern.split(['*', '?']);
    let ends = [(Place::Start, runs.next()), (Place::End, runs.next_back())];
    ends.into_iter()
        .filter_map(|(place, run)| Some((place, run?)))
        .chain(runs.map(|run| (Place::Inner, run)))
        .filter(|(_, run)| !run.is_empty())
}

impl Wildcards {
    fn new(patterns: &[(usize, &str)]) -> Self {
        /// Scanning a whole name costs about as much as trying this many globs.
        const SCAN_COST: usize = 4;

        let mut sharers = FxHashMap::<_, usize>::default();
        for key in patterns.iter().flat_map(|(_, pattern)| keys(pattern)) {
            *sharers.entry(key).or_default() += 1;
        }
        let (mut starts, mut ends, mut inner) = (Vec::new(), Vec::new(), Vec::new());
        for (glob, (_, pattern)) in patterns.iter().enumerate() {
            let cheapest = keys(pattern).min_by_key(|key @ &(place, run)| {
                let scan = if place == Place::Inner { SCAN_COST } else { 0 };
                (sharers[key] + scan, place, Reverse(run.len()))
            });
            match cheapest.unwrap_or((Place::Start, "")) {
                (Place::Start, run) => starts.push((run, glob)),
                (Place::End, run) => ends.push((run, glob)),
                (Place::Inner, run) => inner.push((run, glob)),
            }
        }
        let by_inner = Scanner::new(&inner);
        if by_inner.is_none() {
            starts.extend(inner.iter().map(|&(_, glob)| ("", glob)));
        }
        Self {
            globs: patterns
                .iter()
                .map(|&(number, pattern)| (number, Glob::new(pattern)))
                .collect(),
            by_start: Trie::new(starts),
            by_end: Trie::new(ends),
            by_inner,
        }
    }

    fn find(&self, name: &str, accept: &mut impl FnMut(usize) -> bool) -> Option<usize> {
        let mut confirm = |glob: usize| {
            let (number, glob) = &self.globs[glob];
            (glob.matches(name) && accept(*number)).then_some(*number)
        };
        self.by_start
            .find_map(name, &mut confirm)
            .or_else(|| self.by_end.find_map(name, &mut confirm))
            .or_else(|| self.by_inner.as_ref()?.find_map(name, &mut confirm))
    }
}
