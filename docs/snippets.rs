//! Compiles and runs the Rust snippets of the manual as tests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("counts.md")]
struct Counts;

#[doc = include_str!("corrections.md")]
struct Corrections;

#[doc = include_str!("descriptors.md")]
struct Descriptors;

#[doc = include_str!("evaluation.md")]
struct Evaluation;

#[doc = include_str!("galleries.md")]
struct Galleries;

#[doc = include_str!("getting-started.md")]
struct GettingStarted;

#[doc = include_str!("linking.md")]
struct Linking;

#[doc = include_str!("live.md")]
struct Live;

#[cfg(feature = "networks")]
#[doc = include_str!("networks.md")]
struct Networks;

#[doc = include_str!("tracks.md")]
struct Tracks;

#[doc = include_str!("two-stage-search.md")]
struct TwoStageSearch;

#[cfg(feature = "networks")]
#[doc = include_str!("video.md")]
struct Video;

#[doc = include_str!("writing-a-learner.md")]
struct WritingALearner;

#[doc = include_str!("video-files.md")]
struct VideoFiles;
