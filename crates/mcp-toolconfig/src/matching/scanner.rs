use std::collections::BTreeMap;

use aho_corasick::{Anchored, automaton::Automaton, dfa::DFA, nfa::contiguous::NFA};

/// Narrows a set of keys to those that occur anywhere in a name.
pub(super) struct Scanner {
    automaton: Kind,
    /// The values of each distinct key.
    values: Vec<Vec<usize>>,
    value_count: usize,
}

enum Kind {
    Fast(DFA),
    Compact(NFA),
}

/// A DFA takes a few hundred bytes for each byte of key.
const MAX_DFA_BYTES: usize = 32 << 10;

impl Scanner {
    /// `None` when there are too few keys to repay an automaton, or too many to build one.
    pub fn new(keys: &[(&str, usize)]) -> Option<Self> {
        if keys.len() < 2 {
            return None;
        }
        // The automaton takes quadratic time over repeats of one key.
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for &(key, value) in keys {
            by_key.entry(key).or_default().push(value);
        }
        let (texts, values): (Vec<_>, Vec<_>) = by_key.into_iter().unzip();
        let automaton = if texts.iter().map(|text| text.len()).sum::<usize>() <= MAX_DFA_BYTES {
            Kind::Fast(DFA::builder().prefilter(false).build(texts).ok()?)
        } else {
            Kind::Compact(NFA::builder().prefilter(false).build(texts).ok()?)
        };
        Some(Self {
            automaton,
            values,
            value_count: keys.len(),
        })
    }

    /// The first candidate that `confirm` has an answer for.
    pub fn find_map<T>(&self, name: &str, confirm: impl FnMut(usize) -> Option<T>) -> Option<T> {
        match &self.automaton {
            Kind::Fast(dfa) => self.scan(dfa, name, confirm),
            Kind::Compact(nfa) => self.scan(nfa, name, confirm),
        }
    }

    /// Steps the automaton directly: on text as short as a name, setting up a search costs more
    /// than running it.
    fn scan<T>(
        &self,
        automaton: &impl Automaton,
        name: &str,
        mut confirm: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let mut state = automaton
            .start_state(Anchored::No)
            .expect("automata are unanchored by default");
        let mut tried = 0;
        for byte in name.bytes() {
            state = automaton.next_state(Anchored::No, state, byte);
            if !automaton.is_match(state) {
                continue;
            }
            for nth in 0..automaton.match_len(state) {
                let values = &self.values[automaton.match_pattern(state, nth).as_usize()];
                tried += values.len();
                // A name that repeats a key would have it confirmed at every repeat: quadratic.
                if tried > self.value_count {
                    return self
                        .values
                        .iter()
                        .flatten()
                        .find_map(|&value| confirm(value));
                }
                if let Some(answer) = values.iter().find_map(|&value| confirm(value)) {
                    return Some(answer);
                }
            }
        }
        None
    }
}
