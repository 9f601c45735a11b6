//! Discrete AdaBoost for feature selection.
