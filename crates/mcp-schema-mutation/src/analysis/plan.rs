//! Which subschemas change, and which of those must be copied first.

use super::{
    references::{DEFINITIONS, References, declares_draft},
    scope::{ROOT, Scope, Via},
};
use crate::{JsonObject, Skip};

/// A safe way to add any unclaimed name to a schema.
pub(crate) struct Plan<'a> {
    /// One for each node of the scope, with the same index.
    pub(crate) steps: Vec<Step<'a>>,
}

pub(crate) struct Step<'a> {
    pub(crate) schema: &'a JsonObject,
    pub(crate) edges: Vec<(Via<'a>, usize)>,
    /// It gets the full declaration.
    pub(crate) declares: bool,
    /// It must list the name in order to let it pass.
    pub(crate) closed: bool,
    /// It or something it leads to is edited.
    pub(crate) changes: bool,
    /// Editing it where it stands would also change what nested values admit.
    pub(crate) needs_copy: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn of(scope: Scope<'a>) -> Result<Self, Skip> {
        if let Some(reason) = scope.obstacle {
            return Err(reason);
        }
        let root = scope.root();
        let order = scope.topological_order()?;
        let declarer = find_declarer(&scope)?;
        let shared = find_shared(&scope, &order)?;

        let mut steps =
            Vec::from_iter(
                scope
                    .nodes
                    .into_iter()
                    .enumerate()
                    .map(|(index, node)| Step {
                        schema: node.schema,
                        edges: node.edges,
                        declares: index == ROOT || index == declarer,
                        closed: node.keywords.closed,
                        changes: false,
                        needs_copy: false,
                    }),
            );
        for &index in order.iter().rev() {
            let step = &steps[index];
            let mut changes = step.declares || step.closed;
            let mut holds_shared_change = false;
            for (via, child) in step.edges.iter().filter(|(_, child)| steps[*child].changes) {
                changes = true;
                match via {
                    Via::Branch(..) => holds_shared_change |= steps[*child].needs_copy,
                    Via::Condition(keyword) => return Err(Skip::Constrained(keyword)),
                    Via::Reference(_) => {}
                }
            }
            steps[index].changes = changes;
            steps[index].needs_copy = changes && shared[index] || holds_shared_change;
        }

        // A copy of the root would mean redirecting references inside the tool's own parameters.
        if steps[ROOT].needs_copy {
            return Err(Skip::Recursive);
        }
        let malformed = |keyword: &&str| {
            root.get(*keyword)
                .is_some_and(|map| !map.is_object() && !map.is_null())
        };
        if steps[ROOT + 1..].iter().any(|step| step.changes)
            && let Some(keyword) = DEFINITIONS.into_iter().find(malformed)
        {
            return Err(Skip::Malformed(keyword));
        }
        Ok(Self { steps })
    }
}

/// The node whose `properties` a validator is sure to read. Up to draft 7 it ignores whatever
/// stands beside a `$ref`, so that is the end of the root's chain of references.
fn find_declarer(scope: &Scope<'_>) -> Result<usize, Skip> {
    let mut end = ROOT;
    loop {
        let node = &scope.nodes[end];
        if node.keywords.refuses_objects {
            return Err(Skip::NotAnObject);
        }
        match node
            .edges
            .iter()
            .find(|(via, _)| matches!(via, Via::Reference(_)))
        {
            Some((_, target)) => end = *target,
            None => break,
        }
    }
    let hidden = end != ROOT && declares_draft(scope.root(), &["draft-04", "draft-06", "draft-07"]);
    Ok(if hidden { end } else { ROOT })
}

/// For each node, whether it may also judge a nested value.
fn find_shared(scope: &Scope<'_>, order: &[usize]) -> Result<Vec<bool>, Skip> {
    let references = References::of(scope.root())?;
    // An `$id` moves the base of the pointers below it, and no identifier may be copied.
    let pointers_may_mislead = references.subschema_is_named && scope.nodes.len() > 1;
    if pointers_may_mislead || references.by_name && references.root_is_named {
        return Err(Skip::UnresolvedReference);
    }

    let mut shared = vec![false; scope.nodes.len()];
    for (holder, pointer) in &references.pointers {
        // Only a whole definition is sure to have no other role than the ones references give it.
        if (scope.index_of(holder).is_none() || pointer.definition().is_none())
            && let Some(target) = pointer
                .resolve(scope.root())
                .and_then(|target| scope.index_of(target))
        {
            shared[target] = true;
        }
    }
    for &index in order {
        for (_, child) in &scope.nodes[index].edges {
            shared[*child] |= shared[index];
        }
    }
    Ok(shared)
}
