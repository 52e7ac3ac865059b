use std::{env, fs, path::Path};

/// Figures to print as Markdown and, under `cargo xtask bench`, to save for `cargo xtask figures`.
pub struct Table {
    name: String,
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `name` is the heading and the stem of the saved file, such as `fields-peers`.
    pub fn new(name: &str, columns: &[&str]) -> Self {
        Self {
            name: name.to_owned(),
            columns: columns.iter().map(|&column| column.to_owned()).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
        assert_eq!(cells.len(), self.columns.len(), "row of {}", self.name);
        self.rows.push(cells);
    }

    pub fn report(self) {
        let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = format!("|{}\n", "---|".repeat(self.columns.len()));
        let text = line(&self.columns) + &rule + &String::from_iter(self.rows.iter().map(line));
        print!("\n### {}\n\n{text}", self.name);
        if let Some(folder) = env::var_os("BENCH_RESULTS") {
            let file = Path::new(&folder).join(format!("{}.md", self.name));
            fs::write(file, text).expect("the results folder is writable");
        }
    }
}

/// Seconds, in the unit that suits them.
pub fn duration(seconds: f64) -> String {
    match seconds.abs() {
        size if size < 1e-6 => format!("{:.0} ns", seconds * 1e9),
        size if size < 1e-3 => format!("{:.1} µs", seconds * 1e6),
        size if size < 1.0 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
