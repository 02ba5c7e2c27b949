//! The top of the command line. Each command declares its own arguments.

use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};
use twinbit::Collection;

use crate::commands;

/// Find images by text and texts by image, from binary codes learned on your own collection.
#[derive(Parser)]
#[command(name = "twinbit", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Command {
    /// Index a folder, or bring its collection up to date
    Index(commands::index::Args),
    /// Find images or texts, by a description or by an image
    Search(commands::search::Args),
    /// Learn codes from labels or pairs
    Train(commands::train::Args),
    /// Turn rows of features into codes with a saved model
    Encode(commands::encode::Args),
    /// Measure how well methods retrieve
    Eval(commands::eval::Args),
    /// Delete a trained code set from a collection
    Drop(commands::drop::Args),
    /// Show what a collection holds
    Info(commands::info::Args),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Use this many threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Keep the collection in this folder instead of DIR/.twinbit
    #[arg(long, global = true, value_name = "PATH")]
    pub store: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct EmbedderArgs {
    /// What turns images and texts into vectors
    #[arg(long, value_enum, default_value = "siglip")]
    embedder: EmbedderKind,
    /// A SigLIP model on huggingface.co, or a folder with one [default: google/siglip2-base-patch16-224]
    #[arg(long, value_name = "NAME|FOLDER")]
    pub model: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EmbedderKind {
    Siglip,
}

impl Global {
    /// The collection of `folder`, else the one in `--store`, else the nearest one from here up.
    pub fn collection(
        &self,
        folder: Option<&Path>,
        model: Option<&str>,
    ) -> twinbit::Result<Collection> {
        let collection = match (folder, &self.store) {
            (Some(folder), Some(store)) => Collection::with_store(folder, store),
            (Some(folder), None) => Collection::new(folder),
            (None, Some(store)) => Collection::from_store(store),
            (None, None) => Collection::nearest("."),
        }?;
        Ok(model.into_iter().fold(collection, Collection::with_model))
    }
}
