use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
#[cfg(feature = "load")]
use std::path::Path;

/// The conventions that an [`Environment`] follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// Linux, and any other Unix but macOS.
    Linux,
    /// macOS.
    MacOs,
    /// Windows: variable names ignore case, and programs are found through `PATHEXT`.
    Windows,
}

impl Platform {
    /// The platform that this program was built for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// What separates the folders in `PATH`.
    pub(crate) fn list_separator(self) -> &'static str {
        if self == Self::Windows { ";" } else { ":" }
    }
}

/// The launcher's variables. Loading and spawning read these, never the process's own.
///
/// ```
/// use mcp_registry::Environment;
///
/// let for_a_test = Environment::from_iter([("HOME", "/home/ada"), ("TOKEN", "hunter2")]);
/// assert_eq!(for_a_test.reveal("TOKEN").unwrap(), "hunter2");
/// assert!(!format!("{for_a_test:?}").contains("hunter2"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Environment {
    platform: Platform,
    /// Name and value, by the name as the platform compares it.
    variables: BTreeMap<OsString, (OsString, OsString)>,
}

impl Environment {
    /// A copy of this process's variables.
    pub fn current() -> Self {
        std::env::vars_os().collect()
    }

    /// No variables.
    pub fn empty() -> Self {
        Self::empty_on(Platform::CURRENT)
    }

    /// No variables, with the conventions of any platform.
    pub fn empty_on(platform: Platform) -> Self {
        Self {
            platform,
            variables: BTreeMap::new(),
        }
    }

    /// Sets a variable.
    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.set(name.into(), value.into());
        self
    }

    /// A variable's value.
    pub fn reveal(&self, name: impl AsRef<OsStr>) -> Option<&OsStr> {
        let (_, value) = self.variables.get(&self.key(name.as_ref()))?;
        Some(value)
    }

    /// The user's home folder: `HOME`, or first `USERPROFILE` on Windows.
    #[cfg(feature = "load")]
    pub(crate) fn home(&self) -> Option<&Path> {
        let profile = self
            .folder("USERPROFILE")
            .filter(|_| self.platform == Platform::Windows);
        profile.or_else(|| self.folder("HOME"))
    }

    /// Whose conventions apply.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    #[cfg(feature = "load")]
    pub(crate) fn folder(&self, name: &str) -> Option<&Path> {
        self.reveal(name)
            .filter(|value| !value.is_empty())
            .map(Path::new)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables
            .values()
            .map(|(name, value)| (&**name, &**value))
    }

    pub(crate) fn set(&mut self, name: OsString, value: OsString) {
        self.variables.insert(self.key(&name), (name, value));
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.variables.remove(&self.key(name.as_ref()));
    }

    pub(crate) fn key(&self, name: &OsStr) -> OsString {
        match self.platform {
            Platform::Windows => name.to_ascii_uppercase(),
            _ => name.to_owned(),
        }
    }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        variables
            .into_iter()
            .fold(Self::empty(), |all, (name, value)| all.with(name, value))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("platform", &self.platform)
            .field("names", &self.variables.keys())
            .finish()
    }
}
