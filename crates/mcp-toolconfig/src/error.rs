use std::fmt;

/// Why a policy cannot be used as written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A rule is not a valid [`Pattern`](crate::Pattern).
    #[error("bad pattern {pattern:?}: {problem}")]
    BadPattern {
        /// The rule, cut short if it is over the length limit.
        pattern: String,
        /// What is wrong, and what to write instead.
        problem: &'static str,
    },
    /// A deny rule is about a server that does not exist, so it protects nothing.
    #[error(
        "deny rule {rule:?} at level {level:?} names no server; correct or remove the part \
         before `__`. Servers: {}",
        Names(known)
    )]
    UnknownServer {
        /// The level that holds the rule.
        level: String,
        /// The rule.
        rule: String,
        /// The ids of the servers that exist.
        known: Vec<String>,
    },
    /// The profile asked for is not defined.
    #[error("unknown profile {name:?}. Profiles: {}", Names(known))]
    UnknownProfile {
        /// The name asked for.
        name: String,
        /// The profiles that are defined.
        known: Vec<String>,
    },
    /// A profile's parent is not defined.
    #[error(
        "profile {profile:?} has the unknown parent {parent:?}. Profiles: {}",
        Names(known)
    )]
    UnknownParent {
        /// The profile that names the parent.
        profile: String,
        /// The missing parent.
        parent: String,
        /// The profiles that are defined.
        known: Vec<String>,
    },
    /// Following `parent` leads back to where it started.
    #[error(
        "a cycle of parents runs through {}; remove one `parent`",
        Names(profiles)
    )]
    ParentCycle {
        /// The profiles in the cycle, each the child of the next.
        profiles: Vec<String>,
    },
    /// Two profiles share a name.
    #[error("profile {name:?} is defined twice; rename or remove one")]
    DuplicateProfile {
        /// The shared name.
        name: String,
    },
}

/// Names for a message: escaped, since servers choose some of them, and not too many.
pub(crate) struct Names<'a>(pub &'a [String]);

impl fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        let Some((first, rest)) = self.0.split_first() else {
            return f.write_str("(none)");
        };
        write!(f, "{first:?}")?;
        for name in rest.iter().take(SHOWN - 1) {
            write!(f, ", {name:?}")?;
        }
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
