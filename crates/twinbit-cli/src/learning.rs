//! The arguments that `train` and `eval` share.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{OsStringValueParser, TypedValueParser};
use twinbit::classic_embedder::Sampling;
use twinbit::formats::matrices::{self, MatrixRef};
use twinbit::hash::{DEFAULT_SEED, Method, Preset};
use twinbit::learn::Source;

use crate::Failure;
use crate::args::{EmbedderArgs, Global};

#[derive(clap::Args)]
pub struct SourceArgs {
    /// An indexed folder, a pairs table, or a .mat or .npz file with the usual variable names
    #[arg(conflicts_with_all = ["view", "labels"])]
    source: Option<PathBuf>,
    /// A view's rows, from .mat, .npy, .npz, CSV or Parquet; repeat it for each view
    #[arg(long, value_name = "NAME=FILE[:VAR]", value_parser = OsStringValueParser::new().try_map(named_matrix))]
    view: Vec<(String, MatrixRef)>,
    /// The labels of those rows: names, class numbers or a 0/1 matrix
    #[arg(long, value_name = "FILE[:VAR]", requires = "view")]
    labels: Option<OsString>,
    #[command(flatten)]
    embedder: EmbedderArgs,
}

fn named_matrix(argument: OsString) -> Result<(String, MatrixRef), &'static str> {
    use bstr::ByteSlice;
    let (name, file) = argument
        .as_encoded_bytes()
        .split_once_str("=")
        .filter(|(name, _)| !name.is_empty())
        .ok_or("expected NAME=FILE[:VAR]")?;
    Ok((name.to_str_lossy().into_owned(), MatrixRef::parse(&file.to_os_str_lossy())))
}

impl SourceArgs {
    pub fn source(&self, global: &Global, settings: &SettingArgs) -> Result<Source, Failure> {
        let model = self.embedder.model.as_deref();
        let is_lone_matrix = |path: &Path| {
            path.extension().is_some_and(|ending| {
                ["npy", "parquet"].iter().any(|known| ending.eq_ignore_ascii_case(known))
            })
        };
        Ok(match self.source.as_deref() {
            None if !self.view.is_empty() => Source::Matrices {
                views: self.view.clone(),
                labels: self.labels.as_deref().map(MatrixRef::parse),
            },
            Some(path) if matrices::is_matrix_archive(path) => Source::Archive(path.into()),
            Some(path) if is_lone_matrix(path) => {
                return Err(Failure::Usage(
                    "name a single matrix with --view NAME=FILE, and its labels with --labels FILE"
                        .into(),
                ));
            }
            Some(path) if !path.is_dir() => match self.embedder.classic()? {
                Some(mut options) => {
                    let is_paper = matches!(settings.preset, PresetName::Paper);
                    options.sampling = options.sampling.or(is_paper.then_some(Sampling::Keypoints));
                    Source::ClassicTable { path: path.into(), options }
                }
                None => Source::Table { path: path.into(), model: model.map(Into::into) },
            },
            folder => Source::Collection(Box::new(self.embedder.collection(global, folder)?)),
        })
    }

    /// A short name for a report's title.
    pub fn title(&self) -> String {
        let mut names = self.source.iter().chain(self.view.iter().map(|(_, matrix)| &matrix.path));
        names
            .next()
            .and_then(|path| path.file_name())
            .map_or("a collection".into(), OsStr::to_string_lossy)
            .into_owned()
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum PresetName {
    /// Chosen by validation on the training rows
    Default,
    /// As published
    Paper,
}

#[derive(clap::Args)]
pub struct SettingArgs {
    /// Where settings come from unless --set gives them
    #[arg(long, value_enum, default_value = "default")]
    preset: PresetName,
    /// A setting of the method, such as lambda1=0 or anchors=1000; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The seed for all that is left to chance
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

pub fn assignment(argument: &str) -> Result<(String, String), &'static str> {
    let (name, value) = argument.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_lowercase(), value.into()))
}

impl SettingArgs {
    /// The methods `names`, each with those of the settings that it has.
    pub fn methods(&self, names: &[String]) -> Result<Vec<Method>, Failure> {
        let preset = match self.preset {
            PresetName::Default => Preset::Default,
            PresetName::Paper => Preset::Paper,
        };
        let methods = names.iter().map(|name| Method::named(name.trim(), preset));
        let mut methods = methods.collect::<Result<Vec<_>, _>>().map_err(Failure::usage)?;
        for (name, value) in &self.set {
            let takers = Method::takers(&methods, name).map_err(Failure::usage)?;
            takers
                .into_iter()
                .try_for_each(|taker| methods[taker].set(name, value))
                .map_err(Failure::usage)?;
        }
        Ok(methods)
    }
}

/// Reads a code length.
pub fn bits() -> impl TypedValueParser<Value = usize> {
    clap::value_parser!(u16).range(1..=twinbit::index::MAX_BITS as i64).map(usize::from)
}
