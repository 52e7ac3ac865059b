use serde_json::{Value, json};

/// Reads an input as a series of choices. Once it runs out, every choice is the first.
#[derive(Debug)]
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.split_off_first().copied().unwrap_or(0)) % bound
    }

    pub fn flip(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Up to `most` items.
    pub fn some<T, C: FromIterator<T>>(
        &mut self,
        most: usize,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> C {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }

    /// A JSON value whose objects have some of `keys`.
    pub fn value(&mut self, keys: &[&str], depth: usize) -> Value {
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 => json!(self.below(3)),
            1 => json!(self.pick(&["x", "", "long text"])),
            2 => Value::Null,
            3 => json!(self.flip()),
            4 => self.some(3, |dice| dice.value(keys, depth - 1)),
            _ => self.object(keys, depth - 1),
        }
    }

    pub fn object(&mut self, keys: &[&str], depth: usize) -> Value {
        self.some(4, |dice| (dice.pick(keys), dice.value(keys, depth)))
    }
}
