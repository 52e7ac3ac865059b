//! The `read_result` tool.

use mcp_fields::Query;
use serde_json::{Value, json};

use super::{META_KEY, Store, store};
use crate::{Answer, JsonObject, Tool};

pub(crate) const NAME: &str = "read_result";

/// The first of `name`, `toolkit_name` and so on that none of `tools` has.
pub(crate) fn free_name(name: &str, tools: &[Tool]) -> String {
    let mut name = name.to_owned();
    while tools.iter().any(|tool| tool.name == name) {
        name.insert_str(0, "toolkit_");
    }
    name
}

/// Whether a server's tool reads the results that the server itself holds.
pub(crate) fn is_one(tool: &Tool) -> bool {
    let own_name = tool.origin.as_ref().map_or(&*tool.name, |it| &it.name);
    own_name.trim_start_matches("toolkit_") == NAME
}

pub(crate) fn definition(name: &str) -> Tool {
    let text = |description| json!({ "type": "string", "description": description });
    Tool::our_own(
        name,
        "Read a result that was too large and is held. Filter, sort and page its rows, \
         using the paths in its outline. With only result and offset, get its exact text in slices.",
        json!({
            "result": text("Its id"),
            "fields": text("Keys to keep: id,user.name or user{id,name}. -body omits a key"),
            "where": text(
                "Conditions that a row must all meet: state=open|new,size>5. \
                 Operators: = != < <= > >= ~ (contains). Plain text finds rows or lines that contain it",
            ),
            "sort": text("A path, or -path for descending"),
            "offset": { "type": "integer" },
            "limit": { "type": "integer" },
        }),
        "result",
        json!({ "readOnlyHint": true, "openWorldHint": false }),
    )
}

/// A result that the caller may not read answers like one that is gone.
pub(crate) fn read(
    store: &dyn Store,
    arguments: &JsonObject,
    other_readers: &[Tool],
    is_allowed: impl Fn(mcp_toolconfig::Tool<'_>) -> bool,
) -> Result<Answer, String> {
    let id = arguments.get("result").and_then(Value::as_str);
    let id = id.map(|id| id.trim().trim_matches('"'));
    let id = id.filter(|id| store::is_id(id)).ok_or(
        "`result` must be the id that a held result gave, which is r and 24 digits. \
         If you have none, call the tool first.",
    )?;
    let held = store
        .get(id)
        .filter(|held| held.sources.iter().all(|it| is_allowed(it.subject())))
        .ok_or_else(|| not_held(other_readers))?;
    let page = Query::from_arguments(arguments)
        .and_then(|query| query.read(&held.text, held.max_bytes))
        .map_err(|error| error.to_string())?;

    let mut for_programs = json!({ "result": id });
    if let Some(next) = page.next {
        for_programs["next"] = next.into();
    }
    let mut answer = Answer::text(page.data);
    answer.texts.extend(page.note);
    answer.meta.insert(META_KEY.to_owned(), for_programs);
    Ok(answer)
}

/// A server with a budget of its own tells the model to use `read_result`, and means its own.
fn not_held(other_readers: &[Tool]) -> String {
    let names = Vec::from_iter(other_readers.iter().map(|tool| &*tool.name));
    let elsewhere = match names.join(" or ") {
        names if names.is_empty() => names,
        names => format!(" A server may hold it: try {names}."),
    };
    format!(
        "No result is held under that id.{elsewhere} Check it against the reply that gave it. \
         If it is right, the result has expired: call the tool again for a new one."
    )
}
