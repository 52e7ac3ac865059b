use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Result, anyhow};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use mcp_fields::{Selection, Shape};

use super::Outcome;
use crate::{
    flags,
    input::Input,
    output::{self, messages, text},
};

const EXAMPLES: &str = "\
Examples:
  mcp-toolkit prune --fields number,title,user.login issues.json
  kubectl get pods -o json | mcp-toolkit prune --fields items.metadata.name,items.status.phase
  cargo metadata | mcp-toolkit prune --fields 'packages{name,version}'
  mcp-toolkit prune --fields -body,-user issues.json
  mcp-toolkit prune --fields 'events.*.name' --shape record catalog.json";

/// Keep only the named fields of a JSON document, or of each line of JSON Lines
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Prune {
    /// Comma-separated names; a dot steps into an object or through arrays, * is every key,
    /// a{b,c} is a group, and -a leaves a out
    #[arg(long, value_name = "LIST", required = true, allow_hyphen_values = true)]
    fields: Vec<String>,

    /// Where names apply: at the root (record), in the rows of its arrays (collection), or
    /// wherever they are found (auto)
    #[arg(long, default_value = "auto", value_parser = shape())]
    shape: Shape,

    /// The file to read [default: stdin, as is -]
    #[arg(value_parser = flags::path())]
    file: Option<PathBuf>,
}

fn shape() -> impl TypedValueParser<Value = Shape> {
    PossibleValuesParser::new(["auto", "record", "collection"])
        .try_map(|name| name.parse::<Shape>())
}

impl Prune {
    pub fn run(self) -> Result<Outcome> {
        let lists = self.fields.iter().map(|list| list.parse());
        let lists: Vec<Selection> = lists.collect::<Result<_, _>>()?;
        let selection = Selection::from_names(lists.iter().flat_map(Selection::as_typed))?;

        let input = Input::new(self.file.as_deref());
        let bytes = input.read()?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        // Given the original, the pruner says where it is malformed.
        let json = if is_malformed {
            &bytes
        } else {
            text.as_bytes()
        };
        let pruned = selection.prune_json_lines(json, self.shape);
        let pruned = pruned.map_err(|error| anyhow!("{input}: {error}"))?;

        let report = pruned.report().clone();
        if io::stdout().is_terminal() {
            output::bytes(text::inert_json(&pruned.into_string()).as_bytes())?;
        } else {
            output::bytes(pruned.as_bytes())?;
        }
        if !report.all_matched() {
            messages::warning(report);
        }
        Ok(Outcome::Clean)
    }
}
