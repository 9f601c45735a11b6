//! A boxed or shared component is a component too, so one chosen by name fits wherever a concrete
//! one does.

use std::sync::Arc;

use crate::{
    Component, Context, Extractor, ImageView, Layout, Matrix, Metric, MetricLearner, Needs, Result,
    State, TrainingSet,
};

macro_rules! forward {
    ($pointer:ident) => {
        impl<T: Component + ?Sized> Component for $pointer<T> {
            fn to_state(&self) -> Result<State> {
                (**self).to_state()
            }
        }

        impl Extractor for $pointer<dyn Extractor> {
            fn layout(&self) -> &Layout {
                (**self).layout()
            }

            fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
                (**self).extract(images, cx)
            }

            fn mirrored_columns(&self) -> Option<&[usize]> {
                (**self).mirrored_columns()
            }
        }

        impl MetricLearner for $pointer<dyn MetricLearner> {
            fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
                (**self).fit(data, cx)
            }

            fn needs(&self) -> Needs {
                (**self).needs()
            }

            fn tune(
                &self,
                alternatives: &[TrainingSet<'_>],
                cx: &Context,
            ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
                (**self).tune(alternatives, cx)
            }

            fn for_sure_groups(&self) -> Option<Box<dyn MetricLearner>> {
                (**self).for_sure_groups()
            }

            fn for_guesses(&self) -> Option<Box<dyn MetricLearner>> {
                (**self).for_guesses()
            }

            fn reduction(&self) -> Option<Box<dyn MetricLearner>> {
                (**self).reduction()
            }
        }
    };
}

forward!(Box);
forward!(Arc);
