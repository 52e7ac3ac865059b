//! Groups of flags that several commands share, and what they turn into.

pub mod config;
pub mod parameters;
pub mod policy;
pub mod servers;
pub mod tokens;

use std::{env, path::PathBuf, time::Duration};

use clap::builder::{PathBufValueParser, TypedValueParser};

/// The longest wait that every platform's clock can add up: about thirty years.
const MAX_TIMEOUT_SECONDS: f64 = 1e9;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::from_secs_f64(seconds.min(MAX_TIMEOUT_SECONDS)))
        }
        _ => Err("give a number of seconds above zero, such as 90 or 0.5"),
    }
}

/// A client starts `serve` without a shell, so nobody else would expand a leading `~`.
pub fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    })
}
