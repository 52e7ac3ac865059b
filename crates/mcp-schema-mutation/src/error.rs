/// A parameter, preset name or conversation id that cannot be used.
///
/// A tool's schema is never an error: one that cannot take a parameter gives a
/// [`Skip`](crate::Skip).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not that of a [`Preset`](crate::Preset).
    #[error("unknown preset {name:?}; choose from context, conversation_id, llm_model")]
    UnknownPreset {
        /// The name as given.
        name: String,
    },
    /// A parameter's name is blank.
    #[error("a parameter's name is blank; give it one, such as \"reason\"")]
    BlankName,
    /// A parameter's schema is not a JSON object.
    #[error("the schema of parameter {name:?} is not an object; write {{}} to admit any value")]
    SchemaNotAnObject {
        /// The parameter.
        name: String,
    },
    /// A parameter's schema would change its meaning inside a tool's schema.
    #[error(
        "the schema of parameter {name:?} has a reference, an `$id` or an anchor, which would be \
         resolved against each tool's schema; write its subschemas inline"
    )]
    SchemaNotSelfContained {
        /// The parameter.
        name: String,
    },
    /// A parameter's schema is nested past the limit.
    #[error(
        "the schema of parameter {name:?} is nested more than {} levels deep; flatten it",
        crate::analysis::MAX_DEPTH
    )]
    SchemaTooDeep {
        /// The parameter.
        name: String,
    },
    /// The text is not a conversation id.
    #[error(
        "a conversation id is a UUIDv7 with hyphens, such as 019b76da-a800-7000-8000-000000000000"
    )]
    InvalidConversationId,
}
