//! The summary, for people.

use std::fmt::Write;

use mcp_toolkit_pipeline::BYTES_PER_TOKEN;

use super::summary::Summary;
use crate::output::{
    style::{BAD, FAINT, HEADING, PLAIN},
    table::Table,
    text::{self, paint},
};

pub fn of(summary: &Summary) -> String {
    let all = &summary.all;
    if all.calls == 0 {
        return "No calls are logged yet.\n".to_owned();
    }
    let mut table = Table::new([
        "TOOL",
        "CALLS",
        "ERRORS",
        "WITH FIELDS",
        "HELD",
        "TOKENS BEFORE",
        "AFTER",
        "SAVED",
    ]);
    for (tool, totals) in summary.tools() {
        // These columns are left out where nothing fills them.
        let unless_none = |count: u64| {
            if count == 0 {
                String::new()
            } else {
                count.to_string()
            }
        };
        table.row([
            (PLAIN, tool),
            (PLAIN, &totals.calls.to_string()),
            (
                if totals.errors > 0 { BAD } else { PLAIN },
                &totals.errors.to_string(),
            ),
            (PLAIN, &unless_none(totals.with_fields)),
            (PLAIN, &unless_none(totals.held())),
            (PLAIN, &totals.tokens_before().to_string()),
            (PLAIN, &totals.tokens_after().to_string()),
            (PLAIN, &totals.tokens_saved().to_string()),
        ]);
    }

    let (saved, before) = (all.tokens_saved(), all.tokens_before());
    let effect = match saved {
        ..0 => format!("About {} tokens were added to results of {before}", -saved),
        _ => format!(
            "About {saved} of {before} tokens were saved ({:.0}%)",
            100.0 * saved as f64 / before.max(1) as f64
        ),
    };
    let (calls, errors) = (
        text::count(all.calls as usize, "call"),
        text::count(all.errors as usize, "error"),
    );
    let mut page =
        format!("{table}\n{calls}, {errors}. {effect}, at {BYTES_PER_TOKEN} bytes a token.\n");

    let unreduced = summary.unreduced();
    if !unreduced.is_empty() {
        let heading = "Nothing reduced these large results. To hold them, add to a policy file:";
        let _ = writeln!(page, "\n{}", paint(HEADING, heading));
    }
    for (tool, totals) in unreduced {
        let results = text::count(totals.unreduced as usize, "result");
        let comment = format!("# {results} of up to {} tokens", totals.largest_unreduced);
        let _ = write!(
            page,
            "\n{}\n{}",
            paint(FAINT, &comment),
            totals.policy(tool)
        );
    }
    page
}
