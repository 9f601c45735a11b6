//! Tells footage that a gallery holds already from another day's under the same times.

use std::collections::{HashMap, HashSet};

use reid_core::{Error, Matrix, Result, Span};
use reid_gallery::{Filter, Record, VideoFile, Visit};
use reid_linalg::squared_distance;

use super::links::Links;
use super::retracing::{Retracing, frames_of};
use crate::gallery::{Gallery, Numbers, track_of};

/// Two codes are of one picture if their squared distance is under this share of the usual one.
const SAME_PICTURE: f32 = 0.1;

/// What a gallery holds before a run is added.
pub(super) struct Holdings {
    /// The records that have a person.
    pub(super) records: Vec<Record>,
    pub(super) visits: Vec<Visit>,
    pub(super) numbers: Numbers,
    /// The places of the records and of the visits that the run replaces.
    pub(super) replaced_records: HashSet<usize>,
    pub(super) replaced_visits: HashSet<usize>,
    /// The stored videos that the run gives another start.
    pub(super) moved_videos: Vec<VideoFile>,
    /// For a person of the run and a stored one, how many pictures they share.
    pub(super) shared_pictures: HashMap<(usize, String), usize>,
}

type Track<'a> = (&'a str, &'a str);

impl Holdings {
    /// `codes` are those of the views of `links`. Fails if the run shows other people on a track at
    /// a time when the gallery has somebody on it.
    pub(super) fn before(links: &Links, codes: &Matrix, gallery: &Gallery) -> Result<Self> {
        let mut records = gallery.records(&Filter::new())?;
        records.retain(|record| record.item().person().is_some());
        let (visits, videos) = (gallery.visits(&Filter::new())?, gallery.videos()?);
        let numbers = Numbers::of(&gallery.former_names()?);
        let mut run = Run::of(links, codes, &records, &videos);
        let usual_distance = usual_distance(codes);
        run.retrace(
            &Retracing { links, codes, usual_distance, records: &records, visits: &visits },
            &videos,
        )?;
        run.check(&visits, &videos)?;

        let is_replaced =
            |&at: &usize| run.covers((visits[at].camera(), visits[at].track()), visits[at].span());
        let replaced_visits = HashSet::<_>::from_iter((0..visits.len()).filter(is_replaced));
        let visitors = replaced_visits.iter().map(|&at| visits[at].person());
        let linked =
            HashSet::<_>::from_iter(visitors.chain(links.names.values().map(String::as_str)));
        let is_replaced = |&at: &usize| {
            let (item, person) =
                (records[at].item(), records[at].item().person().unwrap_or_default());
            let Some(track) = track_of(item) else { return false };
            let is_linked = numbers.get(person).is_some() || linked.contains(person);
            is_linked
                && (item.time().is_some_and(|time| run.covers(track, time.into()))
                    || run.untimed_repeats.contains(&(track, person)))
        };
        let replaced_records = (0..records.len()).filter(is_replaced).collect();
        let Run { mut shared_pictures, moved_videos, .. } = run;
        shared_pictures
            .retain(|(_, person), _| numbers.get(person).is_some() || linked.contains(&**person));
        Ok(Self {
            records,
            visits,
            numbers,
            replaced_records,
            replaced_visits,
            moved_videos,
            shared_pictures,
        })
    }
}

/// How a run meets a gallery.
#[derive(Default)]
struct Run<'a> {
    videos: &'a [VideoFile],
    tracks: HashMap<Track<'a>, Span>,
    /// The cameras whose tracks repeat stored pictures.
    repeating: HashSet<&'a str>,
    /// The spans in which a camera's very video is stored. Another tracker may have followed it.
    same_videos: Vec<(&'a str, Span)>,
    moved_videos: Vec<VideoFile>,
    /// Tracks without times, each with a stored person whose picture it repeats.
    untimed_repeats: HashSet<(Track<'a>, &'a str)>,
    shared_pictures: HashMap<(usize, String), usize>,
}

impl<'a> Run<'a> {
    fn of(links: &'a Links, codes: &Matrix, records: &'a [Record], stored: &[VideoFile]) -> Self {
        let mut run = Self { videos: &links.provenance.videos, ..Self::default() };
        let all = links.provenance.tracks.iter().map(|(name, span)| ((&*name.0, &*name.1), *span));
        for (track, span) in
            all.chain(links.legs.iter().map(|leg| ((leg.camera(), leg.track()), leg.span)))
        {
            let Some(span) = span else { continue };
            run.tracks.entry(track).and_modify(|own| *own = own.with(span)).or_insert(span);
        }
        for video in run.videos.iter().filter(|own| own.digest().is_some()) {
            let same = stored.iter().filter(|own| own.digest() == video.digest());
            for own in same.filter(|own| overlaps(own, video)) {
                run.same_videos.push((video.camera(), frames_of(own)));
                run.moved_videos.extend((!starts_with(own, video)).then(|| own.clone()));
            }
        }
        run.compare_pictures(links, codes, records);
        run
    }

    /// Takes over the videos of which the gallery has the tracks, though it knows no `stored` video there.
    /// Fails where other tracks fill most of such a video's time, as they would stay beside the run's.
    fn retrace(&mut self, retracing: &Retracing<'_>, stored: &[VideoFile]) -> Result<()> {
        let unknown = self.videos.iter().filter(|new| !stored.iter().any(|own| overlaps(own, new)));
        for video in unknown {
            let Some(people) = retracing.of(video) else {
                if retracing.is_filled(video) && !self.repeating.contains(video.camera()) {
                    return Err(other_pictures(video.camera()));
                }
                continue;
            };
            self.same_videos.push((video.camera(), frames_of(video)));
            for (leg, person) in people {
                *self.shared_pictures.entry((leg.person, person.to_owned())).or_default() += 1;
            }
        }
        Ok(())
    }

    /// A camera repeats itself if half of the legs that meet stored views share a picture with them.
    fn compare_pictures(&mut self, links: &'a Links, codes: &Matrix, records: &'a [Record]) {
        let mut stored = HashMap::<_, Vec<_>>::new();
        records.iter().for_each(|own| stored.entry(track_of(own.item())).or_default().push(own));
        let tolerance = SAME_PICTURE * usual_distance(codes) + f32::EPSILON;
        let mut votes = HashMap::<_, isize>::new();
        for leg in links.legs.iter().filter(|leg| !leg.views.is_empty()) {
            let track = (leg.camera(), leg.track());
            let is_then = |own: &&&Record| {
                leg.span.is_none_or(|span| {
                    own.item().time().is_some_and(|time| span.overlaps(time.into()))
                })
            };
            let met =
                Vec::from_iter(stored.get(&Some(track)).into_iter().flatten().filter(is_then));
            let mut vote = -isize::from(!met.is_empty());
            for record in met {
                let is_it =
                    |&view: &usize| squared_distance(codes.row(view), record.code()) <= tolerance;
                let Some(person) = record.item().person().filter(|_| leg.views.iter().any(is_it))
                else {
                    continue;
                };
                *self.shared_pictures.entry((leg.person, person.to_owned())).or_default() += 1;
                self.untimed_repeats.extend(leg.span.is_none().then_some((track, person)));
                vote = 1;
            }
            if vote != 0 {
                *votes.entry(leg.camera()).or_default() += vote;
            }
        }
        self.repeating.extend(votes.into_iter().filter(|own| own.1 >= 0).map(|own| own.0));
        self.untimed_repeats.retain(|((camera, _), _)| self.repeating.contains(camera));
    }

    fn meets(&self, track: Track<'_>, span: Span) -> bool {
        self.tracks.get(&track).is_some_and(|own| own.overlaps(span))
    }

    /// Whether the run has the say on this part of a stored track.
    fn covers(&self, track: Track<'_>, span: Span) -> bool {
        self.repeating.contains(track.0) && self.meets(track, span)
            || self.same_videos.iter().any(|own| own.0 == track.0 && own.1.overlaps(span))
    }

    fn check(&self, visits: &[Visit], videos: &[VideoFile]) -> Result<()> {
        let visit = visits.iter().find(|own| {
            let track = (own.camera(), own.track());
            self.meets(track, own.span()) && !self.covers(track, own.span())
        });
        let video = videos.iter().find(|own| {
            let is_other = |new: &VideoFile| {
                starts_with(own, new) && own.digest().zip(new.digest()).is_some_and(|(a, b)| a != b)
            };
            self.videos.iter().any(is_other) && !self.repeating.contains(own.camera())
        });
        let camera = visit.map(Visit::camera).or(video.map(VideoFile::camera));
        camera.map_or(Ok(()), |camera| Err(other_pictures(camera)))
    }
}

fn other_pictures(camera: &str) -> Error {
    Error::input(format!(
        "the gallery already holds other pictures or tracks of the camera `{camera}` at the same times; \
         for another day, give each recording its `start`, or each crop its date and time"
    ))
}

fn overlaps(a: &VideoFile, b: &VideoFile) -> bool {
    a.camera() == b.camera() && frames_of(a).overlaps(frames_of(b))
}

fn starts_with(a: &VideoFile, b: &VideoFile) -> bool {
    (a.camera(), a.span().start()) == (b.camera(), b.span().start())
}

/// The median squared distance between views that lie far apart in the run.
fn usual_distance(codes: &Matrix) -> f32 {
    let count = codes.nrows();
    let apart = |view| squared_distance(codes.row(view), codes.row((view + count / 2) % count));
    let mut distances = Vec::from_iter((0..count).map(apart));
    distances.sort_by(f32::total_cmp);
    distances.get(count / 2).copied().unwrap_or(0.0)
}
