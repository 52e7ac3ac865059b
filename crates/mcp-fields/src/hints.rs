//! The sentences that help a caller mend a name. They are all that a model learns of the syntax.

use std::collections::BTreeSet;

/// How many unmatched names get a hint.
pub(crate) const MAX_HINTS: usize = 10;
/// The longest name that is shown.
pub(crate) const MAX_NAME_BYTES: usize = 200;
/// How many places are shown for one name.
const MAX_LOCATIONS: usize = 3;

/// The best paths so far that end like a name which matched nothing.
pub(crate) struct Locations<'a> {
    name: &'a str,
    /// Whether the path skips a step of the name, its number of steps, the path, and its last key's length.
    best: BTreeSet<(bool, usize, String, usize)>,
}

impl<'a> Locations<'a> {
    /// `None` if the name ends in no key to look for.
    pub(crate) fn new(name: &'a str) -> Option<Self> {
        let best = BTreeSet::new();
        let has_key = |it: &Self| !matches!(it.last_step(), "" | "*");
        Some(Self { name, best }).filter(|it| has_key(it) && name.len() <= MAX_NAME_BYTES)
    }

    pub(crate) fn last_step(&self) -> &'a str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Notes that there is a member `key` after `parent`, which is empty or ends with a dot.
    pub(crate) fn offer(&mut self, parent: &str, key: &str) {
        let Some(before) = self.name.strip_suffix(key) else {
            return;
        };
        if !before.is_empty() && !before.ends_with('.') || parent.len() + key.len() > MAX_NAME_BYTES
        {
            return;
        }
        let mut steps = parent.split_terminator('.');
        let mut named = before.split_terminator('.').filter(|&step| step != "*");
        let skips_a_step = !named.all(|named| steps.any(|step| step == named));
        let path = [parent, key].concat();
        if path != self.name {
            (self.best).insert((skips_a_step, parent.matches('.').count(), path, key.len()));
        }
        if self.best.len() > MAX_LOCATIONS {
            self.best.pop_last();
        }
    }

    /// Such as `phase is at items.status.phase`.
    pub(crate) fn into_hint(self) -> Option<String> {
        let (skips_a_step, _, path, key_len) = self.best.first()?;
        let key = &path[path.len() - key_len..];
        let alike = self.best.iter().filter(|it| it.0 == *skips_a_step);
        let paths: Vec<_> = alike.map(|(_, _, path, _)| &**path).collect();
        Some(match paths[0] == key {
            true => format!("Write {key}, not {}", self.name),
            false => format!("{key} is at {}", paths.join(" or ")),
        })
    }
}

/// How to write a name that is in another syntax, such as that of jq, JSONPath or JSON Pointer.
pub(crate) fn respelling(name: &str) -> Option<String> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let (mut meant, mut picks_rows) = (String::new(), false);
    let mut rest = name;
    while let Some((before, inside, after)) = first_brackets(rest) {
        meant.push_str(before);
        let keys = inside.replace(['"', '\'', ' '], "");
        let is_key = |key: &str| {
            key.starts_with(char::is_alphabetic)
                && key
                    .chars()
                    .all(|it| it.is_alphanumeric() || "_-.".contains(it))
        };
        if !keys.split(',').all(is_key) {
            picks_rows |= !matches!(inside, "" | "*");
        } else if meant.is_empty() {
            meant = keys;
        } else if keys.contains(',') {
            meant.extend(["{", &keys, "}"]);
        } else {
            meant.extend([".", &keys]);
        }
        rest = after;
    }
    meant.push_str(rest);

    // A key such as `app.io/name` has both a dot and a slash.
    let pointer = if meant.contains('.') { "." } else { "/" };
    for separator in ["|", "->", "::", pointer] {
        meant = meant.replace(separator, ".");
    }
    let steps = meant.split('.').map(str::trim);
    let steps = steps.filter(|step| !matches!(*step, "" | "$")).map(|step| {
        let is_index = step != name && step.bytes().all(|byte| byte.is_ascii_digit());
        picks_rows |= is_index;
        if is_index { "*" } else { step }
    });
    let meant = steps.collect::<Vec<_>>().join(".").replace(", ", ",");
    let names = meant
        .split([' ', '\t', '\r', '\n', ';'])
        .filter(|name| !name.is_empty());
    let meant = names.collect::<Vec<_>>().join(",");

    let is_plain = |it: char| it.is_alphanumeric() || "_-.,*{}@$/#".contains(it);
    let advice = if meant.is_empty() || !meant.chars().all(is_plain) {
        let is_query = name.contains(['[', '(', '{', '|', '=', '?', '<', '>']);
        is_query.then(|| format!("Write names such as id,user.login, not {name}"))?
    } else if meant != name {
        format!("Write {meant}, not {name}")
    } else {
        return None;
    };
    Some(
        advice
            + if picks_rows {
                " (fields cannot pick rows)"
            } else {
                ""
            },
    )
}

/// What stands before, inside and after the first pair of square brackets.
fn first_brackets(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('[')?;
    let (inside, after) = rest.split_once(']')?;
    Some((before, inside, after))
}

/// The closest candidate that differs from `name` only by case style and a typo or two.
pub(crate) fn near_miss<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    const MAX_COMPARED_BYTES: usize = 64;
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let given = letters(name);
    let typos = (given.chars().count() / 4).min(2);
    candidates
        .filter(|&candidate| {
            candidate != name && candidate.len().max(name.len()) <= MAX_COMPARED_BYTES
        })
        .map(|candidate| (strsim::osa_distance(&given, &letters(candidate)), candidate))
        .filter(|&(distance, _)| distance <= typos)
        .min()
        .map(|(_, candidate)| candidate)
}
