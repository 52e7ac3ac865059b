/// Narrows a set of keys to those that a name may start with, or with `BACKWARD`, end with.
///
/// It looks only at the bytes where keys differ, so the caller has to confirm each candidate.
pub(super) struct Trie<const BACKWARD: bool> {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    /// How many bytes all the keys below have in common.
    depth: usize,
    /// The values of the keys that end here.
    values: Box<[usize]>,
    /// The byte that `children[0]` stands for.
    lowest: u8,
    /// Positions in `nodes`; the root's own marks a gap.
    children: Box<[usize]>,
}

const ROOT: usize = 0;
/// Longer keys are cut, which bounds the recursion when building.
const MAX_DEPTH: usize = 512;

impl<const BACKWARD: bool> Trie<BACKWARD> {
    pub fn new(keys: Vec<(&str, usize)>) -> Self {
        let in_walking_order = |key: &str| {
            (0..MAX_DEPTH)
                .map_while(|depth| Self::byte(key, depth))
                .collect()
        };
        let mut keys: Vec<_> = keys
            .into_iter()
            .map(|(key, value)| (in_walking_order(key), value))
            .collect();
        keys.sort_unstable();
        let mut trie = Self { nodes: Vec::new() };
        trie.add(&keys);
        trie
    }

    /// Adds a node for these sorted keys, and returns its position.
    fn add(&mut self, keys: &[(Vec<u8>, usize)]) -> usize {
        let position = self.nodes.len();
        let (Some((first, _)), Some((last, _))) = (keys.first(), keys.last()) else {
            return position;
        };
        self.nodes.push(Node::default());
        let depth = first.iter().zip(last).take_while(|(a, b)| a == b).count();
        let (ended, longer) = keys.split_at(keys.partition_point(|(key, _)| key.len() == depth));
        let lowest = longer.first().map_or(0, |(key, _)| key[depth]);
        let mut children = Vec::new();
        for branch in longer.chunk_by(|(a, _), (b, _)| a[depth] == b[depth]) {
            children.resize(usize::from(branch[0].0[depth] - lowest), ROOT);
            children.push(self.add(branch));
        }
        let values = ended.iter().map(|&(_, value)| value).collect();
        self.nodes[position] = Node {
            depth,
            values,
            lowest,
            children: children.into(),
        };
        position
    }

    #[inline]
    fn byte(name: &str, depth: usize) -> Option<u8> {
        let position = if BACKWARD {
            name.len().checked_sub(depth + 1)?
        } else {
            depth
        };
        name.as_bytes().get(position).copied()
    }

    /// The first candidate that `confirm` has an answer for.
    #[inline]
    pub fn find_map<T>(
        &self,
        name: &str,
        mut confirm: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let mut node = self.nodes.get(ROOT)?;
        loop {
            if let Some(found) = node.values.iter().find_map(|&value| confirm(value)) {
                return Some(found);
            }
            let slot = Self::byte(name, node.depth)?.checked_sub(node.lowest)?;
            let child = node
                .children
                .get(usize::from(slot))
                .filter(|&&child| child != ROOT)?;
            node = &self.nodes[*child];
        }
    }
}
