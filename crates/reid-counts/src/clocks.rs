//! One clock for cameras whose clocks differ.

use std::collections::{BTreeMap, HashMap, VecDeque};

/// Given how far the second of each pair is ahead of the first, finds how far each camera is ahead
/// of the first by name that it is connected to. The shortest chain of pairs decides.
pub(crate) fn offsets<'a>(
    pairs: impl IntoIterator<Item = ([&'a str; 2], f64)>,
) -> HashMap<String, f64> {
    let mut neighbors = BTreeMap::<_, BTreeMap<_, _>>::new();
    for ([first, second], ahead) in pairs {
        neighbors.entry(first).or_default().insert(second, ahead);
        neighbors.entry(second).or_default().insert(first, -ahead);
    }
    let mut offsets = HashMap::new();
    for &root in neighbors.keys() {
        let mut queue = VecDeque::from([(root, 0.0)]);
        while let Some((camera, offset)) = queue.pop_front() {
            if !offsets.contains_key(camera) {
                offsets.insert(camera.to_owned(), offset);
                queue.extend(neighbors[camera].iter().map(|(&next, ahead)| (next, offset + ahead)));
            }
        }
    }
    offsets
}
