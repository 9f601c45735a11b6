//! Small folders of drawn people, laid out as the benchmarks are.
//!
//! In [`write_all`], a person's images differ only by faint noise, so any sound method ranks the
//! match first.

use std::fs;
use std::path::Path;

use reid::Image;
use reid::data::{Scene, write_png};

const PEOPLE: usize = 8;

pub(crate) fn write_all(root: &Path) {
    let scene = Scene::new().with_people(PEOPLE).with_cameras(2).with_masks(true);
    let mut manifest = "path,person,camera,mask\n".to_owned();
    for person in 0..PEOPLE {
        for (side, camera) in ["cam_a", "cam_b"].into_iter().enumerate() {
            let number = person + 1;
            let portrait = scene.draw(person, 0, 0).unwrap();
            let draw = |moment| with_noise(&portrait, 4 * person + 2 * side + moment);
            let (viper, image) = (format!("one/{camera}/{number:03}_0.png"), draw(0));
            let mask = format!("two/{camera}/man_{number:04}.png");
            manifest += &format!("{viper},{number},{camera},{mask}\n");
            write(root, &viper, &image);
            write(root, &mask, &mask_of(&image));
            write(root, &format!("two/{camera}/img_{number:04}.png"), &image);
            write(root, &format!("prid/single_shot/{camera}/person_{number:04}.png"), &image);
            for moment in 0..2 {
                let (image, shot) = (draw(moment), 10 * side + moment + 1);
                write(
                    root,
                    &format!("prid/multi_shot/{camera}/person_{number:04}/{shot:04}.png"),
                    &image,
                );
                // Files are recognized by their contents, so these need not be JPEGs.
                write(root, &format!("caviar/CAVIARa/{number:04}{shot:03}.jpg"), &image);
                write(root, &format!("ilids/Persons/{number:04}{shot:03}.jpg"), &image);
                for sequence in 1..=3 {
                    write(root, &format!("ethz/seq{sequence}/p{number:03}/{shot:04}.png"), &image);
                }
            }
        }
    }
    for name in ["viper-masked.csv", "ilids-ma.csv", "ilids-aa.csv"] {
        fs::write(root.join(name), &manifest).unwrap();
    }
}

/// VIPeR's layout alone, with `people` as two different cameras see them.
pub(crate) fn write_viper(root: &Path, people: usize) {
    for person in 0..people {
        for (side, camera) in ["cam_a", "cam_b"].into_iter().enumerate() {
            let image = Scene::new().draw(person, side, 0).unwrap();
            write(root, &format!("viper/{camera}/{person:03}_0.png"), &image);
        }
    }
}

fn with_noise(image: &Image, seed: usize) -> Image {
    let noisy = |(at, level): (usize, &u8)| {
        level.saturating_add(u8::from((at * (at + seed) + seed) % 101 < 10))
    };
    let levels = image.rgb().iter().enumerate().map(noisy).collect();
    let noisy = Image::new(levels, image.width(), image.height()).unwrap();
    noisy.with_mask(image.mask().unwrap().to_vec()).unwrap()
}

fn mask_of(image: &Image) -> Image {
    let (flags, width) = (image.mask().unwrap(), image.width());
    let shade = |x, y: usize| [if flags[y * width + x] == 0 { 0 } else { 255 }; 3];
    Image::from_fn(width, image.height(), shade).unwrap()
}

fn write(root: &Path, name: &str, image: &Image) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    write_png(path, image.view()).unwrap();
}
