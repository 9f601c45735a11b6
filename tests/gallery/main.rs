//! Galleries, as a program that embeds one uses them.

mod files;
mod frames;
mod identify;
mod naive;
mod processes;
mod server;
mod stores;
mod support;
