//! Groups of flags that several commands share, and what they turn into.

pub mod config;
pub mod parameters;
pub mod policy;
pub mod servers;

use std::time::Duration;

/// The longest wait that every platform's clock can add up: about thirty years.
const FOR_EVER: f64 = 1e9;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(FOR_EVER))),
        _ => Err("give a number of seconds above zero, such as 90 or 0.5"),
    }
}
