use std::ops::BitOr;

/// Rules out most keys by their first two bytes, in a form that vector shuffles can look up.
///
/// Each name is given one of eight bits. A key passes if some bit is set both in the first table,
/// at the low half of its first byte, and in the second, at that of its second. A key too short for
/// that is read with its closing quote.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyFilter([[u8; 16]; 2]);

impl KeyFilter {
    pub(crate) const ANY: Self = Self([[u8::MAX; 16]; 2]);

    /// Passes `links`, on a bit that no name is given.
    pub(super) const LINKS: Self = {
        let mut filter = Self([[0; 16]; 2]);
        filter.set(0, super::LINKS.as_bytes()[0], 1 << 7);
        filter.set(1, super::LINKS.as_bytes()[1], 1 << 7);
        filter
    };

    /// Lets through the key `name`, and dotted keys that start with it. It is the `nth` to be added.
    #[inline]
    pub(super) fn admit(&mut self, name: &[u8], nth: u32) {
        let bit = 1 << (nth % 7);
        for table in 0..2 {
            match name.get(table) {
                Some(&byte) => self.set(table, byte, bit),
                None if table == name.len() => {
                    b"\".".iter().for_each(|&end| self.set(table, end, bit))
                }
                None => (0..16).for_each(|any| self.set(table, any, bit)),
            }
        }
    }

    pub(crate) fn tables(&self) -> &[[u8; 16]; 2] {
        &self.0
    }

    const fn set(&mut self, table: usize, byte: u8, bit: u8) {
        self.0[table][byte as usize % 16] |= bit;
    }
}

impl BitOr<&Self> for KeyFilter {
    type Output = Self;

    #[inline(always)]
    fn bitor(mut self, other: &Self) -> Self {
        for table in 0..2 {
            self.0[table] = (u128::from_ne_bytes(self.0[table])
                | u128::from_ne_bytes(other.0[table]))
            .to_ne_bytes();
        }
        self
    }
}
