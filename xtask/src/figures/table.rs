use anyhow::Context;
use xshell::Shell;

/// One table as a suite saved it, in Markdown.
#[derive(Debug)]
pub struct Table(String);

impl Table {
    /// `None` if its suite has not run.
    pub fn read(sh: &Shell, name: &str) -> anyhow::Result<Option<Self>> {
        let path = format!("target/bench/{name}.md");
        Ok(sh
            .path_exists(&path)
            .then(|| sh.read_file(&path))
            .transpose()?
            .map(Self))
    }

    pub fn to_markdown(&self) -> &str {
        &self.0
    }

    /// The first cell of each row, and the number in the named column.
    pub fn numbers(&self, column: &str) -> anyhow::Result<Vec<(&str, f64)>> {
        let mut rows = self
            .0
            .lines()
            .map(|line| Vec::from_iter(line.trim_matches('|').split('|').map(str::trim)));
        let position = rows
            .next()
            .and_then(|names| names.iter().position(|&name| name == column));
        let position = position.with_context(|| format!("no column {column:?}"))?;
        let body = rows.skip(1);
        body.map(|row| Ok((row[0], row[position].trim_end_matches(['x', '%']).parse()?)))
            .collect()
    }
}
