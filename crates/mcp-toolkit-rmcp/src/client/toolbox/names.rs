//! Exposed names: `prefix__tool`, unique, and independent of order and of which servers run.
//!
//! A name that is too long gets a shorter prefix, and is cut only if that is not enough.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// The longest name that model APIs take.
pub(crate) const DEFAULT_LIMIT: usize = 64;
/// The default of the `mcp-toolkit` program, whose clients put a prefix of their own in front.
const PROGRAM_LIMIT: usize = 50;
/// Room for two hashes, the separator, and a hint of the tool's name.
pub(crate) const MIN_NAME_LIMIT: usize = 24;
/// What a prefix must leave for `__` and a tool name that is cut.
const RESERVED: usize = 16;
/// How much of a hash a shortened prefix has, unless another has the same.
const SHORT_PREFIX_DIGITS: usize = 4;

/// FNV-1a, which unlike the standard library's hasher is the same in every release.
pub(crate) fn short_hash(text: &str) -> String {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{hash:08x}")
}

/// Hashes of a name, to try until one is free.
fn hashes(name: &str) -> impl Iterator<Item = String> {
    let next = move |hash: &String| Some(short_hash(&format!("{hash}{name}")));
    std::iter::successors(Some(short_hash(name)), next)
}

fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// The name's letters, digits and hyphens, with single underscores for everything between them.
fn words(name: &str) -> String {
    let words = name.split(|char: char| !char.is_ascii_alphanumeric() && char != '-');
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Model APIs refuse a name that begins with anything but a letter or `_`.
fn with_valid_start(name: &str) -> String {
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    format!("{}{name}", if is_valid { "" } else { "_" })
}

/// As much of the stem as fits before the hash.
fn join(stem: &str, hash: &str, room: usize) -> String {
    let stem = &stem[..stem.len().min(room.saturating_sub(hash.len() + 1))];
    format!("{}_{hash}", stem.trim_end_matches('_'))
}

/// Takes the first candidate that is free.
fn claim(mut candidates: impl Iterator<Item = String>, taken: &mut HashSet<String>) -> String {
    let free = candidates.find(|candidate| taken.insert(candidate.clone()));
    free.expect("there is no end of hashes")
}

/// The indexes of the names, in an order that does not depend on theirs.
fn sorted_indexes(names: &[&str]) -> Vec<usize> {
    let mut indexes = Vec::from_iter(0..names.len());
    indexes.sort_unstable_by_key(|&index| names[index]);
    indexes
}

/// Gives every name its wish, unless it has none or shares it; those get a hash, within `room`.
fn assign(names: &[&str], room: usize, wish: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let wishes: Vec<_> = names.iter().map(|name| wish(name)).collect();
    let mut claims = HashMap::<&str, usize>::new();
    for wish in wishes.iter().flatten() {
        *claims.entry(wish).or_default() += 1;
    }
    let mut given: Vec<_> = (names.iter().zip(&wishes))
        .map(|(name, wish)| {
            wish.clone()
                .filter(|wish| wish == name || claims[wish.as_str()] == 1)
        })
        .collect();
    let mut taken = given.iter().flatten().cloned().collect();
    for index in sorted_indexes(names) {
        given[index].get_or_insert_with(|| {
            let stem = words(names[index]);
            let cut = |hash: String| join(&stem, &hash, room).trim_start_matches('_').to_owned();
            claim(hashes(names[index]).map(cut), &mut taken)
        });
    }
    given.into_iter().flatten().collect()
}

/// One way of naming every server's tools.
struct Scheme {
    limit: usize,
    /// The prefixes of each server, longest first.
    prefixes: Vec<Vec<String>>,
    taken: HashSet<String>,
}

impl Scheme {
    /// One prefix for each server, which is its id as far as that is possible.
    fn unshortened(ids: &[&str], limit: usize) -> Self {
        let wish = |id: &str| {
            let wish = if is_plain(id) { id.into() } else { words(id) };
            (1..=limit - RESERVED).contains(&wish.len()).then_some(wish)
        };
        let prefixes = assign(ids, limit - RESERVED, wish);
        Self {
            limit,
            taken: prefixes.iter().cloned().collect(),
            prefixes: prefixes.into_iter().map(|prefix| vec![prefix]).collect(),
        }
    }

    /// Gives each prefix a valid start, and two shorter forms for the names that need them.
    fn new(ids: &[&str], limit: usize) -> Self {
        let mut scheme = Self::unshortened(ids, limit.max(DEFAULT_LIMIT));
        scheme.limit = limit;
        let room = short_prefix_length(limit);
        for index in sorted_indexes(ids) {
            let (prefixes, taken) = (&mut scheme.prefixes[index], &mut scheme.taken);
            let whole = prefixes.remove(0);
            let valid = with_valid_start(&whole);
            if valid == whole || taken.insert(valid.clone()) {
                prefixes.push(valid);
            }
            let stem = with_valid_start(&words(&whole));
            if prefixes.first().is_none_or(|whole| whole.len() > room) {
                let digits = (SHORT_PREFIX_DIGITS..).map(|digits| digits.min(8).min(room - 1));
                let hashes = hashes(ids[index]).zip(digits);
                let candidates = hashes.map(|(hash, digits)| join(&stem, &hash[..digits], room));
                prefixes.push(claim(candidates, taken));
            }
            let shortest = [&stem[..1], &short_hash(ids[index])[..SHORT_PREFIX_DIGITS]].concat();
            let is_shorter = prefixes.iter().all(|prefix| prefix.len() > shortest.len());
            if is_shorter && taken.insert(shortest.clone()) {
                prefixes.push(shortest);
            }
        }
        scheme
    }

    /// Whether a tool's name behind this prefix would read as the name of another server's tool.
    fn is_ambiguous(&self, prefix: &str, tool: &str) -> bool {
        let name = format!("{prefix}__{tool}");
        let ends_a_prefix = |at| name[at..].starts_with("__") && self.taken.contains(&name[..at]);
        (prefix.len() + 1..name.len()).any(ends_a_prefix)
    }

    fn expose(&self, server: usize, tools: &[&str]) -> Vec<String> {
        let prefixes = &self.prefixes[server];
        let room_after = |prefix: &String| self.limit.saturating_sub(prefix.len() + "__".len());
        let prefix_for = |name: &str| {
            let mut prefixes = prefixes.iter();
            prefixes.find(|prefix| name.len() <= room_after(prefix))
        };
        let wish = |tool: &str| {
            let prefix = prefix_for(tool).filter(|_| is_plain(tool))?;
            (!self.is_ambiguous(prefix, tool)).then(|| tool.to_owned())
        };
        // A name that is cut anyway keeps a prefix that says which server it is.
        let longest = short_prefix_length(self.limit);
        let readable = prefixes.iter().find(|prefix| prefix.len() <= longest);
        let names = assign(tools, room_after(readable.unwrap_or(&prefixes[0])), wish);
        let with_prefix = |name: String| {
            let prefix = prefix_for(&name).expect("the name was made to fit");
            format!("{prefix}__{name}")
        };
        names.into_iter().map(with_prefix).collect()
    }
}

/// The length of a shortened prefix that still says which server it is.
fn short_prefix_length(limit: usize) -> usize {
    (limit - RESERVED).min(16)
}

/// What one tool is called.
pub(crate) struct Name {
    pub exposed: String,
    /// The other names by which a rule may know it.
    pub others: Vec<String>,
}

impl Name {
    /// The name of a lone command's tool.
    pub fn own(exposed: String) -> Self {
        Self {
            exposed,
            others: Vec::new(),
        }
    }
}

/// The names of one server's tools.
pub(crate) struct Namespace {
    pub prefix: String,
    /// Its shorter forms, and its forms in the other schemes.
    pub other_prefixes: Vec<String>,
    /// The one in use, and then those that a rule in a policy file may have been written for.
    schemes: Arc<[Scheme]>,
    server: usize,
}

impl Namespace {
    pub fn for_servers(ids: &[&str], limit: usize) -> Vec<Self> {
        let mut schemes = vec![Scheme::new(ids, limit), Scheme::unshortened(ids, limit)];
        if limit != DEFAULT_LIMIT {
            schemes.push(Scheme::new(ids, DEFAULT_LIMIT));
            schemes.push(Scheme::unshortened(ids, DEFAULT_LIMIT));
        }
        if limit != PROGRAM_LIMIT {
            schemes.push(Scheme::new(ids, PROGRAM_LIMIT));
        }
        let schemes = Arc::<[_]>::from(schemes);
        let namespace = |server: usize| {
            let all = schemes.iter().flat_map(|scheme| &scheme.prefixes[server]);
            let (prefix, other_prefixes) = first_and_others(all);
            Self {
                prefix,
                other_prefixes,
                schemes: schemes.clone(),
                server,
            }
        };
        (0..ids.len()).map(namespace).collect()
    }

    /// Which of this server's prefixes a name begins with.
    pub fn prefix_of(&self, name: &str) -> Option<&str> {
        let mut prefixes = self.schemes[0].prefixes[self.server]
            .iter()
            .map(String::as_str);
        prefixes.find(|prefix| {
            name.strip_prefix(prefix)
                .is_some_and(|rest| rest.starts_with("__"))
        })
    }

    /// Names each of a server's distinct tools.
    pub fn expose(&self, tools: &[&str]) -> Vec<Name> {
        let schemes = self.schemes.iter();
        let names = Vec::from_iter(schemes.map(|scheme| scheme.expose(self.server, tools)));
        let of_tool = |tool: usize| {
            let (exposed, others) = first_and_others(names.iter().map(|names| &names[tool]));
            Name { exposed, others }
        };
        (0..tools.len()).map(of_tool).collect()
    }
}

fn first_and_others<'a>(names: impl Iterator<Item = &'a String>) -> (String, Vec<String>) {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(name) {
            distinct.push(name.clone());
        }
    }
    (distinct.remove(0), distinct)
}
