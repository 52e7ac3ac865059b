//! Development tasks, run as `cargo xtask <task>`.

mod bench;
mod ci;
mod properties;
mod workspace;

use clap::Parser;
use xshell::Shell;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask", about = "Development tasks for mcp-toolkit")]
enum Task {
    /// Run every check that a change must pass
    Ci(ci::Args),
    /// Run the property tests with many more cases
    Proptest(properties::Args),
    /// Time the toolkit beside its peers
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    let sh = Shell::new()?;
    sh.change_dir(workspace::root());
    match task {
        Task::Ci(args) => ci::run(&sh, &args),
        Task::Proptest(args) => properties::run(&sh, &args),
        Task::Bench(args) => bench::run(&sh, &args),
    }
}
