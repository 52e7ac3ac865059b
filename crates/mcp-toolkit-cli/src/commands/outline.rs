use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mcp_fields::{Selection, Shape};
use mcp_toolkit_pipeline::BYTES_PER_TOKEN;

use super::Outcome;
use crate::{
    flags,
    input::Input,
    output::{self, messages, text},
};

const EXAMPLES: &str = "\
Examples:
  mcp-toolkit outline issues.json
  kubectl get pods -o json | mcp-toolkit outline --budget 5000";

/// Show what a large JSON document holds: its members, row counts and sample values
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Outline {
    /// The most tokens to print, at three bytes each
    #[arg(long, value_name = "TOKENS", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(100..))]
    budget: u32,

    /// The file to read [default: stdin, as is -]
    #[arg(value_parser = flags::path())]
    file: Option<PathBuf>,
}

impl Outline {
    pub fn run(self) -> Result<Outcome> {
        let input = Input::new(self.file.as_deref());
        let bytes = input.read()?;
        let (contents, ..) = encoding_rs::UTF_8.decode(&bytes);
        // An outline of other text would hide that the JSON is broken.
        let outline = mcp_fields::outline(
            &contents,
            self.budget as usize * BYTES_PER_TOKEN - "\n".len(),
        );
        if !outline.starts_with("Outline")
            && contents.trim_start().starts_with(['{', '['])
            && let Err(error) = Selection::all().prune_json_lines(&*contents, Shape::Record)
        {
            messages::warning(format_args!("{input}: shown as text, as it is {error}"));
        }
        let lines: String = outline
            .lines()
            .map(|line| text::inert(line) + "\n")
            .collect();
        output::bytes(lines.as_bytes()).map(|()| Outcome::Clean)
    }
}
