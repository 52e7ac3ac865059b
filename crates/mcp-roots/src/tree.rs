//! The roots as a tree of names, so that a check costs the same for one root as for a thousand.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::{
    PathStyle,
    system::{self, split},
};

/// A root, or a folder on the way to one. The top node's children are anchors such as `/` or `C:\`.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    is_root: bool,
    children: BTreeMap<OsString, Tree>,
}

impl Tree {
    /// `root` is absolute and free of links.
    pub(crate) fn insert(&mut self, root: &Path, style: PathStyle) {
        if let Ok((Some(anchor), rest)) = split(root, style) {
            let names = std::iter::once(anchor.as_os_str()).chain(rest);
            let node = names.fold(self, |node, name| {
                node.children.entry(name.to_owned()).or_default()
            });
            node.is_root = true;
        }
    }
}

/// An absolute path, and where it stands among the roots.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    tree: &'a Tree,
    path: PathBuf,
    /// The nodes that the path's first components match, down to the first root.
    trail: Vec<&'a Tree>,
    /// How many components follow those.
    beyond: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            path: PathBuf::with_capacity(128),
            trail: Vec::with_capacity(8),
            beyond: 0,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn into_path(self) -> PathBuf {
        self.path
    }

    pub(crate) fn is_inside(&self) -> bool {
        self.trail.last().is_some_and(|node| node.is_root)
    }

    /// Inside a root or on the way to one, so that its existence is no secret.
    pub(crate) fn is_known(&self) -> bool {
        self.beyond == 0 || self.is_inside()
    }

    pub(crate) fn restart(&mut self, anchor: &Path) {
        self.path.clear();
        self.trail.clear();
        self.beyond = 0;
        self.push(anchor.as_os_str());
    }

    pub(crate) fn push(&mut self, name: &OsStr) {
        let parent = self.trail.last().copied().unwrap_or(self.tree);
        let child = if self.beyond > 0 || parent.is_root {
            None
        } else {
            parent.children.get_key_value(name).or_else(|| {
                let mut known = parent.children.iter();
                known.find(|(known, _)| system::is_other_spelling(&self.path, known, name))
            })
        };
        match child {
            Some((spelling, node)) => {
                self.path.push(spelling);
                self.trail.push(node);
            }
            None => {
                self.path.push(name);
                self.beyond += 1;
            }
        }
    }

    /// Goes up one folder. As for the system, the parent of the top is the top.
    pub(crate) fn pop(&mut self) {
        if !self.path.pop() {
            return;
        }
        match self.beyond {
            0 => drop(self.trail.pop()),
            _ => self.beyond -= 1,
        }
    }
}

// Shares exist only on Windows, so this is the one way to check their containment everywhere.
#[cfg(test)]
mod tests {
    use super::*;

    fn is_inside(root: &str, path: &str) -> bool {
        let mut tree = Tree::default();
        tree.insert(Path::new(root), PathStyle::Windows);
        let (anchor, rest) = split(Path::new(path), PathStyle::Windows).unwrap();
        let mut cursor = Cursor::new(&tree);
        cursor.restart(&anchor.unwrap());
        rest.iter().for_each(|name| cursor.push(name));
        cursor.is_inside()
    }

    #[test]
    fn a_share_contains_its_folders_under_every_spelling() {
        for root in [r"\\host\share\", r"\\host\share", r"\\?\UNC\HOST\Share"] {
            assert!(is_inside(root, r"\\host\share\sub"), "{root}");
            assert!(is_inside(root, "//Host/SHARE/sub"), "{root}");
            assert!(!is_inside(root, r"\\host\share2\sub"), "{root}");
            assert!(!is_inside(root, r"\\other\share\sub"), "{root}");
        }
    }

    #[test]
    fn a_drive_is_the_same_in_either_case() {
        assert!(is_inside(r"c:\temp", "C:/temp/a"));
        assert!(is_inside(r"\\?\C:\temp", "c:/temp/a"));
        assert!(!is_inside(r"C:\temp", "D:/temp/a"));
        assert!(!is_inside(r"C:\temp", "C:/temp2/a"));
    }
}
