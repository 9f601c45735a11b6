//! Galleries, as a program that embeds one uses them.

#[macro_use]
mod support;

mod administration;
mod cluster;
mod connections;
mod copies;
mod damage;
mod days;
mod desk;
mod erasure;
mod files;
mod frames;
mod identify;
mod kills;
mod migration;
mod naive;
mod processes;
mod relinking;
mod server;
mod stores;
mod tls;
mod upgrade;
mod visits;
