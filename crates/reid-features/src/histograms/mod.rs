//! Descriptors made of color and texture statistics.

mod dch;
mod dense;
mod lomo;
mod mirror;
mod stripes;
mod whsv;

pub use dch::Dch;
pub use dense::Dense;
pub use lomo::Lomo;
use reid_core::Registry;
pub use stripes::StripeHistograms;
pub use whsv::Whsv;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor_loader(Dch::KIND, 1, Dch::load);
    registry.add_extractor_loader(Dense::KIND, 1, Dense::load);
    registry.add_extractor_loader(Lomo::KIND, 1, Lomo::load);
    registry.add_extractor_loader(StripeHistograms::SCHMID, 1, StripeHistograms::load);
    registry.add_extractor_loader(StripeHistograms::ZHENG, 1, StripeHistograms::load);
    registry.add_extractor_loader(Whsv::KIND, 1, Whsv::load);

    registry.add_extractor("dch", |options| Dch::new().configure(options));
    registry.add_extractor("dense", |_| Ok(Box::new(Dense::new())));
    registry.add_extractor("dense-color", |_| Ok(Box::new(Dense::color())));
    registry.add_extractor("lomo", |_| Ok(Box::new(Lomo::new())));
    registry.add_extractor("lomo-plain", |_| Ok(Box::new(Lomo::plain())));
    registry.add_extractor("msch", |options| Dch::msch().configure(options));
    registry.add_extractor("schmid", |_| Ok(Box::new(StripeHistograms::schmid())));
    registry.add_extractor("whsv", |_| Ok(Box::new(Whsv::new())));
    registry.add_extractor("zheng", |_| Ok(Box::new(StripeHistograms::zheng())));
}
