//! A gallery with its model.
