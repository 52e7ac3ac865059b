use std::{
    io,
    path::{Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, File, OpenOptions},
};

use crate::{Reason, Refusal, Roots};

/// Open handles to a set's folders. What is opened through them is inside, even if a link is
/// swapped in at that very moment.
///
/// ```
/// use mcp_roots::{RootDirs, Roots};
///
/// let project = tempfile::tempdir()?;
/// let dirs = RootDirs::new(&Roots::new([project.path()])?)?;
///
/// let (dir, path) = dirs.locate("notes.md")?;
/// dir.write(path, "inside")?;
/// assert_eq!(std::io::read_to_string(dirs.open("notes.md")?)?, "inside");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RootDirs {
    roots: Roots,
    /// Outermost first, as a link may lead from a nested root into the one around it.
    dirs: Vec<(PathBuf, Dir)>,
}

impl RootDirs {
    /// Opens each folder of `roots`. Do this once, before anyone untrusted can move them.
    ///
    /// A root that is a single file has no handle, and cannot be opened this way.
    pub fn new(roots: &Roots) -> io::Result<Self> {
        let mut dirs = Vec::new();
        for folder in roots.folders().filter(|folder| !folder.is_file()) {
            let dir = Dir::open_ambient_dir(folder, ambient_authority())
                .map_err(|error| io::Error::new(error.kind(), format!("{folder:?}: {error}")))?;
            dirs.push((folder.to_owned(), dir));
        }
        dirs.sort_by_key(|(folder, _)| folder.as_os_str().len());
        Ok(Self {
            roots: roots.clone(),
            dirs,
        })
    }

    /// Opens a file to read. A [`Refusal`] comes wrapped in a `PermissionDenied` error.
    pub fn open(&self, path: impl AsRef<Path>) -> io::Result<File> {
        self.open_with(path, OpenOptions::new().read(true))
    }

    /// Like [`RootDirs::open`], with `options`. They apply to the target of a link, not to the link.
    pub fn open_with(&self, path: impl AsRef<Path>, options: &OpenOptions) -> io::Result<File> {
        let path = path.as_ref();
        // A handle follows no absolute link and no link to another root, so it gets the target.
        let target = self.roots.admit(path).map(|admitted| admitted.target);
        let (dir, rest) = self
            .beneath(path, target)
            .map_err(|refusal| io::Error::new(io::ErrorKind::PermissionDenied, refusal))?;
        dir.open_with(rest, options)
    }

    /// Like [`Roots::resolve`], but answers with a handle and a path relative to it, for any other
    /// operation of [`Dir`].
    pub fn locate(&self, path: impl AsRef<Path>) -> Result<(&Dir, PathBuf), Refusal> {
        let path = path.as_ref();
        self.beneath(path, self.roots.answer(path))
    }

    fn beneath(
        &self,
        given: &Path,
        checked: Result<PathBuf, Reason>,
    ) -> Result<(&Dir, PathBuf), Refusal> {
        let refuse = |reason| Refusal::new(&given.to_string_lossy(), reason, &self.roots);
        let checked = checked.map_err(refuse)?;
        let mut dirs = self.dirs.iter();
        let (dir, rest) = dirs
            .find_map(|(folder, dir)| Some((dir, checked.strip_prefix(folder).ok()?)))
            .ok_or_else(|| refuse(Reason::NotAFolder))?;
        let is_top = rest.as_os_str().is_empty();
        Ok((dir, if is_top { ".".into() } else { rest.into() }))
    }
}
