//! `cargo xtask figures`: copies the last results of `cargo xtask bench` into the docs.

mod chart;
mod table;

use xshell::Shell;

use self::table::Table;

/// On the line before a table in a page, with the name that its suite gave it.
const MARKER: (&str, &str) = ("<!-- table: ", " -->");

pub fn run(sh: &Shell) -> anyhow::Result<()> {
    for page in sh.read_dir("docs/benchmarks")? {
        if page.extension().is_some_and(|extension| extension == "md") {
            sh.write_file(&page, with_new_tables(sh, &sh.read_file(&page)?)?)?;
        }
    }
    match (
        Table::read(sh, "fields-savings")?,
        Table::read(sh, "fields-repeated")?,
    ) {
        (Some(savings), Some(speeds)) => {
            sh.write_file("docs/benchmarks/chart.svg", chart::draw(&savings, &speeds)?)?
        }
        _ => eprintln!("the chart is unchanged, as the fields suite has not run"),
    }
    Ok(())
}

fn with_new_tables(sh: &Shell, page: &str) -> anyhow::Result<String> {
    let mut text = String::new();
    let mut lines = page.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        text += line;
        let Some(name) = line
            .trim_end()
            .strip_prefix(MARKER.0)
            .and_then(|rest| rest.strip_suffix(MARKER.1))
        else {
            continue;
        };
        match Table::read(sh, name)? {
            Some(table) => {
                while lines.next_if(|line| line.starts_with('|')).is_some() {}
                text += table.to_markdown();
            }
            None => eprintln!("{name} is unchanged, as its suite has not run"),
        }
    }
    Ok(text)
}
