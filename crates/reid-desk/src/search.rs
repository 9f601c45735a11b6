//! Finding somebody's visits from a picture, and ranking them again by the operator's marks.

use std::collections::HashSet;
use std::sync::Arc;

use reid::data::decode_image;
use reid::two_stage::TwoStage;
use reid::{
    BoundingBox, Context, Error, Filter, Gallery, Image, Item, Query, Result, Search, Time,
    person_in,
};
use serde::{Deserialize, Serialize};

use crate::desk::Desk;
use crate::people::{checked_limit, is_within};
use crate::site::{Person, Site, Visit};
use crate::source::{stretch_of, unsupported};
use crate::times;
use crate::visit_id::VisitId;

const USUAL_HITS: usize = 48;
const MOST_HITS: usize = 200;

/// A visit has several crops, so this many are fetched for each visit that is wanted.
const CROPS_PER_VISIT: usize = 8;

/// The second stage ranks at least this many of the best visits anew, and learns from as many of the
/// worst whom the person does not look like.
const SHORTLIST: usize = 80;

/// The person to look for. `bounds` are a left, a top, a width and a height.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Sought<'a> {
    /// The bytes of an image file: a crop, or a screenshot with their box.
    Picture { file: &'a [u8], bounds: Option<[f32; 4]> },
    /// A box on what a camera showed at one moment.
    Frame { camera: &'a str, time: Time, bounds: [f32; 4] },
    /// Whoever a visit shows.
    Visit(&'a VisitId),
}

/// Where to look, and what the operator has said of earlier hits.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchOptions {
    /// Only in this camera.
    pub camera: Option<String>,
    /// From this time on.
    #[serde(deserialize_with = "times::read_optional")]
    pub since: Option<Time>,
    /// Up to this time.
    #[serde(deserialize_with = "times::read_optional")]
    pub before: Option<Time>,
    /// Visits that show the person.
    pub like: Vec<VisitId>,
    /// Visits that show somebody else.
    pub unlike: Vec<VisitId>,
    /// Runs the second stage even without marks.
    pub refine: bool,
    /// The most hits: 48 by default, and up to 200. Those marked unlike come on top of that.
    pub limit: Option<usize>,
}

/// A visit that a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The visit.
    pub visit: Visit,
    /// Whose it is.
    pub person: Person,
    /// What the operator has said of it.
    pub mark: Option<Mark>,
}

/// What the operator has said of a hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// It is the person.
    Like,
    /// It is not.
    Unlike,
}

/// A leg, and the item by which it was found.
type Found = (usize, Option<Item>);

impl Desk {
    /// The visits that look most like somebody, best first. With marks, [the second
    /// stage](reid::two_stage) ranks the best of them again.
    ///
    /// The first search of a folder describes the crops of the visits that it admits.
    pub fn search(
        &self,
        sought: &Sought<'_>,
        options: &SearchOptions,
        cx: &Context,
    ) -> Result<Vec<Hit>> {
        let (limit, site) =
            (checked_limit(options.limit, USUAL_HITS, MOST_HITS)?, self.source.site()?);
        if options.like.len() + options.unlike.len() > MOST_HITS {
            return Err(Error::input(format!("a search takes at most {MOST_HITS} marks")));
        }
        if !self.source.facts()?.can_search {
            return Err(unsupported("this site has no pictures to compare one with"));
        }
        let (crop, camera) = self.crop_sought(sought, &site)?;
        let query = camera.into_iter().fold(Query::new(&crop), Query::with_camera);
        let admitted = site.legs.iter().filter(|leg| {
            leg.visitor().is_some()
                && is_within(leg, options.camera.as_deref(), [options.since, options.before])
        });
        let gallery = self.source.index(&Vec::from_iter(admitted), cx)?.with_context(cx.clone());
        let find = |search: fn(usize) -> Search, count: usize| {
            let hits = gallery.search(
                query.clone(),
                search(CROPS_PER_VISIT * count).with_filter(filter_of(options)),
            )?;
            let (legs, mut seen) = (
                hits.iter()
                    .filter_map(|hit| Some((leg_of(&site, hit.item())?, Some(hit.item().clone())))),
                HashSet::new(),
            );
            Ok::<_, Error>(Vec::from_iter(legs.filter(|own| seen.insert(own.0)).take(count)))
        };
        let marks = [(&options.like, Mark::Like), (&options.unlike, Mark::Unlike)];
        let marks =
            marks.iter().flat_map(|&(visits, mark)| visits.iter().map(move |visit| (visit, mark)));
        let marks =
            Vec::from_iter(marks.filter_map(|(visit, mark)| Some((site.find(&visit.0)?.0, mark))));
        let ranking = match marks.is_empty() && !options.refine {
            true => Vec::from_iter(find(Search::items, limit)?.into_iter().map(|own| own.0)),
            false => {
                let marked = marks.iter().map(|&(leg, _)| (leg, None)).collect();
                let found = [
                    find(Search::items, limit.max(SHORTLIST))?,
                    find(Search::farthest, SHORTLIST)?,
                    marked,
                ];
                self.refined((&site, &gallery), &query, found.concat(), &marks, cx)?
            }
        };
        let hits = ranking.into_iter().enumerate().filter_map(|(rank, leg)| {
            let mark = marks.iter().rfind(|own| own.0 == leg).map(|own| own.1);
            let person = site.owner(leg).filter(|_| rank < limit || mark.is_some())?;
            Some(Hit { visit: site.visit(leg), person: site.person(person), mark })
        });
        Ok(hits.collect())
    }

    /// The crop, and the camera that it is from.
    fn crop_sought(&self, sought: &Sought<'_>, site: &Site) -> Result<(Image, Option<String>)> {
        let cut = |picture: Image, bounds: Option<[f32; 4]>| {
            let region =
                bounds.map(|[left, top, width, height]| BoundingBox::new(left, top, width, height));
            person_in(picture.view(), region, None).map(|crop| crop.to_image())
        };
        match *sought {
            Sought::Picture { file, bounds } => Ok((
                cut(decode_image(file).map_err(|error| Error::input(error.to_string()))?, bounds)?,
                None,
            )),
            Sought::Frame { camera, time, bounds } => {
                Ok((cut(self.frame_at(camera, time)?, Some(bounds))?, Some(camera.to_owned())))
            }
            Sought::Visit(visit) => {
                let (leg, _) = site.locate(visit)?;
                let crop = self
                    .source
                    .crop(site, leg)?
                    .ok_or_else(|| unsupported("no picture of this visit was kept"))?;
                Ok((crop, Some(site.legs[leg].camera().to_owned()).filter(|name| !name.is_empty())))
            }
        }
    }

    /// The legs that were `found`, in the order of the second stage.
    fn refined(
        &self,
        (site, gallery): (&Site, &Gallery),
        query: &Query<'_>,
        mut found: Vec<Found>,
        marks: &[(usize, Mark)],
        cx: &Context,
    ) -> Result<Vec<usize>> {
        let mut seen = HashSet::new();
        found.retain(|own| seen.insert(own.0));
        if found.is_empty() {
            return Ok(Vec::new());
        }
        let candidates =
            self.candidates.get_or_make(format!("{} {found:?}", site.version), || {
                let mut crops = Vec::new();
                for (leg, item) in &found {
                    let crop = item.as_ref().map_or_else(
                        || self.source.crop(site, *leg),
                        |item| self.source.crop_of(item),
                    )?;
                    crops.extend(crop.map(|crop| (*leg, crop)));
                }
                if crops.is_empty() {
                    return Err(unsupported("marks need crops, and none were kept"));
                }
                let keyed = crops.iter().map(|(leg, crop)| {
                    let camera = Some(site.legs[*leg].camera()).filter(|name| !name.is_empty());
                    (leg.to_string(), camera.into_iter().fold(Query::new(crop), Query::with_camera))
                });
                TwoStage::new().prepare(gallery.model(), keyed, cx).map(Arc::new)
            })?;
        let mut shortlist = candidates.search(query, cx)?;
        for (leg, mark) in marks {
            let marked = if *mark == Mark::Like {
                shortlist.like(&leg.to_string())
            } else {
                shortlist.unlike(&leg.to_string())
            };
            marked.map_err(|_| {
                unsupported("a visit of which no picture was kept cannot be marked")
            })?;
        }
        Ok(shortlist
            .refine(cx)?
            .results()
            .iter()
            .filter_map(|own| own.key().parse().ok())
            .collect())
    }
}

fn filter_of(options: &SearchOptions) -> Filter {
    let filter = options.camera.iter().fold(Filter::new(), Filter::with_camera);
    options
        .before
        .into_iter()
        .fold(options.since.into_iter().fold(filter, Filter::since), Filter::before)
}

/// A crop that was enrolled is of no visit, so it stands for its person's clearest.
fn leg_of(site: &Site, item: &Item) -> Option<usize> {
    let enrolled =
        || item.person().filter(|_| item.track().is_none()).and_then(|id| site.called(id));
    site.find(&stretch_of(item)).map(|own| own.0).or_else(|| Some(enrolled()?.key))
}
