use super::{LINKS, Places, places::Place};

/// Names a step in [`Paths`].
pub(crate) type Id = u32;

/// No step: a root is never a child, so its number is free.
const NONE: Id = 0;

/// Paths as a tree of their dot-separated steps.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    text: String,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Default)]
struct Step {
    /// In `text`, `path_start..end` is the path so far and `start..end` is this step.
    path_start: u32,
    start: u32,
    end: u32,
    /// A root is its own parent.
    parent: Id,
    first_child: Id,
    next_sibling: Id,
    wildcard: Id,
    is_end: bool,
}

impl Paths {
    pub(crate) const ROOT: Id = 0;

    pub(crate) fn new() -> Self {
        Self {
            text: String::new(),
            steps: vec![Step::default()],
        }
    }

    /// Starts another tree beside the one at [`Self::ROOT`].
    pub(crate) fn add_root(&mut self) -> Id {
        let id = self.steps.len() as Id;
        self.steps.push(Step {
            parent: id,
            ..Step::default()
        });
        id
    }

    /// Returns the last step of `path`, and whether no path ended there before.
    pub(crate) fn insert(&mut self, root: Id, path: &str) -> (Id, bool) {
        let path_start = self.text.len() as u32;
        self.text.push_str(path);
        let (mut parent, mut start) = (root, path_start);
        for name in path.split('.') {
            let end = start + name.len() as u32;
            parent = self.child(parent, name).unwrap_or_else(|| {
                let id = self.steps.len() as Id;
                let above = &mut self.steps[parent as usize];
                let next_sibling = std::mem::replace(&mut above.first_child, id);
                if name == "*" {
                    above.wildcard = id;
                }
                self.steps.push(Step {
                    path_start,
                    start,
                    end,
                    parent,
                    next_sibling,
                    ..Step::default()
                });
                id
            });
            start = end + 1;
        }
        (
            parent,
            !std::mem::replace(&mut self.steps[parent as usize].is_end, true),
        )
    }

    /// How many steps there are, roots included. Every [`Id`] is below this.
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// The path that leads to `id`, as written.
    pub(crate) fn path(&self, id: Id) -> &str {
        let step = self.step(id);
        &self.text[step.path_start as usize..step.end as usize]
    }

    /// The last part of [`Self::path`].
    pub(crate) fn name(&self, id: Id) -> &str {
        let step = self.step(id);
        &self.text[step.start as usize..step.end as usize]
    }

    pub(crate) fn parent(&self, id: Id) -> Option<Id> {
        Some(self.step(id).parent).filter(|&parent| parent != id)
    }

    /// `id`, then each step above it up to its root.
    pub(crate) fn ancestry(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let some = |id| (id != NONE).then_some(id);
        std::iter::successors(some(self.step(id).first_child), move |&id| {
            some(self.step(id).next_sibling)
        })
    }

    #[inline]
    pub(crate) fn is_end(&self, id: Id) -> bool {
        self.step(id).is_end
    }

    /// Whether a path ends at one of `places`, so that the value there is kept whole.
    #[inline]
    pub(crate) fn ends_at(&self, places: &Places) -> bool {
        places.reached().any(|id| self.is_end(id))
    }

    /// Where the member `key` of an object at `from` leads. Arrays are walked without moving.
    ///
    /// `is_object` is about the member's value, and is asked only of `links`.
    #[inline]
    pub(crate) fn next(
        &self,
        from: &Places,
        key: &str,
        is_object: impl FnOnce() -> bool,
    ) -> Places {
        let mut next = Places::None;
        for place in from.as_slice() {
            if let Some(id) = key
                .split('.')
                .try_fold(place.id, |id, name| self.child(id, name))
            {
                next.add(id);
            }
            // To `*`, a `links` block is one key like any other.
            let wildcard = self.step(place.id).wildcard;
            if wildcard != NONE && !place.is_inherited {
                next.add(wildcard);
            }
        }
        if key == LINKS && !from.in_links() && is_object() {
            for id in from.reached() {
                next.add_place(Place {
                    id,
                    is_inherited: true,
                });
            }
        }
        next
    }

    fn child(&self, parent: Id, name: &str) -> Option<Id> {
        self.children(parent).find(|&id| self.name(id) == name)
    }

    #[inline]
    fn step(&self, id: Id) -> &Step {
        &self.steps[id as usize]
    }
}
