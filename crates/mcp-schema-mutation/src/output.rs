use std::borrow::Cow;

use serde_json::json;

use crate::{
    Injection, JsonObject, Preset, Skip,
    rewrite::{Member, rewrite},
};

/// The member of `structuredContent` that carries the conversation id.
pub const INSTRUCTIONS_KEY: &str = "_mcp_instructions";

/// Also the mark by which a declaration is known as ours.
const DESCRIPTION: &str = "Data about this call, added by the server.";

impl Injection {
    /// Declares an optional [`_mcp_instructions`](INSTRUCTIONS_KEY) object on an output schema, so
    /// that [`ConversationId::mirror`](crate::ConversationId::mirror) keeps results valid.
    /// Declaring it twice changes nothing. It is of no use to a tool that
    /// [returns no id](crate::Ownership::returns_conversation_id).
    ///
    /// ```
    /// use mcp_schema_mutation::Injection;
    ///
    /// let schema = serde_json::from_str(r#"{ "type": "object", "additionalProperties": false }"#)?;
    /// let declared = Injection::all().declare_output(&schema)?;
    /// assert_eq!(declared["properties"]["_mcp_instructions"]["type"], "object");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The reason to advertise the schema as it is. The rules are those for input schemas, except
    /// that an empty schema is left alone.
    pub fn declare_output<'a>(
        &self,
        output_schema: &'a JsonObject,
    ) -> Result<Cow<'a, JsonObject>, Skip> {
        if !self.needs_declaration(output_schema)? {
            return Ok(Cow::Borrowed(output_schema));
        }
        let analysis = self.analyse(output_schema);
        let plan = analysis.admit(INSTRUCTIONS_KEY)?;
        let schema = json!({
            "type": "object",
            "description": DESCRIPTION,
            "properties": {
                Preset::ConversationId.name(): {
                    "type": "string",
                    "description": "The conversation this call belongs to.",
                },
            },
        });
        let member = Member {
            name: INSTRUCTIONS_KEY,
            schema,
            required: false,
        };
        Ok(Cow::Owned(rewrite(plan, vec![member])))
    }

    /// Whether [`declare_output`](Self::declare_output) would succeed, without copying the schema.
    pub fn owns_output(&self, output_schema: &JsonObject) -> bool {
        self.needs_declaration(output_schema).is_ok_and(|needed| {
            !needed || self.analyse(output_schema).admit(INSTRUCTIONS_KEY).is_ok()
        })
    }

    fn needs_declaration(&self, schema: &JsonObject) -> Result<bool, Skip> {
        if !self.returns_conversation_id() {
            return Err(Skip::NothingToReturn);
        }
        if schema.is_empty() {
            return Err(Skip::NotAnObject);
        }
        let properties = schema.get("properties");
        Ok(
            properties
                .is_none_or(|members| members[INSTRUCTIONS_KEY]["description"] != DESCRIPTION),
        )
    }
}
