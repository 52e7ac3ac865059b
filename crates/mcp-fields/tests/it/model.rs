//! The rules written plainly, with strings and recursion, to hold the real code against.

use mcp_fields::Shape;
use serde_json::{Map, Value};

/// The pruned document, and the names that matched nothing.
pub fn prune(names: &[&str], document: &Value, shape: Shape) -> (Value, Vec<String>) {
    let (pruned, reaches): (_, Vec<_>) = match (shape, document) {
        _ if names.is_empty() => (document.clone(), Vec::new()),
        (Shape::Auto, _) => auto(&as_written(names), document, WRAPPERS),
        (Shape::Collection, Value::Object(root)) => (
            collection(names, root),
            names
                .iter()
                .map(|name| reach(name, &arrays(root)).0)
                .collect(),
        ),
        _ => (
            record(names, document),
            names
                .iter()
                .map(|name| reach(name, &[document]).0)
                .collect(),
        ),
    };
    let unmatched = names
        .iter()
        .zip(reaches)
        .filter(|&(_, reach)| reach < Reach::Open);
    (
        pruned,
        unmatched.map(|(name, _)| name.to_string()).collect(),
    )
}

/// Whether `Shape::Auto` follows every name to its end.
pub fn finds_all(names: &[&str], document: &Value) -> bool {
    auto(&as_written(names), document, WRAPPERS)
        .1
        .iter()
        .all(|&reach| reach == Reach::Found)
}

const WRAPPERS: usize = 4;

fn as_written<'a>(names: &[&'a str]) -> Vec<Vec<Rest<'a>>> {
    names.iter().map(|&name| vec![Some(name)]).collect()
}

/// What is left of a path after a key; `None` when it ends there.
type Rest<'a> = Option<&'a str>;

fn after<'a>(path: &'a str, key: &str, with_wildcard: bool) -> Vec<Rest<'a>> {
    let spellings = [key, "*"].into_iter().take(1 + usize::from(with_wildcard));
    let rests = spellings.filter_map(|spelling| path.strip_prefix(spelling));
    rests
        .filter_map(|rest| {
            if rest.is_empty() {
                Some(None)
            } else {
                rest.strip_prefix('.').map(Some)
            }
        })
        .collect()
}

fn all_after<'a>(paths: &[&'a str], key: &str, with_wildcard: bool) -> Vec<Rest<'a>> {
    paths
        .iter()
        .flat_map(|path| after(path, key, with_wildcard))
        .collect()
}

fn record(paths: &[&str], value: &Value) -> Value {
    match value {
        Value::Array(rows) => rows.iter().map(|row| record(paths, row)).collect(),
        Value::Object(members) => keep(members, |key, value| member(paths, key, value)),
        scalar => scalar.clone(),
    }
}

fn keep(members: &Map<String, Value>, prune: impl Fn(&str, &Value) -> Option<Value>) -> Value {
    Value::Object(
        members
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), prune(key, value)?)))
            .collect(),
    )
}

fn member(paths: &[&str], key: &str, value: &Value) -> Option<Value> {
    let rests = all_after(paths, key, true);
    match value {
        Value::Object(links) if key == "links" && !rests.contains(&None) => {
            let spelt_out: Vec<_> = rests.into_iter().flatten().collect();
            let narrowed = keep(links, |key, link| {
                follow(
                    &[
                        all_after(&spelt_out, key, true),
                        all_after(paths, key, false),
                    ]
                    .concat(),
                    link,
                )
            });
            (narrowed != Value::Object(Map::new())).then_some(narrowed)
        }
        _ => follow(&rests, value),
    }
}

fn follow(rests: &[Rest], value: &Value) -> Option<Value> {
    match rests.iter().copied().collect::<Option<Vec<_>>>() {
        None => Some(value.clone()),
        Some(paths) if paths.is_empty() => None,
        Some(paths) => Some(record(&paths, value)),
    }
}

fn collection(paths: &[&str], root: &Map<String, Value>) -> Value {
    keep(root, |_, value| {
        Some(if value.is_array() {
            record(paths, value)
        } else {
            value.clone()
        })
    })
}

fn arrays(root: &Map<String, Value>) -> Vec<&Value> {
    root.values().filter(|value| value.is_array()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Missing,
    Blocked,
    Open,
    Found,
}

/// Everything that `path` comes to in `value`, with what is left of the path there.
fn stops<'a, 'v>(path: &'a str, value: &'v Value) -> Vec<(Rest<'a>, &'v Value)> {
    let onward = |rests: Vec<Rest<'a>>, value: &'v Value| {
        rests
            .into_iter()
            .flat_map(move |rest| rest.map_or(vec![(None, value)], |rest| stops(rest, value)))
    };
    let mut found = Vec::new();
    match value {
        Value::Array(rows) if !rows.is_empty() => {
            return rows.iter().flat_map(|row| stops(path, row)).collect();
        }
        Value::Object(members) => {
            for (key, value) in members {
                let rests = after(path, key, true);
                let Some(links) = value.as_object().filter(|_| key == "links") else {
                    found.extend(onward(rests, value));
                    continue;
                };
                found.extend(rests.iter().map(|&rest| (rest, value)));
                let spelt_out: Vec<_> = rests.into_iter().flatten().collect();
                for (key, link) in links {
                    found.extend(onward(
                        [all_after(&spelt_out, key, true), after(path, key, false)].concat(),
                        link,
                    ));
                }
            }
        }
        _ => {}
    }
    found.push((Some(path), value));
    found
}

/// How a path fares where it gets furthest, and whether that is past its first step.
fn reach(path: &str, values: &[&Value]) -> (Reach, bool) {
    let stops: Vec<_> = values.iter().flat_map(|value| stops(path, value)).collect();
    let rest = match stops
        .iter()
        .map(|&(rest, _)| rest)
        .min_by_key(|rest| rest.map(str::len))
    {
        None => return (Reach::Missing, false),
        Some(None) => return (Reach::Found, true),
        Some(Some(rest)) => rest,
    };
    let met = |test: fn(&Value) -> bool| {
        stops
            .iter()
            .any(|&(at, value)| at == Some(rest) && test(value))
    };
    let reach = match rest.split('.').next() {
        Some("*") if met(Value::is_object) => Reach::Open,
        _ if met(Value::is_object) => Reach::Missing,
        _ if met(|value| !value.is_null() && !value.is_array()) => Reach::Blocked,
        _ => Reach::Open,
    };
    (reach, rest != path)
}

/// Each name has several readings once wrappers are passed, as it may or may not spell their keys.
fn auto(names: &[Vec<Rest>], document: &Value, wrappers_left: usize) -> (Value, Vec<Reach>) {
    let root = document.as_object();
    if let Some((key, inner)) = root
        .filter(|root| root.len() == 1)
        .and_then(|root| root.iter().next())
        && wrappers_left > 0
        && key != "links"
        && (inner.is_object() || inner.is_array())
    {
        let names: Vec<_> = (names.iter())
            .map(|readings| {
                let paths: Vec<_> = readings.iter().copied().flatten().collect();
                [all_after(&paths, key, true), readings.clone()].concat()
            })
            .collect();
        let (inner, reaches) = auto(&names, inner, wrappers_left - 1);
        return (
            Value::Object(Map::from_iter([(key.clone(), inner)])),
            reaches,
        );
    }

    let rows = root.map(arrays).unwrap_or_default();
    let placed: Vec<_> = names
        .iter()
        .map(|readings| place(readings, document, &rows))
        .collect();
    let reaches = placed.iter().map(|name| name.reach).collect();
    let paths = |test: fn(&Placed) -> bool| {
        placed
            .iter()
            .filter(|name| test(name))
            .map(|name| name.path)
            .collect::<Option<Vec<_>>>()
    };
    let (Some(all), Some(in_rows), Some(others)) = (
        paths(|_| true),
        paths(|name| !name.at_root),
        paths(|name| name.at_root),
    ) else {
        return (document.clone(), reaches);
    };
    let pruned = match root {
        None => record(&all, document),
        Some(root)
            if !placed
                .iter()
                .any(|name| name.at_root && name.reach > Reach::Missing) =>
        {
            collection(&all, root)
        }
        Some(root) => keep(root, |key, value| {
            let Value::Array(rows) = value else {
                return member(&others, key, value);
            };
            let mut rests = all_after(&others, key, true);
            let holds = |path: &&str| {
                stops(path, value)
                    .iter()
                    .any(|&(rest, end)| rest.is_none() || rest != Some(path) && !end.is_object())
            };
            if !rests.is_empty() || in_rows.iter().any(holds) {
                rests.extend(in_rows.iter().copied().map(Some));
            }
            let is_unresolved = placed.iter().any(|name| name.reach == Reach::Missing);
            follow(&rests, value)
                .or_else(|| (is_unresolved && rows.is_empty()).then(|| value.clone()))
        }),
    };
    (pruned, reaches)
}

struct Placed<'a> {
    path: Rest<'a>,
    reach: Reach,
    at_root: bool,
}

fn place<'a>(readings: &[Rest<'a>], root: &Value, rows: &[&Value]) -> Placed<'a> {
    let options = readings.iter().flat_map(|&path| {
        let Some(steps) = path else {
            return vec![Placed {
                path,
                reach: Reach::Found,
                at_root: true,
            }];
        };
        let in_rows = match reach(steps, rows) {
            (reach, true) => reach,
            (_, false) => Reach::Missing,
        };
        vec![
            Placed {
                path,
                reach: reach(steps, &[root]).0,
                at_root: true,
            },
            Placed {
                path,
                reach: in_rows,
                at_root: false,
            },
        ]
    });
    let shortest = |name: &Placed| std::cmp::Reverse(name.path.map(str::len));
    options
        .max_by_key(|name| (name.reach, name.at_root, shortest(name)))
        .unwrap()
}
