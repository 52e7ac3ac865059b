/// A name's length and its first and last bytes, which compare without a call or a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ends {
    first: u64,
    last: u64,
    pub(super) len: usize,
}

impl Ends {
    /// Names up to this long are equal if their ends are.
    pub(super) const EXACT: usize = 16;

    #[inline(always)]
    pub(super) fn of(name: &[u8]) -> Self {
        let len = name.len();
        let (first, last) =
            if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
                (u64::from_ne_bytes(first), u64::from_ne_bytes(last))
            } else if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
                (
                    u32::from_ne_bytes(first).into(),
                    u32::from_ne_bytes(last).into(),
                )
            } else if len > 0 {
                (
                    u64::from(name[0]) << 8 | u64::from(name[len / 2]),
                    name[len - 1].into(),
                )
            } else {
                (0, 0)
            };
        Self { first, last, len }
    }
}
