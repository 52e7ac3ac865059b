//! Guarding the paths in a tool call.

mod names;
mod schema;
mod text;

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::{Reason, Refusal, Roots, uri::is_blank};

/// The arguments of a tool that hold paths.
///
/// ```
/// use mcp_roots::{PathArguments, Roots};
/// use serde_json::json;
///
/// let project = tempfile::tempdir()?;
/// let roots = Roots::new([project.path()])?;
/// let guarded = PathArguments::new(["path", "paths"]);
///
/// let mut call = json!({ "path": "notes.md", "head": 5 });
/// guarded.check(&roots, call.as_object_mut().unwrap())?;
/// assert_eq!(call["path"], json!(roots.resolve("notes.md")?));
///
/// let mut call = json!({ "paths": ["notes.md", "../secrets.txt"] });
/// assert!(guarded.check(&roots, call.as_object_mut().unwrap()).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathArguments {
    arguments: BTreeMap<String, Argument>,
    /// The same with every name [folded](names::fold), which is how calls are read.
    folded: BTreeMap<String, Argument>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Argument {
    /// Set if the argument itself holds paths.
    own: Option<Form>,
    /// The members that hold paths, at any depth below it.
    nested: BTreeMap<String, Form>,
}

/// How a string in a guarded place is read. Where schemas disagree, the later form wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// One path.
    Single,
    /// Paths with commas between them, for a tool known to take no array there.
    PluralText,
    /// Paths with commas between them.
    Plural,
}

impl Form {
    fn of(name: &str) -> Self {
        if names::is_plural(name) {
            Self::Plural
        } else {
            Self::Single
        }
    }
}

/// A [`Refusal`], and the argument it is about.
#[derive(Clone, Debug, thiserror::Error)]
#[error("argument {argument:?}: {refusal}")]
pub struct ArgumentRefusal {
    argument: String,
    refusal: Refusal,
}

impl ArgumentRefusal {
    /// The name of the call's argument.
    pub fn argument(&self) -> &str {
        &self.argument
    }

    /// What is wrong with its value.
    pub fn reason(&self) -> &Reason {
        self.refusal.reason()
    }
}

impl PathArguments {
    /// Guards the arguments with these names.
    ///
    /// `edits.path` guards every member called `path` at any depth in the argument `edits`, as well
    /// as an argument whose name is spelt with that dot.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut arguments = BTreeMap::<String, Argument>::new();
        for name in names {
            let name = name.as_ref();
            arguments.entry(name.to_owned()).or_default().own = Some(Form::of(name));
            if let Some((outer, inner)) = name.split_once('.') {
                let member = inner.rsplit('.').next().unwrap_or(inner);
                let nested = &mut arguments.entry(outer.to_owned()).or_default().nested;
                nested.insert(member.to_owned(), Form::of(member));
            }
        }
        Self::of(arguments)
    }

    fn of(arguments: BTreeMap<String, Argument>) -> Self {
        let mut folded = BTreeMap::<String, Argument>::new();
        for (name, argument) in &arguments {
            let merged = folded.entry(names::fold(name).into()).or_default();
            merged.own = merged.own.max(argument.own);
            for (member, &form) in &argument.nested {
                let merged = merged.nested.entry(names::fold(member).into());
                let merged = merged.or_insert(form);
                *merged = form.max(*merged);
            }
        }
        Self { arguments, folded }
    }

    /// Guards what looks like a path in a tool's input schema.
    ///
    /// That is a property, at any depth, with a path `format`, or with a path-like name and a schema
    /// that admits free text or a list of it. A name is path-like when, in any case style:
    ///
    /// - its last word is `path`, `file`, `dir`, `directory`, `folder`, `cwd`, `filename`,
    ///   `filepath`, `pathname`, `dirname`, `dirpath`, `workdir`, `outdir`, `outfile`, `infile` or
    ///   `logfile`, singular or plural;
    /// - such a word is followed by a final `name`, `names` or `list`, or by `to`; or
    /// - the whole of it is `source`, `src`, `destination`, `dest`, `dst`, `attachment`,
    ///   `project_root`, `repo_root` or `workspace_root`, singular or plural.
    ///
    /// Trailing digits are ignored, and `XPath` is no path.
    ///
    /// ```
    /// use mcp_roots::PathArguments;
    /// use serde_json::json;
    ///
    /// let schema = json!({ "properties": {
    ///     "outputDir": { "type": "string" },
    ///     "max_files": { "type": "integer" },
    ///     "edits": { "type": "array", "items": { "properties": { "path": { "type": "string" } } } },
    /// } });
    /// let guarded = PathArguments::from_schema(schema.as_object().unwrap());
    /// assert_eq!(guarded.names(), ["edits.path", "outputDir"]);
    /// ```
    pub fn from_schema(input_schema: &Map<String, Value>) -> Self {
        Self::of(schema::find(input_schema))
    }

    /// Whether nothing is guarded.
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }

    /// The guarded names, sorted, in the form that [`PathArguments::new`] takes.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (name, argument) in &self.arguments {
            names.extend(argument.own.map(|_| name.clone()));
            let members = argument.nested.keys();
            names.extend(members.map(|member| format!("{name}.{member}")));
        }
        names.sort();
        names.dedup();
        names
    }

    /// Whether [`PathArguments::check`] has anything to do. This never touches the file system.
    pub fn applies_to(&self, arguments: &Map<String, Value>) -> bool {
        self.present(arguments).next().is_some()
    }

    /// Replaces each guarded path with the absolute path that was checked. After a refusal,
    /// `arguments` are as they were.
    ///
    /// Null is absent; any other value must be a string or a list of strings. A `file://` URI
    /// becomes its path, and a string holding a JSON array of strings is that list. Under a plural
    /// name, one string is a comma-separated list. A name is guarded in any letter case.
    pub fn check(
        &self,
        roots: &Roots,
        arguments: &mut Map<String, Value>,
    ) -> Result<(), ArgumentRefusal> {
        let mut checked = Vec::new();
        for (name, argument, value) in self.present(arguments) {
            let mut value = value.clone();
            argument
                .check(roots, &mut value)
                .map_err(|refusal| ArgumentRefusal {
                    argument: name.clone(),
                    refusal,
                })?;
            checked.push((name.clone(), value));
        }
        arguments.extend(checked);
        Ok(())
    }

    fn present<'a>(
        &'a self,
        arguments: &'a Map<String, Value>,
    ) -> impl Iterator<Item = (&'a String, &'a Argument, &'a Value)> {
        let given = arguments.iter().filter(|(_, value)| !value.is_null());
        given.filter_map(|(name, value)| Some((name, self.folded.get(&*names::fold(name))?, value)))
    }
}

impl Argument {
    fn check(&self, roots: &Roots, value: &mut Value) -> Result<(), Refusal> {
        let has_members = !self.nested.is_empty();
        if has_members {
            decode_objects(value)
                .map_err(|reason| Refusal::new(&value.to_string(), reason, roots))?;
        }
        // Each value comes with its form, if it is in a guarded place.
        let mut pending = vec![(value, self.own)];
        while let Some((value, form)) = pending.pop() {
            if let (Value::String(given), Some(form)) = (&*value, form) {
                *value = text::check_string(roots, given, form)?;
                continue;
            }
            let is_refused = match &*value {
                Value::Null | Value::Array(_) => false,
                Value::Object(_) => !has_members,
                _ => true,
            };
            if is_refused && form.is_some() {
                return Err(not_a_path(roots, value));
            }
            match value {
                Value::Object(members) => {
                    let members = members.iter_mut().rev();
                    let form = |name: &str| self.nested.get(&*names::fold(name)).copied();
                    pending.extend(members.map(|(name, value)| (value, form(name))));
                }
                Value::Array(items) => {
                    for item in items {
                        if form.is_none() || has_members && item.is_object() {
                            pending.push((item, None));
                        } else {
                            let path = item.as_str().ok_or_else(|| not_a_path(roots, item))?;
                            *item = text::check_path(roots, path)?.into();
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Some servers parse an argument that arrives as JSON text, which would hide the paths in it.
fn decode_objects(value: &mut Value) -> Result<(), Reason> {
    let text = value.as_str().unwrap_or_default();
    if text.trim_start_matches(is_blank).starts_with(['{', '[']) && text.contains('{') {
        // A laxer parser than ours may still find members in it.
        let invalid = Reason::Invalid("it is not valid JSON; give an object or a list");
        *value = serde_json::from_str(text).map_err(|_| invalid)?;
    }
    Ok(())
}

fn not_a_path(roots: &Roots, value: &Value) -> Refusal {
    Refusal::new(&value.to_string(), Reason::NotAPath, roots)
}
