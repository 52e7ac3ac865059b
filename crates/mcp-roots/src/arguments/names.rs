//! What an argument's name says about it.

use std::borrow::Cow;

use heck::ToSnakeCase;

/// Words that make a path of any name they end.
const PATH_WORDS: &[&str] = &[
    "cwd",
    "dir",
    "directories",
    "directory",
    "dirname",
    "dirpath",
    "file",
    "filename",
    "filepath",
    "folder",
    "infile",
    "logfile",
    "outdir",
    "outfile",
    "path",
    "pathname",
    "workdir",
];

/// Names that are paths only by themselves: `data_source` is not one.
const PATH_NAMES: &[&str] = &[
    "attachment",
    "dest",
    "destination",
    "dst",
    "project_root",
    "repo_root",
    "source",
    "src",
    "workspace_root",
];

pub(super) fn is_path_like(name: &str) -> bool {
    let name = normalise(name);
    match words(&name).as_slice() {
        [.., "x", "path" | "paths"] => false,
        [.., word, "name" | "names" | "list"] | [.., word] => {
            is_among(PATH_WORDS, word) || is_among(PATH_NAMES, &name)
        }
        [] => false,
    }
}

pub(super) fn is_plural(name: &str) -> bool {
    let name = normalise(name);
    let last = words(&name).pop().unwrap_or_default();
    last == "list" || (last.ends_with('s') && !last.ends_with("ss"))
}

/// Snake case, without trailing digits.
fn normalise(name: &str) -> String {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    name.to_snake_case()
}

/// The words that say what the argument is: `files_to_read` is files, and `path_to_key` a path.
fn words(name: &str) -> Vec<&str> {
    let mut words: Vec<_> = name.split('_').collect();
    let subject = |pair: &[&str]| is_among(PATH_WORDS, pair[0]) && pair[1] == "to";
    if let Some(index) = words.windows(2).position(subject) {
        words.truncate(index + 1);
    }
    words
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.contains(&word)
        || word
            .strip_suffix('s')
            .is_some_and(|one| list.contains(&one))
}

/// One spelling for all letter cases. Going through upper case also takes `ſ` for `s`, as Go does.
pub(super) fn fold(name: &str) -> Cow<'_, str> {
    if name.is_ascii() && !name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return name.into();
    }
    let upper = name.chars().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).collect()
}
