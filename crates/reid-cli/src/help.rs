//! The help of arguments that several commands take.

pub(crate) const DATA_HELP: &str = "\
Crops, as one of:
- a folder of PERSON/*.jpg, PERSON/CAMERA/*.jpg or 0001_c1s1_000001_00.jpg, which may be divided \
into train/, query/ and gallery/
- a CSV manifest with the column path, and any of person, camera, track, time, mask and split; \
paths are relative to the manifest
- a benchmark as distributed: VIPeR, PRID 2011, PRID 450S, ETHZ, CAVIAR4REID, i-LIDS, CUHK01, \
Market-1501";

pub(crate) const GALLERY_HELP: &str = "A gallery file, or a postgres:// URL";

pub(crate) const IMAGES_HELP: &str =
    "Image files, folders (read in sorted order) or a CSV manifest with the column path";
