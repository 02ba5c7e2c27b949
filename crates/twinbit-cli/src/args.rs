//! The top of the command line. Each command declares its own arguments.

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use clap::{Parser, Subcommand};
use twinbit::classic_embedder::{Architecture, Sampling};
use twinbit::embed::siglip::DEFAULT_MODEL;
use twinbit::{ClassicOptions, Collection};

use crate::{Failure, commands};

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
    /// Search, browse and label in a web page, and answer a JSON API
    Serve(commands::serve::Args),
    /// Print the labels that were entered on the page, as CSV
    Labels(commands::labels::Args),
    /// Learn codes from labels or pairs
    Train(commands::train::Args),
    /// Turn rows of features into codes with a saved model
    Encode(commands::encode::Args),
    /// Measure how well methods retrieve
    Eval(commands::eval::Args),
    /// Delete a trained code set from a collection
    Drop(commands::drop::Args),
    /// Report identical files, edited copies and near-identical texts
    Dups(commands::dups::Args),
    /// Show what a collection holds
    Info(commands::info::Args),
    /// Verify a collection, and rebuild whatever can be derived
    Check(commands::check::Args),
    /// Write a collection's codes and ids for Faiss, NumPy and pgvector
    Export(commands::export::Args),
}

/// Parses a number of bits.
pub fn code_length() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=twinbit::index::MAX_BITS as u64)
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
    #[arg(long, value_enum)]
    embedder: Option<EmbedderKind>,
    /// For classic: word vectors as word2vec, GloVe or fastText .vec [default: learn them from the texts]
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    words: Option<PathBuf>,
    /// For classic: where SIFT descriptors are taken [default: dense]
    #[arg(long, value_enum, conflicts_with = "model")]
    sift: Option<Sift>,
    /// For classic: how word vectors are learned [default: skip-gram]
    #[arg(long, value_enum, conflicts_with_all = ["model", "words"])]
    word_model: Option<WordModel>,
    /// A SigLIP model on huggingface.co, or a folder with one; `none` for vectors from any other model [default: google/siglip2-base-patch16-224]
    #[arg(long, value_name = "NAME|FOLDER")]
    pub model: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EmbedderKind {
    /// A pretrained model, downloaded once; the default
    Siglip,
    /// SIFT and word vectors, fitted on your own data; it downloads nothing
    Classic,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sift {
    Dense,
    Keypoints,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum WordModel {
    SkipGram,
    Cbow,
}

impl EmbedderArgs {
    /// The classic Embedder's options, if it or any of them is named.
    pub fn classic(&self) -> Result<Option<ClassicOptions>, Failure> {
        let options = ClassicOptions {
            words: self.words.clone(),
            sampling: self.sift.map(|sift| [Sampling::Dense, Sampling::Keypoints][sift as usize]),
            architecture: self
                .word_model
                .map(|model| [Architecture::SkipGram, Architecture::Cbow][model as usize]),
        };
        let is_classic =
            self.embedder == Some(EmbedderKind::Classic) || options != ClassicOptions::default();
        if is_classic && (self.model.is_some() || self.embedder == Some(EmbedderKind::Siglip)) {
            return Err(Failure::usage(
                "--model is for siglip; --words, --sift and --word-model are for classic",
            ));
        }
        Ok(is_classic.then_some(options))
    }

    /// The collection of `folder`, with the Embedder that these arguments name.
    pub fn collection(
        &self,
        global: &Global,
        folder: Option<&Path>,
    ) -> Result<Collection, Failure> {
        let collection = global.collection(folder, self.model.as_deref())?;
        let is_classic = || collection.info().is_ok_and(|info| info.model == "classic");
        Ok(match self.classic()? {
            Some(options) => collection.with_classic(options),
            None if self.embedder.is_some() && is_classic() => collection.with_model(DEFAULT_MODEL),
            None => collection,
        })
    }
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
