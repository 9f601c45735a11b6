//! Descriptors side by side.

use reid_core::{Block, Component, Context, Extractor, Image, ImageView, Layout, Matrix, Result};
use reid_features::{Concat, Dch, Whsv};

use crate::{crops, describe, length, relative_error};

#[test]
fn each_part_is_scaled_to_its_weight_in_a_batch_of_any_length() {
    let images: Vec<_> = (0..70).map(|seed| crops::random(seed, 20, 50)).collect();
    let views: Vec<_> = images.iter().map(Image::view).collect();
    let both = Concat::new().with(Dch::new(), 2.0).with(Whsv::new(), 0.5);
    let rows = both.extract(&views, &Context::new()).unwrap();
    let scaled = |part: Vec<f32>, weight: f64| {
        let scale = weight / length(part.iter().map(|&value| value.into()));
        part.into_iter().map(move |value| scale * f64::from(value))
    };
    for (row, image) in rows.iter().zip(&images) {
        let first = scaled(describe(&Dch::new(), image), 2.0);
        let expected: Vec<f64> = first.chain(scaled(describe(&Whsv::new(), image), 0.5)).collect();
        assert!(relative_error(row, &expected) < 1e-5);
    }
    let mut groups: Vec<&str> = both.layout().blocks().iter().map(Block::group).collect();
    groups.dedup();
    assert_eq!(groups, ["0/rgb", "0/hsv", "1/torso", "1/legs"]);
}

/// Gives 3, 7, 4 for every crop. The 7 needs centering.
#[derive(Debug)]
struct Constant(Layout);

impl Component for Constant {}

impl Extractor for Constant {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn extract(&self, images: &[ImageView<'_>], _: &Context) -> Result<Matrix> {
        Matrix::new([3.0, 7.0, 4.0].repeat(images.len()), 3)
    }
}

#[test]
fn blocks_that_need_centering_pass_unchanged() {
    let layout = Layout::new(
        [None, Some(1.0), None].map(|length| Block::vector(1).with_centered_length(length)),
    );
    let concat = Concat::new().with(Constant(layout), 10.0);
    assert_eq!(describe(&concat, &crops::patchwork(0, 4, 4)), [6.0, 7.0, 8.0]);
}

#[test]
fn centered_groups_share_the_weight_of_their_part() {
    let group = |(name, length)| Block::vector(1).with_group(name).with_centered_length(length);
    let layout = Layout::new([("a", 3.0), ("a", 3.0), ("b", 4.0)].map(group));
    let concat = Concat::new().with(Constant(layout), 10.0);
    let lengths = concat.layout().blocks().iter().filter_map(Block::centered_length);
    assert_eq!(Vec::from_iter(lengths), [6.0, 6.0, 8.0]);
}

#[test]
fn bad_parts_and_weights_are_refused() {
    let cases = [
        (Concat::new(), "parts"),
        (Concat::new().with(Whsv::new(), 0.0), "weight"),
        (Concat::new().with(Whsv::new(), f32::NAN), "weight"),
        (Concat::new().with(Constant(Layout::vector(5)), 1.0), "rows of 5"),
    ];
    let image = crops::patchwork(0, 4, 4);
    for (concat, cause) in cases {
        let message = concat.extract(&[image.view()], &Context::new()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
