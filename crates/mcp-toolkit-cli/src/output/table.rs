use std::{array, fmt};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{
    style::{FAINT, PLAIN},
    text::inert,
};

/// A longer cell pushes its own row out, and not every other.
const WIDEST_COLUMN: usize = 64;

/// Aligned columns of [`inert`] text. An empty column is left out, and with no rows it displays as nothing.
pub struct Table<const COLUMNS: usize> {
    rows: Vec<[(Style, String); COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(headings.map(|heading| (FAINT, heading)));
        table
    }

    pub fn row(&mut self, cells: [(Style, &str); COLUMNS]) {
        self.rows
            .push(cells.map(|(style, text)| (style, inert(text))));
    }

    /// Adds a line to the last cell of the last row.
    pub fn detail(&mut self, style: Style, text: &str) {
        let mut cells = [(PLAIN, ""); COLUMNS];
        cells[COLUMNS - 1] = (style, text);
        match self.rows.last_mut().and_then(|row| row.last_mut()) {
            Some(cell) if cell.1.is_empty() => *cell = (style, inert(text)),
            _ => self.row(cells),
        }
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.len() == 1 {
            return Ok(());
        }
        let widths: [usize; COLUMNS] = array::from_fn(|column| {
            if self.rows[1..].iter().all(|row| row[column].1.is_empty()) {
                return 0;
            }
            let widths = self.rows.iter().map(|row| row[column].1.width());
            widths
                .filter(|&width| width <= WIDEST_COLUMN)
                .max()
                .unwrap_or(0)
        });
        for row in &self.rows {
            let mut gap = 0;
            for ((style, text), width) in row.iter().zip(widths).filter(|&(_, width)| width > 0) {
                if !text.is_empty() {
                    write!(f, "{:gap$}{style}{text}{style:#}", "")?;
                    gap = 0;
                }
                gap += width.saturating_sub(text.width()) + 2;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
