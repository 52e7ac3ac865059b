//! What a caller asks of a text, and which way of reading answers it.

use serde_json::{Map, Value};

use super::{
    Page, ReadError,
    document::Document,
    lines, python,
    reading::Reading,
    request::Request,
    sort::{self, SortKey},
    syntax::{self, SYNTAX},
    wording::quoted,
};
use crate::Selection;

/// Filters, sorts and pages the rows of a JSON text, or the lines of any text, within a size.
///
/// ```
/// use mcp_fields::Query;
///
/// let repos = r#"{"items":[
///     {"name":"tide","stars":40,"language":"Rust"},
///     {"name":"reef","stars":95,"language":"Go"},
///     {"name":"kelp","stars":70,"language":"Rust"}
/// ]}"#;
/// let query = Query::new().fields("name".parse()?).filter("language=Rust")?.sort("-stars")?;
/// let page = query.limit(1).read(repos, 1000)?;
/// assert_eq!(page.data, r#"[{"name":"kelp"}]"#);
/// assert_eq!(page.note.unwrap(), "2 of 3 rows match; 1 shown. For more, repeat with offset=1.");
/// assert_eq!(page.next, Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The rows are the array, or the map keyed by ids, that the paths lead into. A path may be spelt
/// from the root (`items.stars`) or from the row (`stars`). The documents of JSON Lines are rows too.
///
/// With nothing but an offset, the pages are the text exactly as it is, and join to the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    fields: Selection,
    /// As typed. What they mean depends on whether the text is JSON.
    conditions: Vec<String>,
    sort: Vec<SortKey>,
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Query {
    /// The least size that [`Self::read`] accepts.
    pub const MIN_BYTES: usize = super::error::MAX_MESSAGE_BYTES;
    /// The most text that [`Self::filter`] or [`Self::sort`] accepts.
    const MAX_TYPED_BYTES: usize = 4096;

    /// Reads the text as it is, from its start.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `fields`, `where`, `sort`, `offset` and `limit` from a tool's arguments.
    ///
    /// Any other argument that has a value is an error, since to ignore a `filter` would give every
    /// row. Only `result`, `context`, `conversation_id`, `llm_model` and `_meta` are passed over.
    ///
    /// Null and blank mean absent. A number may come as a string, and a list as an array.
    pub fn from_arguments(arguments: &Map<String, Value>) -> Result<Self, ReadError> {
        check_names(arguments)?;
        let argument = |name| arguments.get(name).unwrap_or(&Value::Null);
        let list = |name, advice| {
            list(argument(name))
                .ok_or_else(|| ReadError::new(format!("{name} must be a string. {advice}")))
        };
        let query = Self {
            fields: Selection::from_value(argument("fields"))?,
            offset: count("offset", argument("offset"))?,
            limit: count("limit", argument("limit"))?,
            ..Self::default()
        };
        query.filter(&list("where", SYNTAX)?)?.sort(&list(
            "sort",
            "Send a path, with - before it for descending order.",
        )?)
    }

    /// Keeps only these members of each row. If they match nothing, or only objects that are too
    /// large for a page, the page is the outline of that part.
    #[must_use]
    pub fn fields(mut self, fields: Selection) -> Self {
        self.fields = fields;
        self
    }

    /// Keeps the rows that meet all of these comma-separated conditions.
    ///
    /// | Condition | Keeps the rows where |
    /// |---|---|
    /// | `state=open`, `state!=open` | The value is, or is not, exactly this |
    /// | `stars>100`, `<`, `<=`, `>=` | A number compares so, to every digit, or a string does by its characters |
    /// | `title~crash`, `title!~crash` | The value contains, or lacks, this in any case |
    /// | `milestone=null` | The member is null, absent or an empty array |
    /// | `state=open\|draft`, also with `!=`, `~`, `!~` | The value is one of these, or none of them |
    /// | `checks{name=lint,state=failed}` | One element of the array meets all of these |
    /// | `crash` | Any value contains this in any case. It is the only form for lines of text |
    ///
    /// Through an array, any element counts, for each condition. A value with a comma or a `|` in it
    /// goes in quotes.
    pub fn filter(mut self, conditions: &str) -> Result<Self, ReadError> {
        self.conditions = syntax::split(within_limit("where", conditions)?)?;
        Ok(self)
    }

    /// Sorts the rows by these comma-separated paths. A leading `-` is descending.
    ///
    /// Equal rows keep their order, and rows without a value come last.
    pub fn sort(mut self, paths: &str) -> Result<Self, ReadError> {
        self.sort = sort::parse(within_limit("sort", paths)?)?;
        Ok(self)
    }

    /// Skips this many rows or lines. [`Page::next`] gives the offset of the next page.
    #[must_use]
    pub fn offset(mut self, offset: usize) -> Self {
        self.offset = Some(offset);
        self
    }

    /// Gives at most this many rows or lines. With 0, the note just counts them.
    #[must_use]
    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = Some(limit);
        self
    }

    /// Reads one page of at most `max_bytes`. All pages of a text must be read with the same size.
    ///
    /// A condition that cannot be read, or a path that no row has, is an error and never an empty page.
    pub fn read(&self, text: &str, max_bytes: usize) -> Result<Page, ReadError> {
        if max_bytes < Self::MIN_BYTES {
            return Err(ReadError::new(format!(
                "A page of {max_bytes} bytes is too small; allow at least {}.",
                Self::MIN_BYTES
            )));
        }
        let has_key = |name: &str| {
            ['"', '\'']
                .iter()
                .any(|quote| text.contains(&format!("{quote}{name}{quote}")))
        };
        let all = Selection::all();
        let is_all = self.fields.is_word_for_everything() && !self.fields.names().any(has_key);
        let fields = if is_all { &all } else { &self.fields };
        let request = Request {
            fields,
            names: &names(fields, has_key)?,
            conditions: &self.conditions,
            sort: &self.sort,
            offset: self.offset.unwrap_or(0),
            limit: self.limit.unwrap_or(usize::MAX),
            is_paging: self.offset.is_some() || self.limit.is_some(),
            max_bytes,
        };
        let wants_text = fields.is_all() && !request.picks_rows() && self.limit.is_none();
        if wants_text {
            return lines::read(text, request);
        }
        let json = python::as_json(text);
        match Document::find(&json) {
            Some(document) => Reading::new(text, &document, request).page(),
            None if fields.names().all(|name| name == "*") => lines::read(text, request),
            None => Err(lines::not_json("fields")),
        }
    }
}

fn check_names(arguments: &Map<String, Value>) -> Result<(), ReadError> {
    const QUERY_ARGUMENTS: [&str; 5] = ["fields", "where", "sort", "offset", "limit"];
    const IGNORED_ARGUMENTS: [&str; 5] =
        ["result", "context", "conversation_id", "llm_model", "_meta"];

    let is_empty = |value: &Value| match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        other => other.is_null(),
    };
    let is_known =
        |name: &str| QUERY_ARGUMENTS.contains(&name) || IGNORED_ARGUMENTS.contains(&name);
    match arguments
        .iter()
        .find(|(name, value)| !is_known(name) && !is_empty(value))
    {
        Some((name, _)) => Err(ReadError::new(format!(
            "There is no argument {}. Use where to filter or search (state=open,size>5), fields to pick members, sort to order (-size), and offset and limit to page.",
            quoted(name)
        ))),
        None => Ok(()),
    }
}

/// Expands groups, except where the text has a key as it was typed, such as `count(*)`.
fn names(fields: &Selection, has_key: impl Fn(&str) -> bool) -> Result<Vec<String>, ReadError> {
    let mut names = Vec::new();
    for typed in fields.as_typed() {
        let expanded = Selection::from_names([typed])?;
        let last_step = typed.rsplit_once('.').map(|(_, step)| step);
        if expanded.names().ne([typed])
            && (has_key(typed)
                || last_step.is_some_and(|step| step.contains(['(', '{', '[']) && has_key(step)))
        {
            names.push(typed.to_owned());
        } else {
            names.extend(expanded.names().map(str::to_owned));
        }
    }
    Ok(names)
}

fn within_limit<'a>(name: &str, typed: &'a str) -> Result<&'a str, ReadError> {
    if typed.len() > Query::MAX_TYPED_BYTES {
        let limit = Query::MAX_TYPED_BYTES;
        return Err(ReadError::new(format!(
            "{name} is over the limit of {limit} bytes. Send a shorter one."
        )));
    }
    Ok(typed)
}

/// A comma-separated list, from a string, or from an array that may itself have come as a string.
fn list(argument: &Value) -> Option<String> {
    match argument {
        Value::Null => Some(String::new()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(match serde_json::from_str::<Vec<String>>(text) {
            Ok(items) => items.join(","),
            Err(_) => text.clone(),
        }),
        Value::Array(items) => {
            let items: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
            Some(items?.join(","))
        }
        _ => None,
    }
}

fn count(name: &str, argument: &Value) -> Result<Option<usize>, ReadError> {
    let typed = match argument {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    match typed.parse::<f64>() {
        _ if matches!(&*typed, "" | "null") => Ok(None),
        Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(Some(count as usize)),
        _ => Err(ReadError::new(format!(
            "{name} must be a whole number, 0 or more, and not {}.",
            quoted(&typed)
        ))),
    }
}
