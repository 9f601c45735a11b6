//! Counts against figures that come straight from the truth.

use std::collections::BTreeMap;

use reid::Links;
use reid::counts::SiteLog;

use crate::site::RealSite;

/// A true stay lasts from a person's first box to their last.
pub(crate) fn check(site: &RealSite, links: &Links) {
    let mut stays = BTreeMap::<_, [f64; 2]>::new();
    let known = site.truth.iter().zip(&site.rows).filter_map(|(person, row)| person.zip(row.time));
    for (person, time) in known {
        let stay = stays.entry(person).or_insert([time; 2]);
        *stay = [stay[0].min(time), stay[1].max(time)];
    }
    let mut dwells = Vec::from_iter(stays.values().map(|[first, last]| last - first));
    dwells.sort_by(f64::total_cmp);
    let true_dwell = dwells[dwells.len() / 2].midpoint(dwells[(dwells.len() - 1) / 2]);
    let present = |time| stays.values().filter(|own| (own[0]..=own[1]).contains(&time)).count();
    let true_peak = stays.values().map(|stay| present(stay[0])).max().unwrap();

    let log = SiteLog::of_links(links);
    let counts = log.count(&log.counting()).unwrap();
    let (dwell, peak) = (counts.median_dwell().unwrap(), counts.peak_occupancy());
    let walks: usize = counts.flows().iter().map(|flow| flow.walks()).sum();
    let figures = format!(
        "{} visitors ({}), dwell {dwell:.1} s ({true_dwell:.1}), peak {peak} ({true_peak}), \
         {walks} walks (0)",
        counts.visitor_count(),
        stays.len()
    );
    println!("{figures}");
    assert!((dwell / true_dwell - 1.0).abs() <= 0.15 && peak.abs_diff(true_peak) <= 1, "{figures}");
    // All cameras of these sites see one floor, so there is nowhere to walk to.
    assert!(walks <= 3 && counts.visitor_count().abs_diff(stays.len()) <= 2, "{figures}");
}
