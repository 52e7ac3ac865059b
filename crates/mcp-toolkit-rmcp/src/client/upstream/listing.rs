//! Reads every page of a server's tools.

use std::{collections::HashSet, time::Duration};

use super::Session;
use crate::client::{
    Failure,
    wire::{Json, MAX_MESSAGE, Object},
};

const MAX_TOOLS: usize = 10_000;
/// Pages of any size add up to no more than this, cursors included.
const MAX_BYTES: usize = 4 * MAX_MESSAGE;
/// The wait for a list that the server did not say it has.
const UNDECLARED: Duration = Duration::from_secs(2);

pub(super) async fn list_tools(session: &Session) -> Result<Vec<Json>, Failure> {
    if session.info.capabilities.tools.is_some() {
        return read_pages(session).await;
    }
    // Some servers have tools without declaring them.
    match tokio::time::timeout(UNDECLARED, read_pages(session)).await {
        Ok(Err(
            Failure::Refused(_)
            | Failure::Http {
                status: Some(_), ..
            },
        ))
        | Err(_) => Ok(Vec::new()),
        Ok(outcome) => outcome,
    }
}

async fn read_pages(session: &Session) -> Result<Vec<Json>, Failure> {
    let (mut tools, mut cursors, mut bytes) = (Vec::new(), HashSet::new(), 0);
    let mut params = Object::default();
    loop {
        let page = session.request("tools/list", params).await?;
        let listed = page.get("tools").and_then(Json::items);
        let listed = listed
            .ok_or_else(|| Failure::bad_reply("its answer to `tools/list` has no `tools` array"))?;
        bytes += page.size();
        if tools.len() + listed.len() > MAX_TOOLS {
            return Err(Failure::bad_reply(
                "it lists more than the limit of 10,000 tools",
            ));
        }
        if bytes > MAX_BYTES {
            return Err(Failure::bad_reply(
                "its list of tools is over the limit of 256 MiB",
            ));
        }
        tools.extend(listed.iter().map(Json::detached));
        let Some(cursor) = page
            .read::<String>("nextCursor")
            .filter(|cursor| !cursor.is_empty())
        else {
            return Ok(tools);
        };
        params = Object::default().with("cursor", &cursor);
        if !cursors.insert(cursor) {
            return Err(Failure::bad_reply(
                "it repeats a cursor, so its list of tools would never end",
            ));
        }
        if cursors.len() > MAX_TOOLS {
            return Err(Failure::bad_reply(
                "its list of tools has more than the limit of 10,000 pages",
            ));
        }
    }
}
