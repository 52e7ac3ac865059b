pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// One pattern, cut at its stars. Each piece takes its leftmost place, so nothing backtracks.
pub(super) struct Glob {
    head: Piece,
    middle: Box<[Piece]>,
    /// What follows the last star; `None` without a star.
    tail: Option<Piece>,
}

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let mut pieces = pattern.split('*');
        Self {
            head: Piece::new(pieces.next().unwrap_or_default()),
            tail: pieces.next_back().map(Piece::new),
            middle: pieces
                .filter(|piece| !piece.is_empty())
                .map(Piece::new)
                .collect(),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        let Some(rest) = self.head.strip_start(name) else {
            return false;
        };
        let Some(tail) = &self.tail else {
            return rest.is_empty();
        };
        tail.strip_end(rest)
            .and_then(|rest| {
                self.middle
                    .iter()
                    .try_fold(rest, |rest, piece| piece.skip_past(rest))
            })
            .is_some()
    }
}

/// A part of a pattern with no star in it.
struct Piece {
    text: Box<str>,
    is_literal: bool,
}

impl Piece {
    fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            is_literal: !text.contains('?'),
        }
    }

    #[inline]
    fn strip_start<'n>(&self, name: &'n str) -> Option<&'n str> {
        if self.text.is_empty() {
            return Some(name);
        }
        if self.is_literal {
            return name.strip_prefix(&*self.text);
        }
        let mut rest = name.chars();
        self.text
            .chars()
            .all(|wanted| fits(wanted, rest.next()))
            .then_some(rest.as_str())
    }

    #[inline]
    fn strip_end<'n>(&self, name: &'n str) -> Option<&'n str> {
        if self.text.is_empty() {
            return Some(name);
        }
        if self.is_literal {
            return name.strip_suffix(&*self.text);
        }
        let mut rest = name.chars();
        self.text
            .chars()
            .rev()
            .all(|wanted| fits(wanted, rest.next_back()))
            .then_some(rest.as_str())
    }

    /// What follows the piece's first occurrence.
    fn skip_past<'n>(&self, name: &'n str) -> Option<&'n str> {
        if self.is_literal {
            let start = memchr::memmem::find(name.as_bytes(), self.text.as_bytes())?;
            return Some(&name[start + self.text.len()..]);
        }
        name.char_indices()
            .find_map(|(start, _)| self.strip_start(&name[start..]))
    }
}

fn fits(wanted: char, found: Option<char>) -> bool {
    found.is_some_and(|found| wanted == '?' || wanted == found)
}
