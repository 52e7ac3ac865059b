//! `NAME=value` files, as editors read them: nothing is substituted, and a backslash is only a character.
//!
//! dotenvy would not do: it fills in `$NAME` from this process, without limit, and refuses Windows paths.

use super::budget::Budget;
use crate::file::{self, FileErrorKind};

#[derive(Default)]
pub(super) struct EnvFile<'a> {
    pub(super) variables: Vec<(&'a str, String)>,
    pub(super) first_skipped_line: Option<usize>,
}

pub(super) fn parse<'a>(text: &'a str, budget: &Budget) -> Result<EnvFile<'a>, FileErrorKind> {
    let mut file = EnvFile::default();
    let mut rest = text.trim_start();
    let mut follows_skipped = false;
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        // The last line of an unquoted base64 key ends in `=`, and would be shown as a name.
        let is_padding = |value: &str| matches!(value[..line_end(value)].trim_end(), "" | "=");
        let found = assignment(rest).filter(|&(_, value)| !(follows_skipped && is_padding(value)));
        follows_skipped = found.is_none() && !rest.starts_with('#');
        match found {
            Some((name, value)) => {
                let unclosed =
                    || file::syntax(text, text.len() - value.len(), "this quote is never closed");
                let (value, after) = split_value(value).ok_or_else(unclosed)?;
                budget.add_values(1)?;
                file.variables.push((name, value));
                rest = after;
            }
            None if rest.starts_with('#') || file.first_skipped_line.is_some() => {}
            None => file.first_skipped_line = Some(text[..offset].split('\n').count()),
        }
        rest = rest[line_end(rest)..].trim_start();
    }
    Ok(file)
}

/// The name, and the text from where its value starts.
fn assignment(text: &str) -> Option<(&str, &str)> {
    let blanks = [' ', '\t'];
    let text = text
        .strip_prefix("export ")
        .unwrap_or(text)
        .trim_start_matches(blanks);
    let (name, rest) =
        text.split_at(text.find(|c: char| !(c.is_alphanumeric() || "_.-".contains(c)))?);
    let value = rest.trim_start_matches(blanks).strip_prefix(['=', ':'])?;
    (!name.is_empty()).then(|| (name, value.trim_start_matches(blanks)))
}

/// The value and what follows it. A quoted one may span lines.
fn split_value(text: &str) -> Option<(String, &str)> {
    let Some(quote) = text.chars().next().filter(|c| "\"'`".contains(*c)) else {
        let (line, after) = text.split_at(line_end(text));
        let starts_comment = |&(at, _): &(usize, _)| at == 0 || line[..at].ends_with([' ', '\t']);
        let end = line
            .match_indices('#')
            .find(starts_comment)
            .map_or(line.len(), |(at, _)| at);
        return Some((line[..end].trim_end().to_owned(), after));
    };
    let body = &text[1..];
    // The closing quote is the first with nothing but a comment after it, so inner quotes need no escape.
    let (end, _) = body.match_indices(quote).find(|&(at, _)| {
        let next = body[at + 1..].trim_start_matches([' ', '\t']);
        next.is_empty()
            || next.starts_with(['\r', '\n'])
            || body[at + 1..].len() > next.len() && next.starts_with('#')
    })?;
    // Over several lines, another assignment means that the first was left open.
    if body[..end].contains('\n') && body[..end].contains(&format!("={quote}")) {
        return None;
    }
    let value = body[..end].replace("\r\n", "\n");
    let value = if quote == '"' {
        value.replace("\\n", "\n").replace("\\r", "\r")
    } else {
        value
    };
    Some((value, &body[end..]))
}

fn line_end(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}
