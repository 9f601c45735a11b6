use reid_core::{Label, Labels, Matrix};
use reid_metric::Euclidean;

use super::Report;
use crate::{Comparison, Pipeline};

#[test]
fn a_match_beyond_the_strip_is_shown_with_its_rank() {
    // Everyone has the same number in both cameras, but person 0 is far off in the second.
    let rows = (0..24).map(|row| if row == 1 { 1000.0 } else { (row / 2) as f32 });
    let rows = Matrix::new(rows.collect(), 1).unwrap();
    let label = |row: usize| {
        let role = [reid_core::Role::Query, reid_core::Role::Gallery][row % 2];
        Label::new(format!("p{}", row / 2)).with_role(role)
    };
    let labels: Labels = (0..24).map(label).collect();
    let pipelines = [Pipeline::for_embeddings(Euclidean::new())];
    let scores = Comparison::of_embeddings(&rows, &labels).unwrap().run(&pipelines).unwrap();

    let page = Report::of_embeddings(&scores, &labels).unwrap();
    let (best, worst) = page.html().split_once("Worst queries").unwrap();
    assert_eq!(best.matches("True match at rank 1<").count(), 5);
    assert!(!best.contains("title=\"row 1\"") && worst.contains("title=\"row 1\""));
    assert!(worst.contains("True match at rank 12<"));
    assert!(Report::of_embeddings(&scores, &labels.select(&[0, 1])).is_err());
}
