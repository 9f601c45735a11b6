use std::path::PathBuf;

use clap::Args;
use reid::counts::{self, Counting, PlaceKind, SiteLog, read_zones, write_tables};
use reid::data::{FileKind, check_output};
use reid::report::{ClientReport, duration};

use crate::console::{Console, counted, printable};
use crate::failure::{Failure, Result};
use crate::galleries;
use crate::time::{self, ZoneArgs};

const SHOWN_FLOWS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  reid counts people
  reid counts people --report visitors.html --title 'High Street, week 11'
  reid counts site.reid --since 2026-03-14 --before 2026-03-15 --every 1h --json
  reid counts people --zones zones.csv -o tables

Staff are no visitors. Somebody in two cameras at once counts once.";

/// Count visitors, how long they stayed, how many were present, and where they went
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Counts {
    /// A folder that `link` wrote, or a gallery
    #[arg(value_name = "DIR|GALLERY")]
    site: PathBuf,

    /// Count from this time on. A date without a zone is in that of --zone
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    since: Option<String>,

    /// Count up to this time
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    before: Option<String>,

    /// The periods of occupancy, such as 30s, 15m, 1h or 1d [default: a round length]
    #[arg(long, value_name = "DURATION", value_parser = time::parse_seconds)]
    every: Option<f64>,

    /// How long somebody may be out of sight within one stay [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = time::parse_seconds)]
    absence: Option<f64>,

    /// Polygons to count by, or to ignore: zone,camera,polygon,ignore [default: DIR/zones.csv]
    #[arg(long, value_name = "CSV")]
    zones: Option<PathBuf>,

    #[command(flatten)]
    zone: ZoneArgs,

    /// Print all figures as JSON
    #[arg(long)]
    json: bool,

    /// Write visitors.csv, occupancy.csv and flows.csv of this count into another folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Write a page for a client, with charts and a heat map for each camera
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    /// The heading of the report
    #[arg(long, value_name = "TEXT", requires = "report")]
    title: Option<String>,

    /// Draw the report's heat maps on a plain ground, and not on the cameras' scenes
    #[arg(long, requires = "report")]
    no_pictures: bool,
}

impl Counts {
    pub(super) fn run(self, console: &Console) -> Result {
        let log = match self.site.is_dir() {
            true => SiteLog::open(&self.site)?,
            false => SiteLog::of_gallery(&galleries::open(&self.site, console)?)?,
        };
        let log = self.zone.given().into_iter().fold(log, SiteLog::with_time_zone);
        let counting = self.counting(&log)?;
        if log.visits().people().next().is_none() {
            console
                .warn("there are no visits; a gallery gets them from `link` on tracks with times");
        }
        for zone in counting.zones() {
            let (name, camera) = (zone.name(), zone.camera());
            if log.visits().cameras().all(|own| own != camera) {
                console.warn(format_args!(
                    "the zone `{name}` is in `{camera}`, a camera with no visits"
                ));
            }
        }
        let counts = log.count(&counting)?;
        self.output.iter().try_for_each(|folder| write_tables(folder, &counts))?;
        if let Some(path) = &self.report {
            check_output(path, FileKind::Report, self.zones.iter().chain([&self.site]))?;
            let report = self.title.iter().fold(ClientReport::new(), ClientReport::with_title);
            let report = if self.no_pictures { report.without_pictures() } else { report };
            report.of(&log, &counting)?.save(path)?;
        }
        match self.json {
            true => console.print(counts.to_json()),
            false => summary(&counts).iter().try_for_each(|line| console.print(printable(line))),
        }
    }

    fn counting(&self, log: &SiteLog) -> Result<Counting> {
        let time = |flag: &str, text: &Option<String>| {
            let time = text.as_deref().map(|text| log.parse_time(text)).transpose();
            time.map_err(|error| Failure::Usage(format!("{flag}: {error}")))
        };
        let (since, before) = (time("--since", &self.since)?, time("--before", &self.before)?);
        if since.zip(before).is_some_and(|(since, before)| since >= before) {
            return Err(Failure::Usage("--since must be earlier than --before".into()));
        }
        let zones = self.zones.as_ref().map(read_zones).transpose()?;
        let counting = zones.into_iter().fold(log.counting(), Counting::with_zones);
        let counting = since.into_iter().fold(counting, Counting::with_since);
        let counting = before.into_iter().fold(counting, Counting::with_before);
        let counting = self.every.into_iter().fold(counting, Counting::with_every);
        Ok(self.absence.into_iter().fold(counting, Counting::with_absence))
    }
}

fn summary(counts: &counts::Counts) -> Vec<String> {
    let (visitors, zone) = (counted(counts.visitor_count(), "visitor"), counts.time_zone());
    let mut lines = vec![format!("{visitors}, {} of them returning.", counts.returning_count())];
    if counts.staff_count() > 0 {
        lines[0] += &format!(" Not counted: {} staff.", counts.staff_count());
    }
    if let Some((span, dwell)) = counts.span().zip(counts.median_dwell()) {
        let (dwell, peak) = (duration(dwell), counts.peak_occupancy());
        let named = zone.date(span.start()).map(|_| format!(" ({zone})")).unwrap_or_default();
        lines.push(format!("The median stay is {dwell}, and at most {peak} were present at once."));
        lines.push(format!(
            "From {} to {}{named}.",
            zone.show(span.start()),
            zone.show(span.end())
        ));
    }
    let label = |kind: PlaceKind, name: &str| format!("{kind} {name}");
    let widths = counts.places().iter().map(|own| label(own.kind(), own.name()).chars().count());
    let width = widths.max().unwrap_or(0);
    if counts.visitor_count() > 0 {
        lines.extend([String::new(), format!("{:width$}  visitors  median time  peak", "")]);
        lines.extend(counts.places().iter().map(|place| {
            let (name, visitors) = (label(place.kind(), place.name()), place.visitor_count());
            let dwell = place.median_dwell().map(duration).unwrap_or_default();
            format!("{name:width$}  {visitors:>8}  {dwell:>11}  {:>4}", place.peak_occupancy())
        }));
    }
    for flows in counts.flows().chunk_by(|a, b| a.kind() == b.kind()) {
        lines.push(String::new());
        lines.extend(flows.iter().take(SHOWN_FLOWS).map(|flow| {
            let (walks, time) = (counted(flow.walks(), "walk"), duration(flow.median_seconds()));
            format!(
                "{} to {}: {walks}, typically {time}",
                label(flow.kind(), flow.from()),
                flow.to()
            )
        }));
    }
    lines
}
