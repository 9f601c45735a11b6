//! Who the tracks really are. It is only scored against.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use reid::data::{KeptRecording, Reader, TrackRow, TrueTracks};
use reid::eval::{IdentityScore, PersonBox};
use reid::{Error, Links, Result};

use crate::tracks::Tracks;

pub(crate) enum Truth {
    /// The person of each row, where known.
    People(Vec<Option<String>>),
    /// The true boxes, the tracker's rows with their recordings, and the files of the former.
    Boxes(Vec<PersonBox>, Vec<(usize, TrackRow)>, Vec<PathBuf>),
}

impl Truth {
    /// `source` is the file of `tracks`.
    pub(crate) fn read(
        path: &Path,
        tracks: &Tracks,
        source: &Path,
        reader: &Reader,
    ) -> Result<Self> {
        match tracks {
            Tracks::Crops(dataset) => dataset.read_truth(path).map(Self::People),
            Tracks::Embeddings(..) => reader.open(source)?.read_truth(path).map(Self::People),
            Tracks::Site(site) => Self::of_site(
                path,
                site.recordings().iter().map(|own| Ok((own.camera(), own.rows().to_vec()))),
            ),
            Tracks::Footage(footage) => {
                let rows = |own: &KeptRecording| {
                    own.rows().map(|all| all.into_iter().map(|own| own.1).collect())
                };
                Self::of_site(
                    path,
                    footage.recordings().iter().map(|own| Ok((own.camera(), rows(own)?))),
                )
            }
        }
    }

    /// A camera's recordings are matched in order.
    fn of_site<'a>(
        path: &Path,
        recordings: impl Iterator<Item = Result<(&'a str, Vec<TrackRow>)>>,
    ) -> Result<Self> {
        let (mut unmatched, mut boxes, mut given) =
            (TrueTracks::read_all(path)?, Vec::new(), Vec::new());
        let files = unmatched.iter().map(|own| own.path().to_owned()).collect();
        let mismatch = |camera: &str| {
            Error::input(format!("the recordings of `{camera}` are not those of the site file"))
                .at(path.display())
        };
        for (number, recording) in recordings.enumerate() {
            let (name, tracked) = recording?;
            let own = unmatched.iter().position(|own| own.camera() == name);
            let own = unmatched.remove(own.ok_or_else(|| mismatch(name))?);
            boxes.extend(true_boxes(number, &own));
            given.extend(tracked.into_iter().map(|row| (number, row)));
        }
        unmatched
            .first()
            .map_or(Ok(Self::Boxes(boxes, given, files)), |own| Err(mismatch(own.camera())))
    }

    /// The files that the table of the truth refers to.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match self {
            Self::People(_) => &[],
            Self::Boxes(.., files) => files,
        }
    }

    /// IDF1, IDP and IDR. A row that is left to nobody is a miss.
    pub(crate) fn rates(&self, links: &Links) -> [f64; 3] {
        let given = links.people().iter();
        match self {
            Self::People(people) => rates_of_rows(
                people
                    .iter()
                    .zip(given)
                    .filter_map(|(true_one, &given)| Some((true_one.as_ref()?, given))),
            ),
            Self::Boxes(truth, rows, _) => {
                let boxes = rows.iter().zip(given).filter_map(|(&(recording, row), &person)| {
                    Some(person_box(recording, row, person? as u64))
                });
                let score = IdentityScore::of_boxes(truth, &Vec::from_iter(boxes));
                [score.idf1(), score.idp(), score.idr()]
            }
        }
    }
}

/// IDF1, IDP and IDR of rows, each with its true person and the one that it was given, if any.
pub(crate) fn rates_of_rows<T: Hash + Eq>(
    rows: impl Iterator<Item = (T, Option<usize>)>,
) -> [f64; 3] {
    let rows = Vec::from_iter(rows);
    let named =
        Vec::from_iter(rows.iter().filter_map(|(true_one, given)| Some((true_one, (*given)?))));
    let (true_count, given_count) = (rows.len(), named.len());
    let right = IdentityScore::of_items(named).true_positives();
    [(2 * right, true_count + given_count), (right, given_count), (right, true_count)]
        .map(|(part, whole)| part as f64 / whole.max(1) as f64)
}

fn true_boxes(recording: usize, truth: &TrueTracks) -> impl Iterator<Item = PersonBox> {
    let person = move |&row: &TrackRow| Some(person_box(recording, row, row.track()?));
    let distractor =
        move |row: &TrackRow| PersonBox::distractor(recording, row.frame(), row.bounds());
    let ignored = move |row: &TrackRow| PersonBox::ignored(recording, row.frame(), row.bounds());
    let others =
        truth.distractors().iter().map(distractor).chain(truth.ignored().iter().map(ignored));
    truth.people().iter().filter_map(person).chain(others)
}

fn person_box(recording: usize, row: TrackRow, person: u64) -> PersonBox {
    PersonBox::new(recording, row.frame(), person, row.bounds())
}

#[cfg(test)]
mod tests {
    use super::rates_of_rows;

    #[test]
    fn a_row_left_to_nobody_is_a_miss() {
        let rows = [("ann", Some(1)), ("ann", Some(1)), ("bob", None), ("bob", None)];
        assert_eq!(rates_of_rows(rows.into_iter()), [2.0 / 3.0, 1.0, 0.5]);
        assert_eq!(rates_of_rows(rows.into_iter().skip(2)), [0.0; 3]);
    }
}
