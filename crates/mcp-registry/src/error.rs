/// Why an entry, a registry or a digest could not be built. No variant holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("invalid server id {id:?}; give it a name with no control characters")]
    InvalidId { id: String },
    #[error("server {id:?} is defined twice; rename or remove one")]
    DuplicateId { id: String },
    #[error("the command is empty; name the program to run")]
    EmptyCommand,
    #[error("{place} holds a NUL character, which no program can be given; remove it")]
    Nul { place: String },
    #[error(
        "invalid variable name {name:?}; it must not be empty or hold `=` or control characters"
    )]
    InvalidEnvName { name: String },
    #[error("invalid header name {name:?}; write the name alone, such as `Authorization`")]
    InvalidHeaderName { name: String },
    #[error(
        "header {name:?} holds a line break, a no-break space or a control character; retype it"
    )]
    InvalidHeaderValue { name: String },
    #[error("invalid URL ({reason}); write it like https://host/mcp")]
    InvalidUrl { reason: String },
    #[error("missing field `{field}`")]
    MissingField { field: &'static str },
    #[error("unknown field {field:?} for this kind of entry; remove it")]
    UnknownField { field: String },
    #[error("`{field}` must be {expected}")]
    WrongType {
        field: &'static str,
        expected: &'static str,
    },
    #[error("server {id:?} is remote, so there is no command to run; connect to its URL")]
    NotStdio { id: String },
    #[error("server {id:?} is switched off; enable it in its config file")]
    Disabled { id: String },
    #[error("a tool must be a JSON object with a string `name`")]
    InvalidTool,
    #[error("a digest must be `sha256:` and 64 lower-case hex digits")]
    InvalidDigest,
}
