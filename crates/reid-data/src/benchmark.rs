//! The names of the public benchmarks.

use std::fmt;

/// A public benchmark whose folder [`Dataset::open`](crate::Dataset::open) recognizes by its
/// contents, whatever it is called. reid ships and downloads none of them.
///
/// PRID 2011's tracks, PRID 450S, ETHZ and CUHK01 are tested only on folders made to these
/// descriptions. The others have been read from their real images.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Benchmark {
    /// VIPeR (Gray, Brennan and Tao, PETS 2007): `cam_{a,b}/NNN_angle.bmp`.
    Viper,
    /// PRID 2011 (Hirzer et al., SCIA 2011): `single_shot/cam_{a,b}/person_NNNN.png`.
    ///
    /// Only numbers up to 200 are one person in both cameras. The others get their camera's name
    /// as well, as in `0201-cam_a`.
    Prid2011,
    /// PRID 2011's tracks: `multi_shot/cam_{a,b}/person_NNNN/NNNN.png`. Open `multi_shot` itself if
    /// `single_shot` lies beside it. People are named as in [`Prid2011`](Self::Prid2011).
    Prid2011MultiShot,
    /// PRID 450S: `cam_{a,b}/img_NNNN.png`, with `man_NNNN.png` or else `seg_NNNN.png` as the mask.
    Prid450s,
    /// One sequence of ETHZ: `seqN/pNNN/*.png`, without cameras.
    Ethz,
    /// CAVIAR4REID (Cheng et al., BMVC 2011): `CAVIARa/PPPPIII.jpg`. Images 1 to 10 are `cam_a`,
    /// which looks along a corridor, and the rest `cam_b`, which faces a shop.
    ///
    /// That gives the ten images for each camera that Hirzer (2014) counts. Six of the 1,220 look
    /// like the other camera's (model-labelled), and follow the rule all the same: images 19 and 20
    /// of person 9, image 11 of person 30, and images 10, 19 and 20 of person 62.
    Caviar,
    /// i-LIDS (Zheng, Gong and Xiang, BMVC 2009): `Persons/PPPPIII.jpg`, without cameras. i-LIDS-MA
    /// and i-LIDS-AA need a manifest.
    ///
    /// PETA's copy adds a number 120 to the 119 people. It has one image, so the protocol
    /// `two-images` leaves it out.
    Ilids,
    /// Market-1501: `bounding_box_train/`, `query/` and `bounding_box_test/`, as a fixed split.
    /// Junk (person `-1`) is dropped, and distractors (person `0000`) stay in the gallery.
    ///
    /// An image's time is its frame number at 25 frames a second, after its camera's earlier
    /// sequences. Tracks are cut from the labels, so they are those of a perfect tracker.
    Market1501,
    /// CUHK01 (Li et al., ACCV 2012): `campus/PPPPIII.png`. Images 1 and 2 are `cam_a`, and 3 and
    /// 4 `cam_b`.
    Cuhk01,
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Viper => "VIPeR",
            Self::Prid2011 => "PRID 2011",
            Self::Prid2011MultiShot => "PRID 2011 multi-shot",
            Self::Prid450s => "PRID 450S",
            Self::Ethz => "ETHZ",
            Self::Caviar => "CAVIAR4REID",
            Self::Ilids => "i-LIDS",
            Self::Market1501 => "Market-1501",
            Self::Cuhk01 => "CUHK01",
        })
    }
}
