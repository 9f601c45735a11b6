//! Which of a person's images go where.

use std::collections::BTreeMap;

use reid_core::{CameraId, Error, Labels, PersonSplit, Result, Role};
use reid_linalg::{Rng, evenly};

use super::split::{self, Duty, Person};
use crate::protocol::splits_by_person;
use crate::{Plan, Pooling, Protocol, Trial};

/// The field's name for boxes that are neither right nor wrong.
const JUNK: &str = "-1";

/// An image with the camera that methods see.
type View = (usize, Option<CameraId>);

/// One person's images in one trial.
#[derive(Debug, Default)]
struct Hand {
    train: Vec<View>,
    queries: Vec<View>,
    gallery: Vec<View>,
}

/// Makes the trials of one protocol on one set of labels.
#[derive(Debug)]
pub(super) struct Dealer<'a> {
    protocol: Protocol,
    pooling: Option<Pooling>,
    absent_share: f64,
    labels: &'a Labels,
    people: Vec<Person<'a>>,
    /// The camera of the queries and that of the gallery, in protocols with two sides.
    sides: [Option<CameraId>; 2],
    ignores_same_camera: bool,
    /// Whether the roles say who trains and who is tested, in place of a draw.
    splits_by_person: bool,
}

impl<'a> Dealer<'a> {
    pub(super) fn new(plan: &Plan, labels: &'a Labels) -> Result<Self> {
        let Plan { protocol, pooling, absent_share, .. } = *plan;
        let cameras = labels.camera_names();
        let (sides, ignores_same_camera) = match protocol {
            Protocol::Fixed | Protocol::Market1501 => ([None; 2], cameras.len() >= 2),
            Protocol::RandomQuery => ([None; 2], cameras.len() >= 3),
            Protocol::TwoImages | Protocol::Ethz => (named(["query", "gallery"]), false),
            _ => (two_cameras(protocol, labels)?, false),
        };
        let mut people = Person::all(labels);
        let splits_by_person =
            plan.splits.is_none() && !protocol.has_fixed_split() && splits_by_person(labels);
        if splits_by_person {
            let is_used = |&at: &usize| labels.as_slice()[at].role() != Some(Role::Validation);
            people.iter_mut().for_each(|person| person.images.retain(is_used));
        }
        people.retain(|person| person.name != JUNK && !person.images.is_empty());
        split::check_names(&people, labels, splits_by_person || protocol.has_fixed_split())?;
        let dealer = Self {
            protocol,
            pooling,
            absent_share,
            labels,
            people,
            sides,
            ignores_same_camera,
            splits_by_person,
        };
        dealer.validate()?;
        Ok(dealer)
    }

    /// Whether nothing is left to chance, so that all trials would be the same.
    pub(super) fn has_one_trial(&self) -> bool {
        let is_plain = self.pooling.is_none() && self.absent_share == 0.0;
        self.splits_by_person && self.protocol == Protocol::Directed && is_plain
    }

    fn validate(&self) -> Result<()> {
        let protocol = self.protocol;
        if protocol.has_fixed_split() {
            for (role, name) in [(Role::Query, "query"), (Role::Gallery, "gallery")] {
                if !self.labels.as_slice().iter().any(|label| label.role() == Some(role)) {
                    return Err(Error::input(format!(
                        "protocol `{protocol}` needs a split, but no image has the role `{name}`"
                    )));
                }
            }
            return self.people.iter().try_for_each(|one| split::check_roles(one, self.labels));
        }
        if self.splits_by_person {
            self.people.iter().try_for_each(|one| split::check_roles(one, self.labels))?;
        }
        let found = self.people.iter().filter(|person| self.is_matchable(person)).count();
        if found >= 2 {
            return Ok(());
        }
        let need = match self.images_needed() {
            Some(count) => format!("{count} or more images, not all of one track"),
            None => "images from two cameras".to_owned(),
        };
        Err(Error::input(format!(
            "protocol `{protocol}` needs at least 2 people with {need}, but the data has {found}"
        )))
    }

    /// How many images make a person matchable, unless that takes two cameras.
    fn images_needed(&self) -> Option<usize> {
        match self.protocol {
            Protocol::Ethz => Some(4),
            Protocol::TwoImages => Some(2),
            Protocol::RandomQuery if !self.ignores_same_camera => Some(2),
            _ => None,
        }
    }

    fn is_matchable(&self, person: &Person<'_>) -> bool {
        let (cameras, images) = (self.labels.cameras(), &person.images);
        match self.images_needed() {
            Some(count) => {
                let tracks = self.labels.tracks();
                images.len() >= count && images.iter().any(|&at| tracks[at] != tracks[images[0]])
            }
            None => images.iter().any(|&image| cameras[image] != cameras[images[0]]),
        }
    }

    pub(super) fn trial(
        &self,
        number: usize,
        given: Option<&PersonSplit>,
        rng: &mut Rng,
    ) -> Result<Trial> {
        let matchable: Vec<bool> = self.people.iter().map(|one| self.is_matchable(one)).collect();
        let duties = match given {
            Some(given) => split::given(self.protocol, &self.people, given)
                .map_err(|error| error.at(format!("split {}", number + 1)))?,
            None if self.splits_by_person => split::by_roles(&self.people, self.labels),
            None => split::random(self.protocol, &matchable, rng),
        };
        let mut trial = Trial {
            number,
            image_count: self.labels.len(),
            pooling: self.pooling,
            ignores_same_camera: self.ignores_same_camera,
            ..Trial::default()
        };
        let mut hands = Vec::new();
        for ((person, duty), matchable) in self.people.iter().zip(duties).zip(matchable) {
            let hand = match self.protocol {
                Protocol::Fixed | Protocol::Market1501 => self.by_role(person),
                Protocol::Directed | Protocol::Prid450s | Protocol::Cuhk01 => {
                    self.by_camera(person, duty, false)
                }
                Protocol::Shuffled => self.by_camera(person, duty, rng.chance(0.5)),
                Protocol::RandomQuery => self.random_query(person, duty, rng),
                Protocol::Prid2011 | Protocol::Prid2011MultiShot if !matchable => {
                    self.distractor(person, duty)
                }
                _ if !matchable => continue,
                Protocol::TwoImages | Protocol::Ethz => self.random_pairs(person, duty, rng),
                Protocol::Prid2011 | Protocol::Prid2011MultiShot | Protocol::Caviar4Reid => {
                    self.by_camera(person, duty, false)
                }
            };
            hands.push((self.labels.people()[person.images[0]], hand));
        }
        let mut sought: Vec<&mut Hand> = hands.iter_mut().map(|(_, hand)| hand).collect();
        sought.retain(|hand| !hand.queries.is_empty() && !hand.gallery.is_empty());
        rng.shuffle(&mut sought);
        let absent = (self.absent_share * sought.len() as f64).round() as usize;
        sought[..absent].iter_mut().for_each(|hand| hand.gallery.clear());
        for (person, hand) in &hands {
            self.add(&mut trial, *person, hand, rng);
        }
        if trial.queries.is_empty() || trial.gallery.is_empty() {
            let message = format!("split {} leaves no query or no gallery", number + 1);
            return Err(Error::input(message));
        }
        Ok(trial)
    }

    fn views(&self, person: &Person<'_>) -> Vec<View> {
        person.images.iter().map(|&image| (image, self.labels.cameras()[image])).collect()
    }

    fn by_role(&self, person: &Person<'_>) -> Hand {
        let with = |role| {
            let mut views = self.views(person);
            views.retain(|&(image, _)| self.labels.as_slice()[image].role() == Some(role));
            views
        };
        Hand { train: with(Role::Train), queries: with(Role::Query), gallery: with(Role::Gallery) }
    }

    fn by_camera(&self, person: &Person<'_>, duty: Duty, swapped: bool) -> Hand {
        let side = |side: usize| {
            let source = self.sides[side ^ usize::from(swapped)];
            let views = self.views(person).into_iter().filter(|&(_, camera)| camera == source);
            views.map(|(image, _)| (image, self.sides[side])).collect()
        };
        Hand::of(duty, side(0), side(1))
    }

    /// Someone whom only one camera saw fills the gallery, and never queries.
    fn distractor(&self, person: &Person<'_>, duty: Duty) -> Hand {
        let hand = self.by_camera(person, Duty { tests: !duty.trains, ..duty }, false);
        Hand { queries: Vec::new(), ..hand }
    }

    fn random_query(&self, person: &Person<'_>, duty: Duty, rng: &mut Rng) -> Hand {
        let mut views = self.views(person);
        if !duty.tests {
            return Hand::of(duty, Vec::new(), views);
        }
        let query = views[rng.below(views.len())];
        // Where tracks are ranked, the query's whole track leaves the gallery with it.
        let track = |&(image, camera): &View| (camera, self.labels.as_slice()[image].track());
        let is_query = |view: &mut View| match self.pooling {
            Some(_) => track(view) == track(&query),
            None => *view == query,
        };
        let queries = views.extract_if(.., is_query).collect();
        Hand::of(duty, queries, views)
    }

    /// A pair to train on and another to test on. Only ETHZ gives one person both duties.
    fn random_pairs(&self, person: &Person<'_>, duty: Duty, rng: &mut Rng) -> Hand {
        let mut images = person.images.clone();
        rng.shuffle(&mut images);
        let (tracks, end) = (self.labels.tracks(), images.len() - 1);
        // The match must come from another track than the query.
        if let Some(other) = images.iter().rposition(|&at| tracks[at] != tracks[images[end]]) {
            images.swap(other, end - 1);
        }
        let (first, last) = (&images[..2], &images[images.len() - 2..]);
        let mut hand = Hand::default();
        if duty.trains {
            hand.train = vec![(first[0], self.sides[0]), (first[1], self.sides[1])];
        }
        if duty.tests {
            hand.queries = vec![(last[0], self.sides[0])];
            hand.gallery = vec![(last[1], self.sides[1])];
        }
        hand
    }

    fn add(&self, trial: &mut Trial, person: usize, hand: &Hand, rng: &mut Rng) {
        let samples_frames = self.pooling == Some(Pooling::BestOfFive);
        for (subset, views) in
            [(&mut trial.train, &hand.train), (&mut trial.gallery, &hand.gallery)]
        {
            for (camera, frames) in self.entries(views) {
                let frames =
                    if samples_frames { evenly(&frames, 5).copied().collect() } else { frames };
                subset.push(&frames, person, camera, self.labels.tracks()[frames[0]]);
            }
        }
        for (camera, frames) in self.entries(&hand.queries) {
            let track = self.labels.tracks()[frames[0]];
            if samples_frames {
                trial.queries.push(&[frames[rng.below(frames.len())]], person, camera, track);
                trial.query_tracks.push(frames);
            } else {
                trial.queries.push(&frames, person, camera, track);
            }
        }
    }

    /// The images that are ranked as one, with their camera.
    fn entries(&self, views: &[View]) -> Vec<(Option<CameraId>, Vec<usize>)> {
        if self.pooling.is_none() {
            return views.iter().map(|&(image, camera)| (camera, vec![image])).collect();
        }
        let mut tracks = BTreeMap::<_, Vec<usize>>::new();
        for &(image, camera) in views {
            tracks.entry((camera, self.labels.as_slice()[image].track())).or_default().push(image);
        }
        tracks.into_iter().map(|((camera, _), frames)| (camera, frames)).collect()
    }
}

impl Hand {
    fn of(duty: Duty, queries: Vec<View>, gallery: Vec<View>) -> Self {
        match duty {
            Duty { trains: true, .. } => {
                Self { train: [queries, gallery].concat(), ..Self::default() }
            }
            Duty { tests: true, .. } => Self { train: Vec::new(), queries, gallery },
            _ => Self::default(),
        }
    }
}

fn named(cameras: [&str; 2]) -> [Option<CameraId>; 2] {
    cameras.map(|name| Some(CameraId::named(name)))
}

fn two_cameras(protocol: Protocol, labels: &Labels) -> Result<[Option<CameraId>; 2]> {
    let problem =
        match (&labels.camera_names()[..], labels.cameras().iter().position(Option::is_none)) {
            (&[first, second], None) => return Ok(named([first, second])),
            ([_, _], Some(image)) => format!("image {image} (counting from 0) has no camera"),
            (cameras, _) => format!("the data has {}", cameras.len()),
        };
    Err(Error::input(format!(
        "protocol `{protocol}` needs two cameras, but {problem}; `random-query` and `two-images` \
         take any number"
    )))
}
