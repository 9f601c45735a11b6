//! The store that is one SQLite file.

mod check;
mod connection;
mod file;
mod log;
mod mirror;
mod reader;
mod rows;
mod schema;
mod scrub;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Result, Samples};
use rusqlite::Connection;
use rusqlite::types::FromSql;

use crate::edit::erase_somebody;
use crate::item::check_name;
use crate::store::{Header, lock, sealed::Sealed};
use crate::{
    Changes, CodeSpace, Edit, Filter, Hit, Item, Note, Recoding, Record, Search, Store, VideoFile,
    Visit, bytes,
};
use connection::Access;
use file::Draft;
use mirror::Mirror;
use reader::Reader;
use rows::{ITEM, OrFail};
use writer::SqlWriter;

/// A store in one SQLite file, which the processes of one machine can read and write at once.
///
/// A write is on disk when it returns. The first search reads all codes into memory, and each
/// later one first reads what has changed, whichever process changed it.
pub struct SqliteStore {
    path: PathBuf,
    header: Header,
    /// Apart from the writer, so that a search does not wait for the disk.
    reader: Mutex<Reader>,
    /// `None` if the file or its folder is read-only.
    writer: Option<Mutex<Connection>>,
}

impl SqliteStore {
    /// Creates a gallery that only its owner can read. Fails if anything is at `path`.
    pub fn create(path: impl AsRef<Path>, space: CodeSpace<'_>, model: &[u8]) -> Result<Self> {
        let path = path.as_ref();
        file::create(path, &Header::of(space)?, model).map_err(|error| error.at(path.display()))?;
        Self::open(path)
    }

    /// Opens a gallery. An older schema stays as it is until the first write. A file that is
    /// truncated, of another kind or beside another file's log is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let reader = Reader::open(path)?;
            let is_writable = reader.access == Access::Full;
            let writer =
                is_writable.then(|| connection::open_to_write(&reader.path)).transpose()?;
            let (path, header) = (path.to_owned(), reader.header.clone());
            Ok(Self { path, header, reader: Mutex::new(reader), writer: writer.map(Mutex::new) })
        };
        open().map_err(|error: Error| error.at(path.display()))
    }

    fn read<T>(&self, read: impl FnMut(&mut Reader) -> Result<T>) -> Result<T> {
        lock(&self.reader).read(read).map_err(|error| error.at(self.path.display()))
    }

    /// Reads on a connection of its own, so that searches do not wait.
    fn read_at_length<T>(
        &self,
        cx: &Context,
        mut read: impl FnMut(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        let mut reader = self.read(|reader| reader.reopen())?;
        let outcome =
            reader.read(|reader| connection::cancellable(&mut reader.connection, cx, &mut read));
        outcome.map_err(|error| error.at(self.path.display()))
    }

    fn number(&self, sql: &str) -> Result<i64> {
        self.read(|reader| rows::number(&reader.connection, sql))
    }

    fn pairs<T: FromSql>(&self, sql: &str) -> Result<Vec<(String, T)>> {
        self.read(|reader| {
            rows::collect(&reader.connection, sql, [], |row| row.try_into().or_fail())
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let outcome = match &self.writer {
            Some(writer) => change(&mut lock(writer)),
            None => Err(Error::new(ErrorKind::Storage, "the file or its folder is read-only")),
        };
        outcome.map_err(|error| error.at(self.path.display()))
    }

    fn transact<T>(
        &self,
        space: CodeSpace<'_>,
        work: impl FnOnce(SqlWriter<'_>) -> Result<T>,
    ) -> Result<T> {
        self.change(|writer| writer::transact(writer, |open| work(SqlWriter::new(open, space))))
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

    fn revision(&self) -> Result<i64> {
        self.number("SELECT revision FROM gallery")
    }

    fn replace_model(
        &self,
        space: CodeSpace<'_>,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>> {
        self.header.check(space).and(recoding.check(space))?;
        self.transact(space, |writer| writer.replace_model(old, model, recoding))
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit], cx: &Context) -> Result<Changes> {
        self.header.check_edits(space, edits)?;
        let changes = self.transact(space, |writer| writer.write(edits, cx))?;
        if erase_somebody(edits) {
            let state = "the write is done, but traces of the person remain until a scrub succeeds";
            self.scrub(cx).map_err(|error| error.at(state))?;
        }
        Ok(changes)
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        self.header.check_search(space, queries, search)?;
        let snapshot = self.read(|Reader { connection, mirror, .. }| {
            let mirror = mirror.get_or_insert_with(|| Mirror::new(space));
            let snapshot = mirror.current(connection)?;
            space.check_revision(mirror.revision).and(Ok(snapshot))
        })?;
        snapshot.search(space, queries, search, cx)
    }

    fn count(&self, filter: &Filter) -> Result<usize> {
        filter.check()?;
        self.read(|Reader { connection, mirror, .. }| match mirror {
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

    fn records(&self, filter: &Filter) -> Result<Vec<Record>> {
        filter.check()?;
        let mut records =
            self.read(|reader| rows::records(&reader.connection, filter, self.header.dim))?;
        records.sort_unstable_by(|a, b| a.item.key.cmp(&b.item.key));
        Ok(records)
    }

    fn visits(&self, filter: &Filter) -> Result<Vec<Visit>> {
        filter.check()?;
        let mut visits = self.read(|reader| rows::visits(&reader.connection, filter))?;
        visits.sort_by_cached_key(Visit::key);
        Ok(visits)
    }

    fn counters(&self) -> Result<BTreeMap<String, i64>> {
        self.pairs("SELECT name, value FROM counters").map(BTreeMap::from_iter)
    }

    fn groups(&self) -> Result<BTreeMap<String, String>> {
        self.pairs("SELECT person, name FROM person_groups").map(BTreeMap::from_iter)
    }

    fn videos(&self) -> Result<Vec<VideoFile>> {
        self.read(|reader| rows::videos(&reader.connection))
    }

    fn notes(&self) -> Result<Vec<Note>> {
        self.read(|reader| rows::notes(&reader.connection))
    }

    fn retention(&self) -> Result<Option<Duration>> {
        let micros = self.number("SELECT coalesce(retention, -1) FROM gallery")?;
        Ok((micros >= 0).then(|| bytes::to_duration(micros)))
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        let sql = format!(
            "SELECT {ITEM}, code, pixels FROM items LEFT JOIN crops ON item = id WHERE key = ?1"
        );
        let record = |row: &rusqlite::Row<'_>| {
            let crop = rows::blob(row, "pixels").map(bytes::to_crop).transpose()?;
            Ok(rows::record(row, self.header.dim)?.with_crop(crop))
        };
        Ok(self.read(|reader| rows::collect(&reader.connection, &sql, [key], record))?.pop())
    }

    fn former_names(&self) -> Result<Vec<(String, String)>> {
        self.pairs("SELECT name, person FROM former_names ORDER BY name, person")
    }

    fn scrub(&self, cx: &Context) -> Result<()> {
        let path = lock(&self.reader).path.clone();
        self.change(|connection| scrub::scrub(connection, file::folder_of(&path), cx))
    }

    fn needs_scrub(&self) -> Result<bool> {
        Ok(self.number("SELECT unscrubbed FROM gallery")? > 0)
    }

    fn check(&self, cx: &Context) -> Result<Vec<Error>> {
        self.read_at_length(cx, |connection| check::check(connection, cx))
    }

    fn backup(&self, path: &Path, cx: &Context) -> Result<()> {
        let at_copy = |error: Error| error.at(format_args!("copying to {}", path.display()));
        let draft = self.read_at_length(cx, |connection| {
            let draft = Draft::for_file(path).map_err(at_copy)?;
            draft.copy_from(connection).map_err(at_copy).and(Ok(draft))
        })?;
        let finished = draft.finish(|copy| {
            if schema::version(copy)? == 1 {
                return Ok(());
            }
            copy.execute("UPDATE gallery SET unscrubbed = 0", []).or_fail()?;
            // With a stamp of its own, the copy fits no log that the gallery has had.
            log::stamp(copy)
        });
        finished.map_err(at_copy)
    }
}
