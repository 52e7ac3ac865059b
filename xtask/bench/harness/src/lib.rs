//! What every suite shares: timing contenders side by side, and reporting the figures.

mod project;
mod python;
mod race;
mod table;

pub use project::{cargo, root, run, toolkit_binary};
pub use python::python_with;
pub use race::{median, race, race_single_calls};
pub use table::{Table, duration};

/// The folder of inputs given to `cargo xtask bench`, if any.
pub fn input_folder() -> Option<std::path::PathBuf> {
    std::env::var_os("BENCH_INPUTS").map(Into::into)
}
