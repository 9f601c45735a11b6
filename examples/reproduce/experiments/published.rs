//! The matching rates in % that Hirzer (2014) prints, under our names for the methods.

use super::table::RANKS;

pub struct Published {
    pub ranks: &'static [usize],
    pub rows: &'static [(&'static str, &'static [u8])],
}

const FIRST_SEVEN: &[usize] = &[1, 2, 3, 4, 5, 6, 7];

/// Table 5.1.
pub const TWO_STAGE_VIPER: Published = Published {
    ranks: RANKS,
    rows: &[
        ("boosted", &[11, 35, 48, 67, 81]),
        ("descriptive", &[13, 37, 48, 63, 78]),
        ("oracle", &[19, 50, 63, 79, 90]),
    ],
};

/// Table 5.2.
pub const TWO_STAGE_PRID: Published = Published {
    ranks: RANKS,
    rows: &[
        ("boosted", &[17, 41, 53, 71, 85]),
        ("descriptive", &[4, 24, 37, 56, 70]),
        ("oracle", &[19, 52, 67, 85, 94]),
    ],
};

/// Table 5.3. Its PCCA row is quoted from another paper, with other descriptors.
pub const VIPER: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[23, 63, 78, 92, 98]),
        ("trace-difference", &[22, 63, 77, 91, 98]),
        ("lmnn", &[19, 60, 76, 92, 98]),
        ("lmnn-r", &[14, 51, 67, 87, 96]),
        ("itml", &[15, 56, 73, 92, 98]),
        ("ldml", &[6, 22, 33, 53, 70]),
        ("prdc", &[5, 23, 33, 50, 71]),
        ("mahalanobis", &[16, 55, 72, 90, 96]),
        ("lda", &[6, 27, 39, 62, 80]),
        ("euclidean", &[6, 24, 34, 55, 73]),
        ("pcca", &[19, 65, 80]),
    ],
};

/// Table 5.4, left.
pub const ZHENG: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[15, 56, 73, 91, 98]),
        ("trace-difference", &[15, 55, 72, 91, 98]),
        ("lmnn", &[17, 58, 74, 91, 98]),
        ("lmnn-r", &[13, 49, 67, 88, 97]),
        ("itml", &[9, 43, 64, 88, 97]),
        ("ldml", &[16, 56, 72, 89, 97]),
        ("prdc", &[3, 17, 26, 48, 71]),
        ("mahalanobis", &[11, 48, 68, 88, 95]),
        ("lda", &[5, 18, 27, 48, 68]),
        ("euclidean", &[4, 16, 23, 41, 61]),
    ],
};

/// Table 5.4, right.
pub const ZHENG_IN_FULL: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[18, 57, 73, 91, 99]),
        ("trace-difference", &[23, 59, 76, 92, 97]),
        ("lmnn", &[15, 46, 58, 74, 87]),
        ("lmnn-r", &[21, 58, 73, 89, 98]),
        ("itml", &[9, 43, 61, 85, 97]),
        ("ldml", &[19, 60, 74, 91, 98]),
        ("prdc", &[11, 46, 64, 81, 95]),
        ("mahalanobis", &[13, 43, 59, 74, 86]),
        ("lda", &[4, 18, 25, 41, 58]),
        ("euclidean", &[5, 19, 25, 43, 61]),
    ],
};

/// Table 5.5.
pub const PRID_2011: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[16, 39, 51, 68, 81]),
        ("trace-difference", &[14, 41, 51, 69, 82]),
        ("lmnn", &[10, 30, 42, 59, 73]),
        ("lmnn-r", &[9, 32, 43, 60, 76]),
        ("itml", &[12, 35, 47, 64, 77]),
        ("ldml", &[3, 8, 13, 22, 37]),
        ("prdc", &[0, 1, 1, 4, 8]),
        ("mahalanobis", &[16, 41, 51, 64, 76]),
        ("lda", &[4, 14, 21, 35, 48]),
        ("euclidean", &[3, 10, 14, 28, 45]),
    ],
};

/// Table 5.6, left.
pub const PRID_450S: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[28, 61, 72, 86, 95]),
        ("trace-difference", &[29, 63, 72, 85, 95]),
        ("lmnn", &[21, 54, 65, 81, 93]),
        ("lmnn-r", &[19, 54, 65, 82, 94]),
        ("itml", &[21, 56, 68, 84, 94]),
        ("ldml", &[4, 16, 23, 39, 55]),
        ("prdc", &[0, 1, 3, 11, 33]),
        ("mahalanobis", &[29, 58, 67, 81, 92]),
        ("lda", &[19, 39, 48, 63, 81]),
        ("euclidean", &[5, 15, 22, 40, 54]),
    ],
};

/// Table 5.6, right.
pub const PRID_450S_MASKED: Published = Published {
    ranks: RANKS,
    rows: &[
        ("eiml", &[32, 67, 78, 90, 98]),
        ("trace-difference", &[32, 67, 76, 89, 97]),
        ("lmnn", &[27, 63, 74, 87, 95]),
        ("lmnn-r", &[19, 53, 66, 83, 94]),
        ("itml", &[26, 59, 71, 87, 96]),
        ("ldml", &[11, 30, 39, 55, 74]),
        ("prdc", &[6, 28, 40, 63, 84]),
        ("mahalanobis", &[31, 59, 69, 83, 94]),
        ("lda", &[21, 44, 53, 67, 85]),
        ("euclidean", &[14, 33, 42, 56, 74]),
    ],
};

/// Table 5.7, for each sequence.
pub const ETHZ: [Published; 3] = [
    Published {
        ranks: FIRST_SEVEN,
        rows: &[
            ("eiml", &[73, 81, 84, 86, 88, 89, 90]),
            ("trace-difference", &[74, 82, 85, 87, 88, 90, 91]),
            ("lmnn", &[45, 56, 62, 66, 69, 72, 74]),
            ("lmnn-r", &[43, 55, 61, 66, 70, 72, 74]),
            ("itml", &[71, 79, 82, 85, 87, 88, 89]),
            ("ldml", &[62, 70, 74, 77, 79, 81, 82]),
            ("prdc", &[61, 69, 73, 76, 78, 80, 81]),
            ("mahalanobis", &[75, 82, 85, 87, 88, 90, 90]),
            ("lda", &[74, 80, 83, 85, 86, 87, 88]),
            ("euclidean", &[68, 75, 79, 81, 82, 83, 84]),
        ],
    },
    Published {
        ranks: FIRST_SEVEN,
        rows: &[
            ("eiml", &[67, 76, 81, 84, 86, 88, 90]),
            ("trace-difference", &[67, 77, 81, 84, 86, 88, 90]),
            ("lmnn", &[40, 52, 59, 64, 68, 71, 74]),
            ("lmnn-r", &[45, 59, 65, 70, 75, 79, 81]),
            ("itml", &[69, 78, 82, 85, 87, 89, 90]),
            ("ldml", &[58, 66, 72, 76, 79, 81, 83]),
            ("prdc", &[62, 71, 76, 79, 81, 83, 85]),
            ("mahalanobis", &[67, 76, 81, 84, 86, 88, 89]),
            ("lda", &[69, 77, 82, 85, 87, 89, 90]),
            ("euclidean", &[66, 74, 78, 81, 84, 86, 88]),
        ],
    },
    Published {
        ranks: FIRST_SEVEN,
        rows: &[
            ("eiml", &[86, 92, 95, 96, 97, 98, 98]),
            ("trace-difference", &[86, 93, 95, 97, 98, 98, 98]),
            ("lmnn", &[41, 55, 64, 70, 75, 78, 81]),
            ("lmnn-r", &[52, 67, 75, 81, 85, 88, 90]),
            ("itml", &[88, 94, 96, 97, 98, 98, 98]),
            ("ldml", &[77, 86, 90, 92, 94, 95, 96]),
            ("prdc", &[83, 90, 93, 94, 95, 96, 97]),
            ("mahalanobis", &[83, 89, 92, 94, 95, 97, 97]),
            ("lda", &[89, 94, 96, 97, 97, 98, 98]),
            ("euclidean", &[86, 92, 94, 96, 97, 97, 98]),
        ],
    },
];

/// Table 5.8. With 8 people in the gallery, rank 8 is always 100.
pub const CAVIAR: Published = Published {
    ranks: FIRST_SEVEN,
    rows: &[
        ("eiml", &[64, 83, 90, 94, 97, 98, 99]),
        ("trace-difference", &[58, 79, 88, 93, 97, 98, 99]),
        ("lmnn", &[67, 85, 92, 95, 96, 98, 98]),
        ("itml", &[53, 76, 87, 93, 96, 98, 100]),
        ("ldml", &[26, 44, 60, 73, 83, 90, 95]),
        ("mahalanobis", &[54, 77, 89, 95, 97, 99, 100]),
        ("lda", &[36, 58, 73, 84, 91, 95, 99]),
        ("euclidean", &[27, 46, 63, 76, 85, 91, 96]),
    ],
};
