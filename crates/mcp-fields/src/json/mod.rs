//! Pruning JSON text without building a tree.

mod error;

pub use error::{JsonError, JsonErrorKind};

use crate::{Report, Selection, Shape};

const MAX_DEPTH: usize = 1024;

/// How many documents an input holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Framing {
    Single,
    /// One or more, with a line break between each two.
    Lines,
}

/// Compact JSON that holds only the selected fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pruned {
    json: Vec<u8>,
    report: Report,
}

impl Pruned {
    /// The JSON text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.json
    }

    /// The JSON text.
    pub fn into_bytes(self) -> Vec<u8> {
        self.json
    }

    /// The JSON text.
    pub fn into_string(self) -> String {
        String::from_utf8(self.json).expect("whole tokens of UTF-8 text are UTF-8")
    }

    /// The names that matched nothing.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl Selection {
    /// Checks that `json` is one valid document, and writes its selected members as compact JSON.
    ///
    /// Members keep their order, and strings and numbers are copied as written.
    ///
    /// ```
    /// use mcp_fields::{Selection, Shape};
    ///
    /// let json = br#"[{ "id": 1.50, "body": "Long", "title": "Tides" }]"#;
    /// let pruned = "id,title".parse::<Selection>()?.prune_json(json, Shape::Auto)?;
    /// assert_eq!(pruned.into_bytes(), br#"[{"id":1.50,"title":"Tides"}]"#);
    /// # Ok::<(), mcp_fields::Error>(())
    /// ```
    pub fn prune_json(&self, json: impl AsRef<[u8]>, shape: Shape) -> Result<Pruned, JsonError> {
        let json = json.as_ref();
        let mut value =
            serde_json::from_slice(json).map_err(|_| JsonError::find(json, 0, Framing::Single))?;
        let report = self.prune(&mut value, shape);
        Ok(Pruned {
            json: value.to_string().into_bytes(),
            report,
        })
    }

    /// Like [`Self::prune_json`] for a file of one or more documents, such as JSON Lines.
    ///
    /// A document may span lines, and the next starts on a new one. A byte order mark is skipped.
    /// Each is written on a line of its own, line break included. The report lists the names that
    /// matched in no document, and an error's position counts from the start of the input.
    pub fn prune_json_lines(
        &self,
        json: impl AsRef<[u8]>,
        shape: Shape,
    ) -> Result<Pruned, JsonError> {
        let json = json.as_ref();
        let mut pruned = Pruned {
            json: Vec::new(),
            report: Report::default(),
        };
        for value in serde_json::Deserializer::from_slice(json).into_iter() {
            let mut value = value.map_err(|_| JsonError::find(json, 0, Framing::Lines))?;
            pruned.report = self.prune(&mut value, shape);
            pruned.json.extend(format!("{value}\n").bytes());
        }
        Ok(pruned)
    }
}
