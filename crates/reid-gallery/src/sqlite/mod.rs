//! The store that is one SQLite file.

mod file;
mod mirror;
mod rows;
#[cfg(test)]
mod tests;
mod writer;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use reid_core::{Error, Result, Samples};
use rusqlite::{Connection, TransactionBehavior};

use crate::item::check_name;
use crate::store::{Header, lock, sealed::Sealed};
use crate::{Changes, CodeSpace, Edit, Filter, Hit, Item, Record, Search, Store, bytes};
use mirror::Mirror;
use rows::OrFail;

/// A store in one SQLite file, which the processes of one machine can read and write at once.
///
/// A write is on disk when it returns. The first search reads all codes into memory, and each
/// later one first reads what has changed, whichever process changed it.
pub struct SqliteStore {
    path: PathBuf,
    header: Header,
    /// Apart from the writer, so that a search does not wait for the disk.
    reader: Mutex<Reader>,
    writer: Mutex<Connection>,
}

struct Reader {
    connection: Connection,
    mirror: Option<Mirror>,
}

impl SqliteStore {
    /// Creates a gallery that only its owner can read. Fails if anything is at `path`.
    pub fn create(path: impl AsRef<Path>, space: CodeSpace<'_>, model: &[u8]) -> Result<Self> {
        let path = path.as_ref();
        file::create(path, &Header::of(space)?, model).map_err(|error| error.at(path.display()))?;
        Self::open(path)
    }

    /// Opens a gallery. A file that is truncated or of another kind is refused and left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let (connection, header) = file::open(path)?;
            let reader = Mutex::new(Reader { connection, mirror: None });
            let writer = Mutex::new(file::connect_to_write(path)?);
            Ok(Self { path: path.to_owned(), header, reader, writer })
        };
        open().map_err(|error: Error| error.at(path.display()))
    }

    fn read<T>(&self, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        read(&mut lock(&self.reader)).map_err(|error| error.at(self.path.display()))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        change(&mut lock(&self.writer)).map_err(|error| error.at(self.path.display()))
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Sealed for SqliteStore {}

impl Store for SqliteStore {
    fn fingerprint(&self) -> &str {
        &self.header.fingerprint
    }

    fn model(&self) -> Result<Vec<u8>> {
        self.read(|reader| {
            reader.connection.query_one("SELECT bytes FROM model", [], |row| row.get(0)).or_fail()
        })
    }

    fn set_model(&self, space: CodeSpace<'_>, model: &[u8]) -> Result<()> {
        self.header.check(space)?;
        self.change(|writer| writer.execute("UPDATE model SET bytes = ?1", [model]).or_fail())?;
        Ok(())
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit]) -> Result<Changes> {
        self.header.check_edits(space, edits)?;
        let changes = self.change(|connection| {
            // Taking the write lock at once makes a second writer wait instead of fail.
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate).or_fail()?;
            let changes = writer::write(&transaction, space, edits)?;
            transaction.commit().or_fail()?;
            Ok(changes)
        })?;
        if edits.iter().any(|edit| matches!(edit, Edit::RemovePerson(_))) {
            let state = "the write is done, but traces of the person remain until a scrub succeeds";
            self.scrub().map_err(|error| error.at(state))?;
        }
        Ok(changes)
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
    ) -> Result<Vec<Vec<Hit>>> {
        self.header.check_search(space, queries, search)?;
        let snapshot = self.read(|Reader { connection, mirror }| {
            mirror.get_or_insert_with(|| Mirror::new(space)).current(connection)
        })?;
        snapshot.search(space, queries, search)
    }

    fn count(&self, filter: &Filter) -> Result<usize> {
        filter.check()?;
        self.read(|Reader { connection, mirror }| match mirror {
            Some(mirror) => Ok(mirror.current(connection)?.count(filter)),
            None if filter.admits_all() => {
                Ok(rows::number(connection, "SELECT count(*) FROM items")? as usize)
            }
            None => Ok(rows::items(connection, filter)?.len()),
        })
    }

    fn items(&self, filter: &Filter) -> Result<Vec<Item>> {
        filter.check()?;
        let mut items = self.read(|reader| rows::items(&reader.connection, filter))?;
        items.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(items)
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        let sql = "SELECT key, person, camera, time, code, pixels
                   FROM items LEFT JOIN crops ON item = id WHERE key = ?1";
        let mut found = None;
        self.read(|reader| {
            rows::for_each(&reader.connection, sql, [key], |row| {
                let pixels: Option<Vec<u8>> = row.get(5).or_fail()?;
                let crop = pixels.as_deref().map(bytes::to_crop).transpose()?;
                found = Some(rows::record(row, self.header.dim)?.with_crop(crop));
                Ok(())
            })
        })?;
        Ok(found)
    }

    fn scrub(&self) -> Result<()> {
        self.change(|connection| file::scrub(connection))
    }
}
