//! All the conditions on a row, nested by which of them one element of an array must meet.

use std::iter;

use super::{
    condition::Test,
    document::{Kind, Node},
    lists::{List, Row},
    path,
};

/// A shared array is looked for in this many steps of a path. Each can cost a pass over the rows.
const MAX_STEPS: usize = 16;

pub(super) struct Filter<'t>(Vec<Clause<'t>>);

#[derive(Clone)]
struct Clause<'t> {
    /// From the row, or from the element that the enclosing group is about.
    path: &'t str,
    demand: Requirement<'t>,
}

#[derive(Clone)]
enum Requirement<'t> {
    Test(&'t Test<'t>),
    /// One element meets them all. The id is that of the braces, if they were typed.
    Group(Option<usize>, Vec<Clause<'t>>),
}

impl<'t> Filter<'t> {
    pub(super) fn new(tests: &'t [Test<'t>]) -> Self {
        let mut clauses = Vec::new();
        for test in tests {
            insert(&mut clauses, test, test.path, 0);
        }
        Self(clauses)
    }

    pub(super) fn keeps(&self, row: Row<'_>) -> bool {
        self.0.iter().all(|clause| {
            clause.holds(row.value)
                || matches!((&clause.demand, row.key), (Requirement::Test(test), Some(key)) if test.holds_for_key(key))
        })
    }

    /// The filter in which conditions that pass through the same array must be met by one element.
    /// `None` if there are none such.
    pub(super) fn by_one_element(&self, list: &List<'_>) -> Option<Self> {
        let mut has_merged = false;
        let clauses = merge(self.0.clone(), list, None, &mut has_merged);
        has_merged.then_some(Self(clauses))
    }

    /// As a `where`, with `row_path` before each path.
    pub(super) fn spelling(&self, row_path: &str) -> String {
        spell(&self.0, row_path)
    }
}

/// Adds `test` inside those of its groups from `depth` on. `path` is what is left of its path.
fn insert<'t>(clauses: &mut Vec<Clause<'t>>, test: &'t Test<'t>, path: &'t str, depth: usize) {
    let Some(group) = test.condition.groups.get(depth) else {
        let demand = Requirement::Test(test);
        return clauses.push(Clause { path, demand });
    };
    // Braces that open outside the rows bind nothing in them.
    let Some(outer) = path.strip_suffix(&group.inner_path) else {
        return insert(clauses, test, path, depth + 1);
    };
    let (outer, inner) = (outer.trim_end_matches('.'), &path[outer.len()..]);
    if let Some(last) = clauses.last_mut()
        && let Requirement::Group(id, members) = &mut last.demand
        && (last.path, *id) == (outer, Some(group.id))
    {
        return insert(members, test, inner, depth + 1);
    }
    let mut members = Vec::new();
    insert(&mut members, test, inner, depth + 1);
    clauses.push(Clause {
        path: outer,
        demand: Requirement::Group(Some(group.id), members),
    });
}

impl<'t> Clause<'t> {
    fn holds(&self, node: Node<'_>) -> bool {
        match &self.demand {
            Requirement::Test(test) => test.holds_at(node, self.path),
            Requirement::Group(_, members) => path::any_whole(node, self.path, &mut |value| {
                value.is_some_and(|value| has_element(value, members))
            }),
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.demand, Requirement::Test(test) if test.condition.path.is_none())
    }

    /// What is left of its path in an element of `array`, if any element there can meet it.
    fn inside(&self, array: &str) -> Option<&'t str> {
        let rest = match array {
            "" => self.path,
            _ => path::after(self.path, array)?,
        };
        let is_bound = rest.is_empty() && matches!(self.demand, Requirement::Group(..));
        (!self.is_text() && !is_bound && path::position(rest).is_none())
            .then(|| path::after(rest, "*").unwrap_or(rest))
    }
}

/// Whether `node`, or one element of it if it is an array, meets all of `members`.
fn has_element(node: Node<'_>, members: &[Clause<'_>]) -> bool {
    // In `pairs{0=a,1=b}`, the element is itself an array.
    let is_picked_from = |first: Node<'_>| {
        let mut positions = members.iter().filter_map(|it| path::position(it.path));
        first.kind() != Kind::Array && positions.any(|step| !path::has(first, step))
    };
    match node.kind() {
        Kind::Null => false,
        Kind::Array if !node.elements().next().is_some_and(is_picked_from) => {
            node.elements().any(|element| has_element(element, members))
        }
        _ => members.iter().all(|member| member.holds(node)),
    }
}

fn is_array(value: Option<Node<'_>>) -> bool {
    value.is_some_and(|value| value.kind() == Kind::Array)
}

/// Groups the clauses that share an array. `parent` is the path of the group that they are in.
fn merge<'t>(
    mut clauses: Vec<Clause<'t>>,
    list: &List<'_>,
    parent: Option<&str>,
    has_merged: &mut bool,
) -> Vec<Clause<'t>> {
    let from_row = |path: &str| path::join(parent.unwrap_or_default(), path);
    let has_elements = |array: &str| match array {
        "" => parent.is_none() && is_array(list.rows().next().map(|row| row.value)),
        _ if array.ends_with('*') => true,
        _ => {
            let array = from_row(array);
            (list.rows()).any(|row| path::any_whole(row.value, &array, &mut is_array))
        }
    };
    let mut merged = Vec::new();
    while !clauses.is_empty() {
        let mut clause = clauses.remove(0);
        let whole = clause.path;
        let parents = whole.match_indices('.').map(|(at, _)| &whole[..at]);
        let mut starts = iter::once("").chain(parents).chain([whole]).take(MAX_STEPS);
        let shared = starts.find(|array| {
            let passes = |clause: &Clause<'_>| clause.inside(array).is_some();
            passes(&clause) && clauses.iter().any(passes) && has_elements(array)
        });
        if let Some(array) = shared {
            let mut members = Vec::new();
            for other in iter::once(clause).chain(std::mem::take(&mut clauses)) {
                match other.inside(array) {
                    Some(path) => members.push(Clause { path, ..other }),
                    None => clauses.push(other),
                }
            }
            *has_merged = true;
            clause = Clause {
                path: array,
                demand: Requirement::Group(None, members),
            };
        }
        if let Requirement::Group(_, members) = &mut clause.demand {
            let parent = from_row(clause.path);
            *members = merge(std::mem::take(members), list, Some(&parent), has_merged);
        }
        merged.push(clause);
    }
    merged
}

fn spell(clauses: &[Clause<'_>], parent: &str) -> String {
    // Text after a comparison could be taken for another of its values.
    let (texts, others): (Vec<_>, Vec<_>) = clauses.iter().partition(|it| it.is_text());
    let spelt = texts.into_iter().chain(others).map(|clause| {
        let path = path::join(parent, clause.path);
        match &clause.demand {
            Requirement::Group(_, members) => format!("{path}{{{}}}", spell(members, "")),
            Requirement::Test(test) if clause.is_text() => test.condition.typed_value.clone(),
            Requirement::Test(test) => {
                let operator = test.condition.operator.spelling();
                [&path, operator, &test.condition.typed_value].concat()
            }
        }
    });
    spelt.collect::<Vec<_>>().join(",")
}
