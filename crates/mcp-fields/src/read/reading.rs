//! Answers a query on JSON: with rows, with the selected part whole, or with the outline of that part.

use std::cmp::Reverse;

use super::{
    Page, ReadError, ambiguity,
    condition::{self, Condition},
    document::{Document, Kind, Node},
    lines,
    lists::{self, Form, List, Row},
    outline::outline,
    path::{self, Locator},
    plan::{Plan, has_field},
    request::Request,
    rows::{self, Matches},
    wording::{clip, quoted, size},
};
use crate::{Selection, Shape};

/// An outline is for finding one's way, so it stays short however large a page may be.
const OUTLINE_BYTES: usize = 2400;
/// How many lists that fit a query equally well are tried.
const MAX_TRIED: usize = 16;

pub(super) struct Reading<'d> {
    text: &'d str,
    document: &'d Document<'d>,
    request: Request<'d>,
}

impl<'d> Reading<'d> {
    pub(super) fn new(text: &'d str, document: &'d Document<'d>, request: Request<'d>) -> Self {
        Self {
            text,
            document,
            request,
        }
    }

    pub(super) fn page(&self) -> Result<Page, ReadError> {
        let Self {
            document, request, ..
        } = *self;
        if (request.is_paging || request.picks_rows())
            && let Some(string) = self.long_string()
        {
            return lines::read(&string.text(), request);
        }
        let conditions = condition::parse(request.conditions)?;
        let typed = (conditions
            .iter()
            .filter_map(|condition| condition.path.as_deref()))
        .chain(request.sort.iter().map(|key| &*key.path));
        let paths: Vec<_> = typed
            .clone()
            .chain(request.names.iter().map(String::as_str))
            .map(path::plain)
            .collect();
        let lists = lists::find(document, &paths, request.max_bytes);

        let plans = self.best_plans(&lists, &conditions);
        let Some(plan) = plans.first() else {
            return match typed.clone().next() {
                Some(first) => Err(self.no_such_path(&lists, &conditions, first)),
                None if request.fields.is_all() => lines::read(self.text, request),
                None if request.picks_rows() => Err(ReadError::new(
                    "This JSON has no rows to filter. Send fields alone, or where alone to search its text.",
                )),
                None => Ok(self.selected_part()),
            };
        };
        if !request.picks_rows() && !request.fields.is_all() {
            if !plan.has_paths() {
                return Ok(self.selected_part());
            }
            let is_only_rows =
                plans.len() == 1 && plan.outside.is_empty() && plan.list.form != Form::PossibleMap;
            if !request.is_paging
                && !is_only_rows
                && let Some(page) = self.whole_selection(&plans)?
            {
                return Ok(page);
            }
        }
        self.rows(&plans, &conditions)
    }

    /// The lists that the query fits best, the largest first.
    fn best_plans<'l>(&self, lists: &'l [List<'l>], conditions: &[Condition]) -> Vec<Plan<'l>> {
        let plans = lists
            .iter()
            .map(|list| Plan::new(self.document, list, conditions, self.request));
        let mut plans: Vec<_> = plans.flatten().collect();
        plans.sort_by_key(|plan| Reverse(plan.fit(self.document)));
        let best = plans.first().map(|plan| plan.fit(self.document));
        plans.retain(|plan| Some(plan.fit(self.document)) == best);
        plans.truncate(MAX_TRIED);
        plans
    }

    /// The string whose lines are meant: the one that `fields` names, or else one that is nearly
    /// all of the document, as the content of a file is.
    fn long_string(&self) -> Option<Node<'d>> {
        let Self {
            document, request, ..
        } = *self;
        let mut names = request.names.iter().map(String::as_str);
        let (mut node, mut count) = (document.node(0, 0), 0);
        match (names.next(), names.next()) {
            _ if document.is_sequence || !request.sort.is_empty() => return None,
            (Some(name), None) => {
                path::any(node, &path::plain(name), &mut |value| {
                    (node, count) = (value.unwrap_or(node), count + 1);
                    count > 1
                });
            }
            (None, _) => {
                let is_most = |node: &Node<'_>| node.written().len() > document.json.len() / 10 * 9;
                while node.kind() == Kind::Object {
                    node = node.keys().take(100).map(|key| key.value()).find(is_most)?;
                }
            }
            _ => return None,
        }
        let is_long = node.written().len() > request.max_bytes - self.note_bytes();
        (count <= 1 && node.kind() == Kind::String && is_long).then_some(node)
    }

    /// The most room that remarks, such as those on unmatched names, take from the data.
    fn note_bytes(&self) -> usize {
        (self.request.max_bytes / 3).min(600)
    }

    fn no_such_path(&self, lists: &[List<'_>], conditions: &[Condition], first: &str) -> ReadError {
        let mut typed = (conditions
            .iter()
            .filter_map(|condition| condition.path.as_deref()))
        .chain(self.request.sort.iter().map(|key| &*key.path));
        let Some(missing) = typed.find(|path| {
            lists
                .iter()
                .all(|list| list.resolve(path, path::has).is_none())
        }) else {
            return ReadError::new(format!(
                "The paths of where and sort lead into different lists. Use only paths of the rows that have {}.",
                quoted(first)
            ));
        };
        let (name, plain) = (quoted(missing), path::plain(missing));
        if lists.is_empty() || self.document.roots().any(|root| path::has(root, &plain)) {
            return ReadError::new(format!(
                "{name} is not in a list of rows, so it cannot filter or sort. Read values with fields, or send where with plain text to search."
            ));
        }
        let if_text = match self.request.sort.iter().any(|key| *key.path == *missing) {
            true => "",
            false => "To search for text, put it in quotes. ",
        };
        let hint = Locator::new(self.document).hint(&plain).unwrap_or_else(|| {
            let row = lists.iter().find_map(|list| list.rows().find(|row| row.value.kind() == Kind::Object));
            let keys: Vec<_> = row.iter().flat_map(|row| row.value.keys().take(40)).map(|key| key.text()).collect();
            match lists[0].rows().next() {
                None => "There are no rows.".to_owned(),
                Some(_) if keys.is_empty() => "The rows have no names: write >5 or sort=. for a value, and 0>5 for the first of an array.".to_owned(),
                Some(_) => format!("{if_text}Rows have: {}", keys.join(", ").replace(char::is_control, " ")),
            }
        });
        ReadError::new(format!("No row has {name}. {hint}"))
    }

    fn unmatched(&self, names: &[String]) -> String {
        if names.is_empty() {
            return String::new();
        }
        clip(
            &Locator::new(self.document).unmatched(names),
            self.note_bytes(),
        )
        .into_owned()
    }

    /// For `fields` that lead into no list.
    fn selected_part(&self) -> Page {
        let Self {
            document, request, ..
        } = *self;
        let mut pruned = document.prune(request.fields, Shape::Record);
        if !pruned.report().all_matched() {
            pruned = document.prune(request.fields, Shape::Auto);
        }
        let remarks = self.unmatched(pruned.report().unmatched());
        if pruned.report().nothing_matched() {
            return self.outline_page(&self.nearest_part(), &remarks, None);
        }
        let json = pruned.into_string();
        if json.len() + remarks.len() <= request.max_bytes {
            return Page::new(json, &remarks, None, request.max_bytes);
        }
        let (advice, next) = match self.long_string() {
            Some(_) => (
                "Add offset=0 to read its lines, or where to search them.",
                Some(0),
            ),
            None => ("Select less of it.", None),
        };
        let note = format!(
            "That is {}, so this is its outline. {advice} {remarks}",
            size(json.len())
        );
        self.outline_page(&json, &note, next)
    }

    /// The part that the names lead to before they go astray.
    fn nearest_part(&self) -> String {
        let exists = |path: &&str| self.document.roots().any(|root| has_field(root, path));
        let lists = lists::find(self.document, &[], self.request.max_bytes);
        let parents = self
            .request
            .names
            .iter()
            .map(String::as_str)
            .take(8)
            .map(|name| {
                let name = path::plain(&path::without_positions(name));
                let mut parents = name.rmatch_indices('.').map(|(at, _)| &name[..at]);
                parents.clone().find(exists).map(str::to_owned).or_else(|| {
                    let list = lists.first()?;
                    let found = parents.find_map(|parent| list.resolve(parent, has_field))?;
                    Some(path::join(&list.row_path(), &found.path))
                })
            });
        let fields = parents
            .collect::<Option<Vec<_>>>()
            .and_then(|parents| Selection::from_names(parents).ok());
        match fields {
            Some(fields) => self.document.prune(&fields, Shape::Record).into_string(),
            None => self.document.json.to_owned(),
        }
    }

    fn outline_page(&self, json: &str, note: &str, next: Option<usize>) -> Page {
        let max_bytes = self.request.max_bytes;
        let room = OUTLINE_BYTES.min(max_bytes - note.len().min(max_bytes / 2));
        Page::new(outline(json, room), note, next, max_bytes)
    }

    /// Everything that `fields` selects in and around several lists, if it fits.
    fn whole_selection(&self, plans: &[Plan<'_>]) -> Result<Option<Page>, ReadError> {
        let json = self.selected_json(plans)?;
        let remarks = self.unmatched(&unmatched_in_all(plans));
        let max_bytes = self.request.max_bytes;
        Ok((json.len() + remarks.len() <= max_bytes)
            .then(|| Page::new(json, &remarks, None, max_bytes)))
    }

    fn selected_json(&self, plans: &[Plan<'_>]) -> Result<String, ReadError> {
        let fields = Selection::from_names(plans.iter().flat_map(Plan::root_names))?;
        Ok(self.document.prune(&fields, Shape::Record).into_string())
    }

    /// A page of the first of `plans` that has a match.
    fn rows(&self, plans: &[Plan<'_>], conditions: &[Condition]) -> Result<Page, ReadError> {
        let request = self.request;
        let mut tried: Vec<_> = plans
            .iter()
            .map(|plan| (plan, rows::find(plan, conditions, request)))
            .collect();
        let chosen = tried
            .iter()
            .position(|(_, matches)| matches.counts.available() > 0);
        let (plan, matches) = tried.remove(chosen.unwrap_or(0));
        ambiguity::check_lists(plan, conditions)?;
        rows::check_comparable(plan, conditions)?;

        let mut remarks = ambiguity::other_readings(plan, conditions, matches.counts.available());
        remarks.push(self.unmatched(&unmatched_in_all(plans)));
        tried.retain(|(_, matches)| matches.counts.available() > 0);
        if let Some((other, matches)) = tried.first() {
            let (here, there) = (clip(&plan.list.path, 60), clip(&other.list.path, 60));
            let count = matches.counts.available();
            remarks.push(format!(
                "These are from {here}. For the {count} in {there}, start a path with {there}."
            ));
        }
        if tried.is_empty() && !plan.has_paths() && !plan.list.path.is_empty() {
            remarks.push(format!(
                "The rows are those of {}.",
                clip(&plan.list.path, 60)
            ));
        }
        if chosen.is_none() && !conditions.is_empty() {
            let why = rows::explain_none(plan, conditions)?;
            // Text may also stand outside the rows, or in the names of fields.
            if !plan.has_paths() && request.fields.is_all() {
                let page = lines::read(self.text, request)?;
                if !page.data.is_empty() {
                    return Ok(page);
                }
            }
            remarks.push(why);
        }
        matches.counts.check_offset(request.offset)?;
        remarks.retain(|remark| !remark.is_empty());
        let remarks = remarks.join(" ");
        let remarks = clip(&remarks, self.note_bytes());

        let names_nothing =
            plan.kept.is_empty() && plan.excluded.is_empty() && plan.outside.is_empty();
        if names_nothing && !plan.unmatched.is_empty() {
            let remarks = self.unmatched(&plan.unmatched);
            return Ok(self.outline_page(&self.nearest_part(), &remarks, None));
        }
        self.write_rows(plan, &matches, &remarks)
    }

    fn write_rows(
        &self,
        plan: &Plan<'_>,
        matches: &Matches<'_>,
        remarks: &str,
    ) -> Result<Page, ReadError> {
        let Request {
            offset, max_bytes, ..
        } = self.request;
        let room = max_bytes - Page::PROGRESS_BYTES - remarks.len();
        let [mut data, ending] = self.envelope(plan)?;
        if data.len() + ending.len() > room / 2 {
            let json = self.selected_json(std::slice::from_ref(plan))?;
            let note = format!(
                "That is too large, so this is its outline. Select members of one list at a time. {remarks}"
            );
            return Ok(self.outline_page(&json, &note, None));
        }
        let fields = Selection::from_names(plan.row_names())?;
        let mut shown = offset..offset;
        for row in &matches.rows {
            let json = if fields.is_all() || !row.value.is_container() {
                row.value.compact()
            } else {
                fields
                    .prune_json(row.value.written(), Shape::Record)
                    .expect("the document was checked")
                    .into_string()
            };
            let comma = if shown.is_empty() { "" } else { "," };
            let [key, colon] = row.key.map_or(["", ""], |key| [key.written(), ":"]);
            if data.len() + comma.len() + key.len() + colon.len() + json.len() + ending.len() > room
            {
                if let Some(page) = self.outline_of_objects(plan, remarks)? {
                    return Ok(page);
                }
                if shown.is_empty() {
                    return Ok(self.outline_of_row(*row, &json, matches));
                }
                break;
            }
            data.extend([comma, key, colon, &json]);
            shown.end += 1;
        }
        let next = matches.counts.next(&shown);
        let note = format!("{} {remarks}", matches.counts.progress(shown));
        Ok(Page::new(data + &ending, &note, next, max_bytes))
    }

    /// What stands before and after the rows: brackets, and the members selected outside the list.
    fn envelope(&self, plan: &Plan<'_>) -> Result<[String; 2], ReadError> {
        let (list, json) = (plan.list, self.document.json);
        let brackets = if list.is_map() {
            ["{", "}"]
        } else {
            ["[", "]"]
        };
        let ([container], false) = (&*list.containers, plan.outside.is_empty()) else {
            return Ok(brackets.map(str::to_owned));
        };
        // The list is swapped for a string that the rest lacks, to find its place after pruning.
        let (before, after) = (&json[..container.start], &json[container.end()..]);
        let mut stand_in = String::from("\"rows\"");
        while before.contains(&stand_in) || after.contains(&stand_in) {
            stand_in.insert_str(1, &"_".repeat(stand_in.len()));
        }
        let fields = Selection::from_names(plan.outside.iter().chain([&list.path]))?;
        let pruned = fields.prune_json([before, &stand_in, after].concat(), Shape::Record);
        let pruned = pruned.map_err(crate::Error::from)?.into_string();
        let (before, after) = pruned.split_once(&stand_in).unwrap_or_default();
        Ok([
            [before, brackets[0]].concat(),
            [brackets[1], after].concat(),
        ])
    }

    /// When `fields` alone names only objects, and they do not fit, their members are what is wanted.
    fn outline_of_objects(
        &self,
        plan: &Plan<'_>,
        remarks: &str,
    ) -> Result<Option<Page>, ReadError> {
        let is_object = |path: &String| {
            let value = rows::first_value(plan, path, |value| {
                !matches!(value.kind(), Kind::Null | Kind::Array)
            });
            value.is_some_and(|value| value.kind() == Kind::Object)
        };
        let is_browsing = !self.request.is_paging && !self.request.picks_rows();
        if !is_browsing
            || plan.kept.is_empty()
            || !plan.excluded.is_empty()
            || !plan.kept.iter().all(is_object)
        {
            return Ok(None);
        }
        let json = match plan.root_names().iter().any(String::is_empty) {
            true => self.document.json.to_owned(),
            false => self.selected_json(std::slice::from_ref(plan))?,
        };
        let note = format!(
            "That is {}, so this is its outline. Select members of it, or add offset=0 to read it in pages. {remarks}",
            size(json.len())
        );
        Ok(Some(self.outline_page(&json, &note, Some(0))))
    }

    /// For a row that is larger than a page even when it is alone.
    fn outline_of_row(&self, row: Row<'_>, json: &str, matches: &Matches<'_>) -> Page {
        let Request {
            offset, max_bytes, ..
        } = self.request;
        // Positions in rewritten Python are not those of the text.
        let is_as_written = self
            .text
            .get(self.document.offset..)
            .is_some_and(|text| text.starts_with(self.document.json));
        let position = if is_as_written {
            self.document.offset + row.value.start
        } else {
            0
        };
        let start = lines::offset_of(self.text, position, max_bytes);
        let next = matches.counts.next(&(offset..offset + 1));
        let more = next.map(|next| format!(" For the next row, repeat with offset={next}."));
        let note = format!(
            "Row {} of {} is {}, too large to show. Keep less with fields, or send offset={start} alone for its text.{}",
            offset + 1,
            matches.counts.available(),
            size(json.len()),
            more.unwrap_or_default(),
        );
        self.outline_page(json, &note, next)
    }
}

fn unmatched_in_all(plans: &[Plan<'_>]) -> Vec<String> {
    let mut names = plans[0].unmatched.clone();
    names.retain(|name| plans[1..].iter().all(|plan| plan.unmatched.contains(name)));
    names
}
