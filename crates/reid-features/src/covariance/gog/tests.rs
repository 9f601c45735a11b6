use pulp::Arch;
use reid_core::{Context, Extractor};

use super::twin::{drawn, largest_error, naive, naive_from_column};
use super::{Gog, GogColor, GogScratch, mirrored_strip};
use crate::covariance::tests::{awkward_crops, textured};

fn bell(x: usize, _: usize) -> f64 {
    (-((x / 2 + 1) as f64 - 12.0).powi(2) / 72.0).exp()
}

#[test]
fn each_instruction_set_matches_the_naive_descriptor() {
    let mut instruction_sets = vec![Arch::new(), Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    instruction_sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    let mut scratch = GogScratch::default();
    for (index, image) in awkward_crops().iter().chain(&[textured(1)]).enumerate() {
        let canvas = drawn(image);
        let expected = GogColor::ALL.map(|space| naive(&canvas, space, bell)).concat();
        for &arch in &instruction_sets {
            let mut found = vec![0.0; 27_622];
            Gog::new().describe_on(arch, &canvas, None, &mut scratch, &mut found);
            let error = largest_error(&found, &expected);
            assert!(error < 5e-3, "crop {index} on {arch:?} is off by {error}");
        }
    }
}

#[test]
fn masks_and_given_weights_reach_the_strips() {
    let gog = Gog::new().with_colors(&[GogColor::Lab]).unwrap();
    let inside = |x: usize, y: usize| x > 10 + y / 8;
    let mask: Vec<u8> = (0..48 * 128).map(|at| inside(at % 48, at / 48).into()).collect();
    let image = textured(2).with_mask(mask.clone()).unwrap();
    let canvas = drawn(&image);

    let masked = gog.extract(&[image.view()], &Context::new()).unwrap();
    let expected =
        naive(&canvas, GogColor::Lab, |x, y| bell(x, y) * if inside(x, y) { 1.0 } else { 0.1 });
    assert!(largest_error(masked.row(0), &expected) < 5e-3);

    let check = |weights: Vec<f32>, expected: Vec<f64>| {
        let mut found = vec![0.0; 7_567];
        gog.describe(&canvas, Some(&weights), &mut GogScratch::default(), &mut found);
        assert!(largest_error(&found, &expected) < 5e-3);
    };
    let weights = mask.iter().map(|&flag| flag.into()).collect();
    check(weights, naive(&canvas, GogColor::Lab, |x, y| inside(x, y).into()));
    check(vec![0.0; 48 * 128], naive(&canvas, GogColor::Lab, |_, _| 1.0));
}

#[test]
fn blocks_are_overlapping_strips_in_one_group_for_each_color() {
    let gog = Gog::new().with_colors(&[GogColor::NormalizedRg, GogColor::Rgb]).unwrap();
    let blocks = gog.layout().blocks();
    assert!(blocks.len() == 14 && blocks.iter().all(|block| block.centered_length() == Some(1.0)));
    assert_eq!(
        (blocks[1].group(), blocks[1].dim(), blocks[1].extent()),
        ("gog-nrg", 703, 0.125..0.375)
    );
    assert_eq!(
        (blocks[13].group(), blocks[13].dim(), blocks[13].extent()),
        ("gog-rgb", 1081, 0.75..1.0)
    );
}

#[test]
fn reordering_a_strip_gives_the_naive_descriptor_of_the_mirror_image() {
    let (image, mirrored) = (textured(3), drawn(&textured(3).mirrored()));
    for space in GogColor::ALL {
        let gog = Gog::new().with_colors(&[space]).unwrap();
        let row = gog.extract(&[image.view()], &Context::new()).unwrap().into_vec();
        let moves = mirrored_strip(row.len() / 7);
        let strips = row.chunks(moves.len());
        let reordered: Vec<_> =
            strips.flat_map(|strip| moves.iter().map(|&at| strip[at])).collect();
        // Mirroring takes the even columns, on which patches are centered, to the odd ones.
        let expected = naive_from_column(1, &mirrored, space, |x, y| bell(47 - x, y));
        assert!(largest_error(&reordered, &expected) < 5e-3, "{space:?}");
        assert!(largest_error(&row, &expected) > 0.1, "the crop is too symmetric");
    }
}
