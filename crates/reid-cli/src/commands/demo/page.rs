//! The end of the demo: a generated film, and the operator's page on it.

use std::error::Error;
use std::io::{self, IsTerminal};
use std::path::Path;

use reid::data::{Film, SiteFile};
use reid::link::{Footage, Origin, Output, Tracking, corrections_for};
use reid::{Linking, Model};
use reid_desk::Desk;

use super::quoted;
use crate::commands::serve::serve;
use crate::console::{Console, printable};
use crate::failure::Result;

/// Offers the page on a film in `folder`, or on the result `of_crops` if no video can be written.
///
/// The film is too short to learn the cameras' light from, so `model` is that of the longer day.
pub(super) fn offer(folder: &Path, model: &Model, of_crops: &Path, console: &Console) -> Result {
    let film = Film::new().with_people(14).with_seconds(90.0).with_fps(8.0).with_rooms(&[2, 1]);
    let (videos, result) = (folder.join("film"), folder.join("filmed"));
    let site = match film.write_videos(&videos, &console.context()) {
        Ok(truth) => {
            let found = link(&videos.join("site.csv"), model, &result, console)?;
            console.print(format_args!(
                "\nThe cameras then filmed {} more people, and with that model reid finds {found}.",
                truth.person_count()
            ))?;
            result
        }
        Err(error) => {
            let cause = error.source().and_then(|own| own.downcast_ref::<io::Error>());
            let problem = match cause.map(io::Error::kind) {
                Some(io::ErrorKind::NotFound) => "install ffmpeg for that".to_owned(),
                _ => printable(&error.to_string()),
            };
            console.print(format_args!("\nThe demo has no video: {problem}."))?;
            of_crops.into()
        }
    };
    console.print(format_args!(
        "See and correct them in the browser with: reid serve {}",
        quoted(&site)
    ))?;
    match is_accepted(console) {
        true => serve(Desk::open(site)?, None, console),
        false => Ok(()),
    }
}

/// Gives the number of people. Corrections from an earlier look at the page hold.
fn link(site_file: &Path, model: &Model, result: &Path, console: &Console) -> Result<usize> {
    let tracking = Tracking::new().with_context(console.context()).with_folder(result);
    let footage = Footage::new(tracking.run(&SiteFile::list(site_file)?)?)?;
    let output = Output::new(result, Origin::Footage(&footage), true);
    output.check()?;
    let links = Linking::new(model.clone())
        .with_corrections(corrections_for(Some(result), None)?)
        .with_context(console.context())
        .link_footage(&footage)?;
    output.write(&links)?;
    Ok(links.person_count())
}

/// Only a person at a terminal is asked.
fn is_accepted(console: &Console) -> bool {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()) {
        return false;
    }
    console.note("Start it now? [Y/n]");
    let answer = io::stdin().lines().next().and_then(io::Result::ok);
    answer.is_some_and(|answer| ["", "y", "yes"].contains(&&*answer.trim().to_lowercase()))
}
