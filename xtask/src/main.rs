//! Development tasks, run as `cargo xtask <task>`.

mod bench;
mod ci;
mod figures;
mod fuzz;
mod interop;
mod package;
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
    /// Copy the last benchmark results into the docs, and draw the chart
    Figures,
    /// Run the toolkit against the official clients, real servers and the conformance suite
    Interop(interop::Args),
    /// Fuzz the parsers
    Fuzz(fuzz::Args),
    /// Build the packages, and use them from outside the checkout
    Package(package::Args),
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    let sh = Shell::new()?;
    sh.change_dir(workspace::root());
    match task {
        Task::Ci(args) => ci::run(&sh, &args),
        Task::Proptest(args) => properties::run(&sh, &args),
        Task::Bench(args) => bench::run(&sh, &args),
        Task::Figures => figures::run(&sh),
        Task::Interop(args) => interop::run(&sh, &args),
        Task::Fuzz(args) => fuzz::run(&sh, &args),
        Task::Package(args) => package::run(&sh, &args),
    }
}
