//! The flags that name a network.

use std::path::PathBuf;

use clap::Args;
use reid::{Network, NetworkOptions, Preprocessing};

use crate::console::Console;
use crate::failure::Result;

#[derive(Debug, Args)]
pub(crate) struct NetworkArgs {
    /// A re-identification network, whose embedding joins the descriptor. With --learner alone, it
    /// is the whole descriptor
    #[arg(long, value_name = "ONNX")]
    pub(crate) network: Option<PathBuf>,

    /// How the network takes its crops: torchreid, fast-reid, clip-reid, clip, or MEAN/DEVIATION
    /// such as 0.5/0.5. Any may be followed by /bgr or /bicubic [default: what the file calls for,
    /// or else torchreid]
    #[arg(long, value_name = "NAME", requires = "network")]
    preprocessing: Option<Preprocessing>,

    /// The size of the network's input, if its file leaves that open [default: 128x256]
    #[arg(long, value_name = "WIDTHxHEIGHT", requires = "network", value_parser = size)]
    network_size: Option<(usize, usize)>,

    /// The output that is the embedding, if the network has several
    #[arg(long, value_name = "NAME", requires = "network")]
    network_output: Option<String>,
}

impl NetworkArgs {
    pub(crate) fn open(&self, console: &Console) -> Result<Option<Network>> {
        let Some(path) = &self.network else { return Ok(None) };
        let mut options = NetworkOptions::new();
        if let Some((width, height)) = self.network_size {
            options = options.with_size(width, height);
        }
        if let Some(name) = &self.network_output {
            options = options.with_output(name);
        }
        let network = Network::open_with(path, &options)?;
        if network.batch_size() > 1 {
            console.warn(format_args!(
                "the network takes {} crops at a time, which makes single ones slow; export it with \
                 a batch of 1 or a free one",
                network.batch_size()
            ));
        }
        let own = network.preprocessing().clone();
        let chosen = self.preprocessing.clone().unwrap_or_else(|| own.clone());
        if ![&chosen, &Preprocessing::default()].contains(&&own) {
            console.warn(format_args!("the network's file calls for the preprocessing {own}"));
        }
        let engine = network.engine();
        console.note_engine(format_args!(
            "The network runs on {engine}, with the preprocessing {chosen}"
        ));
        Ok(Some(network.with_preprocessing(chosen)))
    }
}

fn size(text: &str) -> std::result::Result<(usize, usize), &'static str> {
    let sides = text
        .split_once('x')
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write it like 128x256")
}
