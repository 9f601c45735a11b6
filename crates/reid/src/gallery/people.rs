//! Enrolling a person, and finding one with all their visits.

use reid_core::{Error, Result};
use reid_gallery::{Changes, Filter, Hit, Item, Search, Visit};

use super::{Batch, Gallery, Query};
use crate::model::Appearance;

/// The person nearest to a query. That need not be the same person: [`Gallery::identify`] tells.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    person: String,
    group: Option<String>,
    visits: Vec<Visit>,
}

impl Found {
    /// Their name, or else their number.
    pub fn person(&self) -> &str {
        &self.person
    }

    /// Their group, such as `staff`.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// All their visits, in order of time.
    pub fn visits(&self) -> &[Visit] {
        &self.visits
    }
}

impl Gallery {
    /// Adds a few crops of a person, so that [linking](crate::Links::index) names them when they
    /// appear in the same clothes. The `group` `staff` is left out of the visitors.
    ///
    /// ```
    /// let gallery = reid::Gallery::in_memory(reid::Model::for_embeddings("my network", 2)?)?;
    /// gallery.enroll("anna", Some("staff"), [&[1.0, 0.0], &[0.9, 0.1]])?;
    /// let found = gallery.find_person(&[1.0, 0.1], &reid::Filter::new())?.unwrap();
    /// assert_eq!((found.person(), found.group()), ("anna", Some("staff")));
    /// # Ok::<(), reid::Error>(())
    /// ```
    pub fn enroll<'a>(
        &self,
        person: &str,
        group: Option<&str>,
        crops: impl IntoIterator<Item = impl Into<Appearance<'a>>>,
    ) -> Result<Changes> {
        let add = |batch: Batch<'a>, crop| {
            batch.add(Item::new(enrolled_key(person, crop)).with_person(person), crop)
        };
        let batch = crops.into_iter().map(Into::into).fold(Batch::new(), add);
        if batch.steps.is_empty() {
            return Err(Error::input(format!("enrolling {person:?} takes at least one crop")));
        }
        self.write(group.into_iter().fold(batch, |batch, own| batch.set_group(person, Some(own))))
    }

    /// The nearest person among the items that `filter` admits. `None` if there is no item, or the
    /// nearest has no person.
    pub fn find_person<'a>(
        &self,
        query: impl Into<Query<'a>>,
        filter: &Filter,
    ) -> Result<Option<Found>> {
        let hits = self.search(query, Search::items(1).with_filter(filter.clone()))?;
        hits.first().and_then(Hit::person).map(|person| self.person(person)).transpose()
    }

    /// The group and the visits of the person with this name.
    pub fn person(&self, person: &str) -> Result<Found> {
        Ok(Found {
            person: person.to_owned(),
            group: self.groups()?.remove(person),
            visits: self.visits(&Filter::new().with_person(person))?,
        })
    }
}

/// A hash of the picture, so that enrolling it again replaces it.
fn enrolled_key(person: &str, crop: Appearance<'_>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(person.as_bytes());
    match crop {
        Appearance::Crop(crop) => hasher.update(crop.to_image().rgb()),
        Appearance::Embedding(numbers) => hasher.update(bytemuck::cast_slice(numbers)),
    };
    format!("enrolled/{:.16}", hasher.finalize().to_hex())
}
