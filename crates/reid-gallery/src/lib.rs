//! Storage and exact top-k search for re-identification codes.
//!
//! A [`Store`] keeps codes under keys, changes them in atomic batches of [`Edit`]s, and finds the
//! nearest ones. It knows nothing of images or training: most programs use `reid::Gallery`, which
//! joins a store to a model.
//!
//! | Store | Feature | For |
//! | --- | --- | --- |
//! | [`MemoryStore`] | | One process, until it ends |
//! | `SqliteStore` | `sqlite` | One file, shared by the processes of one machine |
//! | `PostgresStore` | `postgres` | Many machines |

#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod bytes;
mod cap;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod checksum;
mod crop_loader;
mod edit;
mod item;
mod memory;
mod note;
#[cfg(feature = "postgres")]
mod postgres;
mod recoding;
mod scan;
mod search;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
#[cfg(test)]
mod testing;
mod video_file;
mod visit;
mod writer;

pub use edit::{Changes, Edit};
pub use item::{Hit, Item, Record, time_at};
pub use memory::MemoryStore;
pub use note::Note;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
pub use recoding::Recoding;
pub use search::{Filter, Search};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{CodeSpace, Store};
pub use video_file::VideoFile;
pub use visit::Visit;
