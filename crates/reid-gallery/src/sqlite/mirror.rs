//! The file's codes in memory, kept up with the writes of every process.

use std::collections::HashMap;

use reid_core::Result;
use rusqlite::{Connection, Row};

use super::rows::{self, ITEM, OrFail};
use crate::CodeSpace;
use crate::scan::{Snapshot, Table};

pub(super) struct Mirror {
    table: Table,
    slots: HashMap<i64, usize>,
    dim: usize,
    last_id: i64,
    last_change: i64,
    /// SQLite's `data_version` when the mirror last caught up in full.
    version: Option<i64>,
    /// The revision of the model at that moment.
    pub(super) revision: i64,
}

impl Mirror {
    pub(super) fn new(space: CodeSpace<'_>) -> Self {
        let (table, slots) = (Table::new(space), HashMap::new());
        Self {
            table,
            slots,
            dim: space.dim(),
            last_id: 0,
            last_change: 0,
            version: None,
            revision: 0,
        }
    }

    /// The gallery as of the last commit.
    pub(super) fn current(&mut self, connection: &mut Connection) -> Result<Snapshot> {
        let version = Some(rows::number(connection, "PRAGMA data_version")?);
        if self.version != version {
            // If catching up fails halfway, the next call starts from nothing.
            let is_whole = self.version.take().is_some();
            let transaction = connection.transaction().or_fail()?;
            self.read_changes(&transaction, is_whole)?;
            self.revision = rows::number(&transaction, "SELECT revision FROM gallery")?;
            let sql = &format!("SELECT {ITEM}, code, id FROM items WHERE id > ?1 ORDER BY id");
            rows::for_each(&transaction, sql, [self.last_id], |row| self.insert(row))?;
            self.version = version;
        }
        Ok(self.table.snapshot())
    }

    fn read_changes(&mut self, connection: &Connection, is_whole: bool) -> Result<()> {
        let first = rows::number(connection, "SELECT coalesce(min(number), 1) FROM changes")?;
        let last = rows::number(connection, "SELECT coalesce(max(number), 0) FROM changes")?;
        if !is_whole || first - 1 > self.last_change {
            self.table.clear();
            self.slots.clear();
            self.last_id = 0;
        } else {
            let sql = &format!(
                "SELECT {ITEM}, code, id, item
                 FROM changes LEFT JOIN items ON id = item WHERE number > ?1 AND item <= ?2"
            );
            rows::for_each(connection, sql, [self.last_change, self.last_id], |row| {
                self.remove(row.get(7).or_fail()?);
                let still_exists = row.get::<_, Option<i64>>(6).or_fail()?.is_some();
                if still_exists { self.insert(row) } else { Ok(()) }
            })?;
        }
        self.last_change = last;
        Ok(())
    }

    fn insert(&mut self, row: &Row<'_>) -> Result<()> {
        let (id, record) = (row.get(6).or_fail()?, rows::record(row, self.dim)?);
        self.slots.insert(id, self.table.push(id, record.item, &record.code));
        self.last_id = self.last_id.max(id);
        Ok(())
    }

    fn remove(&mut self, id: i64) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.table.swap_remove(slot);
        if slot < self.table.len() {
            self.slots.insert(self.table.id(slot), slot);
        }
    }
}
