//! Finding the nearest items.

use std::iter::repeat_n;

use reid_core::{BoundingBox, CameraId, Error, ErrorKind, ImageView, Result, Rows, Samples, Side};
use reid_gallery::{Hit, Search};

use super::{Gallery, Query};

impl Gallery {
    /// The items nearest to a crop, an embedding or a [`Query`], nearest first. `search` is their
    /// number, or a [`Search`] for people or with a filter.
    pub fn search<'a>(
        &self,
        query: impl Into<Query<'a>>,
        search: impl Into<Search>,
    ) -> Result<Vec<Hit>> {
        Ok(self.search_all([query], search)?.pop().unwrap_or_default())
    }

    /// The hits of each query. They share one pass over the gallery, so this is far faster than
    /// one at a time.
    pub fn search_all<'a>(
        &self,
        queries: impl IntoIterator<Item = impl Into<Query<'a>>>,
        search: impl Into<Search>,
    ) -> Result<Vec<Vec<Hit>>> {
        let queries = Vec::from_iter(queries.into_iter().map(Into::into));
        self.with_codes(&queries, |tracks| self.find_in_time(&queries, tracks, &search.into()))
    }

    /// The items nearest to the one under `key`, which is itself left out. A missing one is
    /// [`ErrorKind::NotFound`].
    ///
    /// The query is its crop, with its camera. Without a crop its code stands in, which ranks less
    /// well under a model that encodes queries differently, such as one with a cohort.
    pub fn search_key(&self, key: &str, search: impl Into<Search>) -> Result<Vec<Hit>> {
        let missing = || Error::new(ErrorKind::NotFound, format!("no item has the key {key:?}"));
        let record = self.get(key)?.ok_or_else(missing)?;
        let search: Search = search.into();
        let search = search.clone().with_filter(search.filter().clone().without_key(key));
        let camera = record.item().camera();
        if let Some(crop) = record.crop() {
            return self
                .search(camera.into_iter().fold(Query::new(crop), Query::with_camera), search);
        }
        let cameras = [camera.map(CameraId::named)];
        let code = Samples::new(Rows::single(record.code()));
        let code = code.with_layout(self.model.metric().code_layout())?.with_cameras(&cameras)?;
        let mut hits = self.store.search(self.space(), &[code], &search, &self.cx)?;
        Ok(hits.pop().unwrap_or_default())
    }

    /// The hits of each detection in a frame of `camera`. A bad box fails alone.
    pub fn search_frame(
        &self,
        frame: ImageView<'_>,
        camera: Option<&str>,
        boxes: &[BoundingBox],
        search: impl Into<Search>,
    ) -> Result<Vec<Result<Vec<Hit>>>> {
        for_each_box(frame, camera, boxes, |queries| self.find(queries, &search.into()))
    }

    /// The hits of each query, by looks alone.
    pub(super) fn find(&self, queries: &[Query<'_>], search: &Search) -> Result<Vec<Vec<Hit>>> {
        self.with_codes(queries, |tracks| self.store.search(self.space(), tracks, search, &self.cx))
    }

    /// Hands the codes of each query's frames to `answer`.
    pub(super) fn with_codes<T>(
        &self,
        queries: &[Query<'_>],
        answer: impl FnOnce(&[Samples<'_>]) -> Result<T>,
    ) -> Result<T> {
        self.model.warn_of_unseen(queries.iter().map(|query| query.camera.as_deref()), &self.cx);
        let (mut frames, mut cameras, mut tracks) = (Vec::new(), Vec::new(), Vec::new());
        for (index, query) in queries.iter().enumerate() {
            let checked = query.frames.iter().try_for_each(|&f| self.model.check_appearance(f));
            checked.map_err(|error| error.at(format!("query {index}")))?;
            tracks.push(frames.len()..frames.len() + query.frames.len());
            frames.extend(&query.frames);
            cameras.extend(repeat_n(query.camera_id(), query.frames.len()));
        }
        let codes = self.model.codes_of(&frames, &cameras, Side::Query, &self.cx)?;
        let codes = Samples::new(&codes).with_layout(self.model.metric().code_layout())?;
        let codes = codes.with_cameras(&cameras)?;
        let tracks: Vec<_> = tracks.into_iter().map(|track| codes.slice(track)).collect();
        answer(&tracks)
    }
}

/// Asks `answer` about the good boxes together, and gives each bad one its own error.
pub(super) fn for_each_box<'a, T>(
    frame: ImageView<'a>,
    camera: Option<&str>,
    boxes: &[BoundingBox],
    answer: impl FnOnce(&[Query<'_>]) -> Result<Vec<T>>,
) -> Result<Vec<Result<T>>> {
    let crops: Vec<_> = boxes.iter().map(|&region| frame.crop(region)).collect();
    let query =
        |&crop: &ImageView<'a>| Query { camera: camera.map(str::to_owned), ..Query::new(crop) };
    let mut answers = answer(&Vec::from_iter(crops.iter().flatten().map(query)))?.into_iter();
    Ok(crops.into_iter().filter_map(|crop| crop.map(|_| answers.next()).transpose()).collect())
}
