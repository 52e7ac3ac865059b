use std::fmt;

/// Whether a tool or server may be used, and why. It displays as a phrase for people.
///
/// ```
/// use mcp_toolconfig::{Base, Level, Policy, Reason, Tool};
///
/// let policy = Policy::new(Base::Nothing).with_level("robot", Level::new().allow(["get_*"])?);
/// let decision = policy.decide(Tool::new("get_user"));
/// assert_eq!(decision.reason(), Reason::Allowed);
/// assert_eq!((decision.level(), decision.rule()), (Some("robot"), Some("get_*")));
/// assert_eq!(decision.to_string(), r#"allowed by "get_*" at level "robot""#);
/// # Ok::<(), mcp_toolconfig::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Decision<'a> {
    reason: Reason,
    source: Source<'a>,
    rule: Option<&'a str>,
}

/// The kind of ground that a [`Decision`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// An allow rule or a server list matches, or no list restricts it.
    Allowed,
    /// A deny rule matches.
    Denied,
    /// The allow list in force does not match, or there is none and the base is nothing.
    NotListed,
    /// The server list in force leaves the server out.
    ServerNotListed,
    /// A level is read-only and the tool does not have `readOnlyHint: true`.
    NotReadOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source<'a> {
    Base,
    Level(&'a str),
    Ceiling,
}

impl<'a> Decision<'a> {
    #[inline]
    pub(crate) fn new(reason: Reason, source: Source<'a>, rule: Option<&'a str>) -> Self {
        Self {
            reason,
            source,
            rule,
        }
    }

    /// The verdict of a list that admits only what one of its rules matches.
    #[inline]
    pub(crate) fn of_list(source: Source<'a>, rule: Option<&'a str>, otherwise: Reason) -> Self {
        Self::new(rule.map_or(otherwise, |_| Reason::Allowed), source, rule)
    }

    /// Whether it may be used.
    #[inline]
    pub fn is_allowed(&self) -> bool {
        self.reason == Reason::Allowed
    }

    /// Why it may or may not be used.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The level that decided; `None` for a policy's base and for a [`Ceiling`](crate::Ceiling).
    pub fn level(&self) -> Option<&'a str> {
        match self.source {
            Source::Level(name) => Some(name),
            Source::Base | Source::Ceiling => None,
        }
    }

    /// The rule that matched, as it was written. Where several match, it is one of them.
    pub fn rule(&self) -> Option<&'a str> {
        self.rule
    }
}

impl fmt::Display for Decision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reason, self.rule) {
            (Reason::Allowed, Some(rule)) => write!(f, "allowed by {rule:?}"),
            (Reason::Allowed, None) => f.write_str("not restricted"),
            (Reason::Denied, rule) => write!(f, "denied by {:?}", rule.unwrap_or_default()),
            (Reason::NotListed, _) => f.write_str("matches no allow rule"),
            (Reason::ServerNotListed, _) => f.write_str("the server is not in `servers`"),
            (Reason::NotReadOnly, _) => {
                f.write_str("lacks the readOnlyHint that `read_only` needs")
            }
        }?;
        match self.source {
            Source::Base if self.is_allowed() => f.write_str(": the policy's base is all"),
            Source::Base => f.write_str(": the policy's base is nothing"),
            Source::Level(name) => write!(f, " at level {name:?}"),
            Source::Ceiling => f.write_str(" in the server's config entry"),
        }
    }
}
