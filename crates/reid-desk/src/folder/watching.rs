//! Reads a folder again when its files have changed, and no more of it than that.

use std::path::Path;
use std::sync::{Arc, Mutex};

use reid::counts::{SiteLog, ZONES};
use reid::data::KeptRecording;
use reid::saved::{CORRECTIONS, GIVEN, HISTORY, PROPOSAL, SavedResult, VISITS, is_up_to_date};
use reid::track::review::People;
use reid::{Correction, Result};

use super::Folder;
use super::history::History;
use super::index::Index;
use super::media::Media;
use crate::site::{Identity, Site, hash};
use crate::source::lock;

/// What lasts until the next run of linking, or an erasure.
#[derive(Debug)]
pub(super) struct Linked {
    stamp: u64,
    pub(super) saved: Arc<SavedResult>,
    pub(super) media: Media,
    pub(super) index: Index,
    /// It has the boxes at hand.
    pub(super) last_log: Mutex<Option<Arc<SiteLog>>>,
}

/// A folder at one moment.
#[derive(Debug)]
pub(super) struct Snapshot {
    stamp: u64,
    pub(super) result: Arc<Linked>,
    pub(super) rows: Vec<Correction>,
    pub(super) people: Arc<People>,
    pub(super) site: Arc<Site>,
}

impl Folder {
    pub(super) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut latest = lock(&self.latest);
        // Stamps are taken before their files are read, so a change in between is noticed next time.
        let linked = self.stamp_of_result();
        let stamp = self.stamp_with(linked);
        let result = match &*latest {
            Some(known) if known.stamp == stamp => return Ok(known.clone()),
            Some(known) if known.result.stamp == linked => known.result.clone(),
            _ => {
                let saved = Arc::new(SavedResult::open(&self.path)?);
                let (media, index) =
                    (Media::open(&self.path, saved.clone())?, Index::new(&self.path));
                Arc::new(Linked { stamp: linked, saved, media, index, last_log: Mutex::default() })
            }
        };
        let rows = result.saved.corrections()?;
        let people = result.saved.corrected(&rows)?;
        match is_up_to_date(&self.path)? {
            true => self.updater.forget_failure(),
            false => self.updater.request(),
        }
        let site = site_of(&people);
        Ok(latest.insert(self.assemble(stamp, result, rows, (people, site))).clone())
    }

    /// Lets `write` write the corrections that lead to `outcome`, which need not be worked out again. The
    /// caller has the turn at the corrections.
    pub(super) fn commit(
        &self,
        result: Arc<Linked>,
        outcome: (People, Site),
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut latest = lock(&self.latest);
        write()?;
        self.updater.request();
        // They are read back for their row numbers, which messages name.
        let (stamp, rows) = (self.stamp_with(result.stamp), result.saved.corrections()?);
        *latest = Some(self.assemble(stamp, result, rows, outcome));
        Ok(())
    }

    fn assemble(
        &self,
        stamp: u64,
        result: Arc<Linked>,
        rows: Vec<Correction>,
        (people, mut site): (People, Site),
    ) -> Arc<Snapshot> {
        site.version = format!("{stamp:016x}");
        site.undo = History::read(&self.path).ok().and_then(|history| history.latest());
        site.count_range =
            result.saved.proposal().has_ties().then(|| people.count_range().into_inner().into());
        Arc::new(Snapshot { stamp, result, rows, people: Arc::new(people), site: Arc::new(site) })
    }

    fn stamp_of_result(&self) -> u64 {
        let source = if self.path.join(PROPOSAL).exists() { PROPOSAL } else { VISITS };
        hash(
            [self.path.join(source), self.path.join(GIVEN), KeptRecording::subfolder(&self.path)]
                .map(|path| stamp(&path)),
        )
    }

    fn stamp_with(&self, linked: u64) -> u64 {
        hash((linked, [CORRECTIONS, HISTORY, ZONES].map(|name| stamp(&self.path.join(name)))))
    }
}

pub(super) fn site_of(people: &People) -> Site {
    Site::new(people.legs().to_vec(), |number| {
        let id = number.to_string();
        let name = people.name_of(number).filter(|name| *name != id).map(str::to_owned);
        Identity { id, name, group: people.group_of(number).map(str::to_owned) }
    })
}

/// Differs once a file is changed. Ours are replaced whole, which on Unix also gives them a new inode.
fn stamp(path: &Path) -> Option<u64> {
    let file = path.metadata().ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&file);
    #[cfg(not(unix))]
    let inode = 0;
    Some(hash((file.len(), file.modified().ok(), inode)))
}
