//! Items and codes in memory, without gaps.

use std::collections::HashSet;
use std::sync::Arc;

use reid_core::CameraId;

use super::Snapshot;
use super::compact::{self, Compact, TILE_ROWS};
use crate::{CodeSpace, Item, Record};

/// Numbers in a segment: long enough to stream through, short enough to copy on a write.
const SEGMENT_NUMBERS: usize = 1 << 19;
const MAX_SEGMENT_ROWS: usize = 4096;

/// Camera names that are remembered, so that the items of a camera share one string.
const SHARED_NAMES: usize = 4096;

/// A run of rows. A write copies a segment only while a search still reads it.
#[derive(Clone)]
pub(super) struct Segment {
    ids: Vec<i64>,
    pub(super) items: Vec<Item>,
    pub(super) cameras: Vec<Option<CameraId>>,
    pub(super) codes: Vec<f32>,
    pub(super) compact: Option<Compact>,
    /// No item is earlier, so expiry can pass over most segments.
    earliest: i64,
}

impl Segment {
    fn push(&mut self, id: i64, item: Item, code: &[f32]) {
        if let Some(compact) = &mut self.compact {
            compact.set(self.items.len(), code);
        }
        self.earliest = self.earliest.min(item.micros.unwrap_or(i64::MAX));
        self.ids.push(id);
        self.cameras.push(item.camera_id());
        self.codes.extend_from_slice(code);
        self.items.push(item);
    }

    fn replace(&mut self, row: usize, id: i64, item: Item, code: &[f32]) {
        if let Some(compact) = &mut self.compact {
            compact.set(row, code);
        }
        self.earliest = self.earliest.min(item.micros.unwrap_or(i64::MAX));
        self.ids[row] = id;
        self.cameras[row] = item.camera_id();
        self.codes[row * code.len()..][..code.len()].copy_from_slice(code);
        self.items[row] = item;
    }

    fn pop(&mut self, dim: usize) -> Option<(i64, Item, Vec<f32>)> {
        let (id, item) = self.ids.pop().zip(self.items.pop())?;
        self.cameras.pop();
        if let Some(compact) = &mut self.compact {
            compact.truncate(self.items.len());
        }
        Some((id, item, self.codes.split_off(self.items.len() * dim)))
    }
}

/// Rows in slots from 0 up. Each has an id, whose meaning is the store's.
pub(crate) struct Table {
    segments: Arc<Vec<Arc<Segment>>>,
    segment_rows: usize,
    len: usize,
    dim: usize,
    is_compact: bool,
    camera_names: HashSet<Arc<str>>,
}

impl Table {
    pub(crate) fn new(space: CodeSpace<'_>) -> Self {
        let dim = space.dim();
        let rows = (SEGMENT_NUMBERS / dim).clamp(1, MAX_SEGMENT_ROWS);
        Self {
            segments: Arc::default(),
            // A power of two, so that the vectors of a full segment have no spare capacity.
            segment_rows: rows.next_power_of_two().max(TILE_ROWS),
            len: 0,
            dim,
            is_compact: space.is_euclidean() && dim <= compact::MAX_DIM,
            camera_names: HashSet::new(),
        }
    }

    /// The rows as they are now. Later writes neither change it nor wait for it.
    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.segments.clone(), self.len)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn id(&self, slot: usize) -> i64 {
        self.segments[slot / self.segment_rows].ids[slot % self.segment_rows]
    }

    pub(crate) fn item(&self, slot: usize) -> &Item {
        &self.segments[slot / self.segment_rows].items[slot % self.segment_rows]
    }

    pub(crate) fn record(&self, slot: usize) -> Record {
        let codes = &self.segments[slot / self.segment_rows].codes;
        let code = &codes[slot % self.segment_rows * self.dim..][..self.dim];
        Record::new(self.item(slot).clone(), code)
    }

    /// Adds a row at the end, and returns its slot.
    pub(crate) fn push(&mut self, id: i64, mut item: Item, code: &[f32]) -> usize {
        item.camera = item.camera.map(|name| self.shared(name));
        let slot = self.len;
        if slot.is_multiple_of(self.segment_rows) {
            let segment = self.new_segment();
            Arc::make_mut(&mut self.segments).push(Arc::new(segment));
        }
        self.segment_mut(slot).push(id, item, code);
        self.len += 1;
        slot
    }

    /// Removes a row, and moves the last row into its slot.
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        self.len -= 1;
        let (last, dim, row) = (self.len, self.dim, slot % self.segment_rows);
        let moved = self.segment_mut(last).pop(dim);
        if let Some((id, item, code)) = moved.filter(|_| slot < last) {
            self.segment_mut(slot).replace(row, id, item, &code);
        }
        Arc::make_mut(&mut self.segments).truncate(last.div_ceil(self.segment_rows));
    }

    #[cfg(feature = "sqlite")]
    pub(crate) fn clear(&mut self) {
        (self.segments, self.len) = (Arc::default(), 0);
    }

    /// The keys of the items whose time is earlier than `time`.
    pub(crate) fn keys_before(&mut self, time: i64) -> Vec<Arc<str>> {
        let mut keys = Vec::new();
        let segments = Arc::make_mut(&mut self.segments).iter_mut();
        for segment in segments.filter(|segment| segment.earliest < time) {
            let times = || segment.items.iter().filter_map(|item| Some((item.micros?, item)));
            keys.extend(times().filter(|at| at.0 < time).map(|at| at.1.key.clone()));
            let earliest = times().map(|at| at.0).min().unwrap_or(i64::MAX);
            if let Some(segment) = Arc::get_mut(segment) {
                segment.earliest = earliest;
            }
        }
        keys
    }

    fn new_segment(&self) -> Segment {
        // A small gallery grows by doubling; a large one takes whole segments.
        let rows = if self.len == 0 { 0 } else { self.segment_rows };
        Segment {
            ids: Vec::with_capacity(rows),
            items: Vec::with_capacity(rows),
            cameras: Vec::with_capacity(rows),
            codes: Vec::with_capacity(rows * self.dim),
            compact: self.is_compact.then(|| Compact::with_capacity(self.dim, rows)),
            earliest: i64::MAX,
        }
    }

    fn segment_mut(&mut self, slot: usize) -> &mut Segment {
        Arc::make_mut(&mut Arc::make_mut(&mut self.segments)[slot / self.segment_rows])
    }

    fn shared(&mut self, name: Arc<str>) -> Arc<str> {
        if let Some(known) = self.camera_names.get(&name) {
            return known.clone();
        }
        if self.camera_names.len() < SHARED_NAMES {
            self.camera_names.insert(name.clone());
        }
        name
    }
}
