use std::borrow::Cow;

use bytes::Bytes;

use super::{
    Json, Object,
    blocks::{end_of_container, end_of_string},
};

/// Finds where values begin and end, without checking or decoding them.
///
/// It never fails on valid JSON. On other text it gets as far as it can, which is usually far
/// enough to learn which request a broken reply belongs to.
pub(super) struct Scanner<'a> {
    text: &'a Bytes,
    at: usize,
    depth: usize,
    /// The deepest nesting met so far.
    pub deepest: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a Bytes) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            deepest: 0,
        }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Option<u8> {
        self.at += self
            .text
            .get(self.at..)?
            .iter()
            .position(|byte| !byte.is_ascii_whitespace())?;
        Some(self.text[self.at])
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Calls `each` with every key of an object; it must consume the value.
    pub fn members(
        &mut self,
        mut each: impl FnMut(&mut Self, Cow<'a, str>) -> Option<()>,
    ) -> Option<()> {
        self.eat(b'{')?;
        self.depth += 1;
        let mut has_more = self.peek()? != b'}';
        while has_more {
            let key = self.key()?;
            self.eat(b':')?;
            each(self, key)?;
            has_more = self.eat(b',').is_some();
        }
        self.depth -= 1;
        self.eat(b'}')
    }

    fn key(&mut self) -> Option<Cow<'a, str>> {
        self.eat(b'"')?;
        let (text, start): (&'a [u8], _) = (self.text, self.at);
        self.at = end_of_string(text, start)?;
        match &text[start..self.at - 1] {
            plain if !plain.contains(&b'\\') => str::from_utf8(plain).ok().map(Cow::Borrowed),
            _ => serde_json::from_slice(&text[start - 1..self.at])
                .ok()
                .map(Cow::Owned),
        }
    }

    /// Counts one value, and one more for each comma and opening bracket.
    pub fn count_values(mut self) -> usize {
        let mut count = 1;
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            match byte {
                b'"' => self.at = end_of_string(self.text, self.at).unwrap_or(usize::MAX),
                b',' | b'[' | b'{' => count += 1,
                _ => {}
            }
        }
        count
    }

    pub fn object(&mut self) -> Option<Object> {
        let mut members = Vec::new();
        self.members(|scanner, key| {
            scanner
                .value()
                .map(|value| members.push((key.into_owned(), value)))
        })?;
        Some(Object(members))
    }

    pub fn elements(mut self) -> Option<impl Iterator<Item = Json>> {
        self.eat(b'[')?;
        let mut has_more = self.peek()? != b']';
        Some(std::iter::from_fn(move || {
            let item = has_more.then(|| self.value())??;
            has_more = self.eat(b',').is_some();
            Some(item)
        }))
    }

    pub fn value(&mut self) -> Option<Json> {
        let first = self.peek()?;
        let (text, start): (&[u8], _) = (self.text, self.at);
        self.at = match first {
            b'"' => end_of_string(text, start + 1)?,
            b'{' | b'[' => {
                let (end, depth) = end_of_container(text, start)?;
                self.deepest = self.deepest.max(self.depth + depth);
                end
            }
            _ => {
                start
                    + text[start..]
                        .iter()
                        .position(|byte| b",]} \t".contains(byte))?
            }
        };
        Some(Json(self.text.slice(start..self.at)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_elements_of_a_broken_array_come_to_an_end() {
        let text = Bytes::from_static(br#"[1,"a"}"#);
        let elements = Scanner::new(&text).elements().unwrap().take(5);
        let elements = Vec::from_iter(elements.map(|element| element.to_source()));
        assert_eq!(elements, ["1", r#""a""#]);
    }
}
