//! What holds of each subschema however a value is pruned.

use super::rules::{Fact, Premises, Rules};

impl Fact {
    const KINDS: usize = 3;

    fn index(self) -> usize {
        match self {
            Self::KeepsPassing(id) => id * Self::KINDS,
            Self::KeepsFailing(id) => id * Self::KINDS + 1,
            Self::EvaluatesAlike(id) => id * Self::KINDS + 2,
        }
    }
}

pub(super) struct Facts {
    refuted: Vec<bool>,
}

impl Facts {
    /// Assumes every fact, then withdraws each one that rests on a false one, in linear time.
    pub(super) fn new(rules: &Rules<'_>) -> Self {
        let nodes = &rules.document.nodes;
        let mut resting_on = vec![Vec::new(); nodes.len() * Fact::KINDS];
        let mut false_facts = Vec::new();
        let mut record = |fact: Fact, needs: Premises| match needs {
            None => false_facts.push(fact.index()),
            Some(needs) => {
                for need in needs {
                    resting_on[need.index()].push(fact.index());
                }
            }
        };
        for (id, node) in nodes.iter().enumerate() {
            for keyword in node.keywords.keys() {
                record(Fact::KeepsPassing(id), rules.to_stay(id, keyword));
                record(Fact::KeepsPassing(id), rules.parts_pass(id, keyword));
                record(Fact::KeepsFailing(id), rules.to_keep_failing(id, keyword));
            }
            record(Fact::EvaluatesAlike(id), rules.to_keep_evaluating(id));
            if node.is_target {
                // A target is always relaxed, and what a changed schema refuses is not known.
                record(Fact::KeepsFailing(id), Some(vec![Fact::KeepsPassing(id)]));
            }
        }
        let mut refuted = vec![false; resting_on.len()];
        while let Some(fact) = false_facts.pop() {
            refuted[fact] = true;
            false_facts.append(&mut resting_on[fact]);
        }
        Self { refuted }
    }

    pub(super) fn meet(&self, needs: Premises) -> bool {
        needs.is_some_and(|needs| needs.iter().all(|need| !self.refuted[need.index()]))
    }
}
