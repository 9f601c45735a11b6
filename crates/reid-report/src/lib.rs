//! Lays out plain data as self-contained HTML pages. Use it as `reid::report`: this crate is
//! internal, and any release may change it.

mod chart;
mod client;
mod evaluation;
mod heat;
mod knowledge;
mod page;
mod people;
mod plot;
mod reasons;
mod strip;
#[cfg(test)]
mod tests;
mod travel;
mod wording;

pub use chart::{Bar, Chart};
pub use client::ClientPage;
pub use evaluation::{EvaluationPage, Example, Score};
pub use heat::CameraView;
pub use knowledge::Knowledge;
pub use page::render;
pub use people::{Journey, Pair, PeoplePage, Sighting};
pub use plot::cmc_svg;
pub use reasons::Reasons;
pub use strip::{SearchPage, Strip, Tile};
pub use travel::{TravelPlot, travel_html};
pub use wording::duration;
