//! The `mcp-toolkit` program: arguments in, text out. Every rule lives in one of the libraries.

mod commands;
mod config;
mod output;

use std::process::ExitCode;

use clap::Parser;

use crate::{
    commands::{Cli, Outcome},
    output::messages,
};

fn main() -> ExitCode {
    let outcome = Cli::parse().run().unwrap_or_else(|error| {
        messages::error(error);
        Outcome::Faults
    });
    match outcome {
        Outcome::Clean => ExitCode::SUCCESS,
        Outcome::Faults => ExitCode::FAILURE,
    }
}
