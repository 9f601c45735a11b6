//! The file of a site's zones.

use std::iter::once;
use std::path::Path;

use reid_core::Result;
use reid_counts::Zone;

/// Reads a CSV file with the columns `zone`, `camera`, `polygon` and, optionally, `ignore`.
///
/// A polygon is its corners in pixels, as `x y x y …`. Commas and brackets between them are fine.
pub fn read_zones(path: impl AsRef<Path>) -> Result<Vec<Zone>> {
    reid_data::results::read_zones(path.as_ref(), |name, camera, corners, is_ignored| {
        let zone = Zone::new(name, camera, corners)?;
        Ok(if is_ignored { zone.ignored() } else { zone })
    })
}

/// Writes what [`read_zones`] reads. A failure leaves an older file as it was.
pub fn write_zones(path: impl AsRef<Path>, zones: &[Zone]) -> Result<()> {
    let rows = zones.iter().map(|zone| {
        let corners = Vec::from_iter(zone.corners().iter().map(|[x, y]| format!("({x} {y})")));
        [zone.name(), zone.camera(), &corners.join(" "), &zone.is_ignored().to_string()]
            .map(str::to_owned)
    });
    let header = ["zone", "camera", "polygon", "ignore"].map(str::to_owned);
    reid_data::write_csv(path.as_ref(), once(header).chain(rows))
}
