//! The names under which a table may have a column.

/// Each column with its other usual names, in lower case and without punctuation.
const USUAL_NAMES: [(&str, &str); 7] = [
    (
        "path",
        "imgpath imagepath filepath image img file filename fname imagename imgname \
              imagefile croppath crop",
    ),
    ("person", "pid personid identity identityid personname globalid subject subjectid"),
    ("camera", "camid cam cameraid cameraname camname cameraidx camidx camerano cameranumber"),
    ("track", "trackid tracklet trackletid trackerid tid"),
    ("time", "timestamp datetime times timesec timeseconds seconds"),
    ("mask", "maskpath maskfile"),
    ("split", "subset"),
];

/// The columns that a manifest may have.
pub(crate) fn all() -> [&'static str; 7] {
    USUAL_NAMES.map(|(column, _)| column)
}

/// The headers that the user has given to columns. An empty one turns its column off.
#[derive(Debug, Clone, Default)]
pub(crate) struct Columns(Vec<(String, String)>);

impl Columns {
    pub(crate) fn set(&mut self, column: &str, header: &str) {
        self.0.push((column.to_owned(), header.trim().to_owned()));
    }

    pub(crate) fn named(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(column, _)| column.as_str())
    }

    pub(crate) fn given(&self, column: &str) -> Option<&str> {
        self.0.iter().rev().find(|(name, _)| name == column).map(|(_, header)| header.as_str())
    }

    /// The cells of `header` that may be `column`: those with its own name, or else with a usual one.
    pub(crate) fn find(&self, column: &str, header: &[&str]) -> Vec<usize> {
        let is = |cell: &str, name: &str| {
            !name.is_empty() && cell.trim().to_lowercase() == name.to_lowercase()
        };
        let cells_with = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..header.len()).filter(|&at| fits(header[at])).collect()
        };
        if let Some(given) = self.given(column) {
            return cells_with(&|cell| is(cell, given));
        }
        let is_free = |cell: &str| !self.0.iter().any(|(_, given)| is(cell, given));
        let own = cells_with(&|cell| is_free(cell) && is(cell, column));
        if !own.is_empty() {
            return own;
        }
        let usual = USUAL_NAMES.iter().filter(|(name, _)| *name == column);
        let usual: Vec<_> = usual.flat_map(|(_, names)| names.split(' ')).chain([column]).collect();
        let bare =
            |cell: &str| cell.to_lowercase().replace([' ', '_', '-', '.', '(', ')', '#'], "");
        cells_with(&|cell| is_free(cell) && usual.contains(&bare(cell).as_str()))
    }
}
