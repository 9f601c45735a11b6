//! Boosting on a plain table: which columns tell failing pumps from sound ones?
//!
//! `cargo run --example feature_selection`

use reid::boost::AdaBoost;
use reid::{Block, Context, Feedback, Layout, Matrix, Result, Samples};

/// Each column's name, and how far its made-up readings shift in a failing pump.
const COLUMNS: [(&str, f32); 6] = [
    ("age", 0.0),
    ("vibration", 0.6),
    ("humidity", 0.0),
    ("pressure", -0.4),
    ("voltage", 0.0),
    ("temperature", 0.3),
];

fn main() -> Result<()> {
    let cx = Context::new();
    // One block for each column makes each a feature of its own.
    let layout = Layout::new(vec![Block::vector(1); COLUMNS.len()]);
    let samples = |table| Samples::new(table).with_layout(&layout);
    let [failing, sound] = [readings(0, true), readings(1, false)];
    let examples = Feedback::new(samples(&failing)?, samples(&sound)?)?;
    let ensemble = AdaBoost::new().with_rounds(3).fit(&examples, &cx)?;

    println!("{:12}{:>8}{:>8}{:>13}", "column", "weight", "error", "error bound");
    for round in ensemble.rounds() {
        let (name, _) = COLUMNS[round.feature()];
        println!(
            "{name:12}{:8.3}{:8.3}{:13.3}",
            round.weight(),
            round.error(),
            round.error_bound()
        );
    }

    let [failing, sound] = [readings(2, true), readings(3, false)];
    for (name, unseen) in [("failing", &failing), ("sound", &sound)] {
        let confidences = ensemble.confidences(&samples(unseen)?, &cx)?;
        let alarms = confidences.iter().filter(|&&confidence| confidence > 0.0).count();
        println!("Alarms among {} new {name} pumps: {alarms}", confidences.len());
    }
    Ok(())
}

fn readings(seed: u64, are_failing: bool) -> Matrix {
    let mut state = seed;
    Matrix::from_fn(200, COLUMNS.len(), |_, column| {
        // A linear congruential generator, whose top bits give noise from 0 to 1.
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let noise = (state >> 48) as f32 / 65_536.0;
        noise + if are_failing { COLUMNS[column].1 } else { 0.0 }
    })
}
