use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Value, json};
use twinbit::formats::matrices::MatrixRef;
use twinbit::{Collection, ImportOptions, NO_MODEL, Report, UpdateOptions};

use crate::Failure;
use crate::args::{EmbedderArgs, Global, code_length};
use crate::output::{note, path_fields, print_json, tell, warn};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of images; an existing --store knows it already
    #[arg(required_unless_present = "store")]
    dir: Option<PathBuf>,
    /// A CSV or TSV file with image, text and label columns; paths are relative to it
    #[arg(long, value_name = "TABLE")]
    pairs: Option<PathBuf>,
    #[command(flatten)]
    embedder: EmbedderArgs,
    /// Label each image with the name of its folder
    #[arg(long, value_enum, value_name = "SOURCE")]
    labels_from: Option<LabelSource>,
    /// Leave out files and folders that match, as in .gitignore; can be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Drop a setting that the collection remembers from an earlier run
    #[arg(long, value_enum, value_name = "SETTING")]
    forget: Vec<Setting>,
    /// Remove missing files even if their drive may just be offline; with --vectors, rows that left that file
    #[arg(long)]
    prune: bool,
    /// Add an image for each row of a .npy, .npz or Parquet file, or of a clip-retrieval output folder
    #[arg(long, value_name = "FILE[:VAR]", conflicts_with_all = ["pairs", "labels_from", "exclude", "forget"])]
    vectors: Option<OsString>,
    /// Keep the codes of --vectors and not the vectors: far smaller, but hits are approximate
    #[arg(long, requires = "vectors")]
    codes_only: bool,
    /// Let rows of --vectors replace images that another file gave the same path or id
    #[arg(long, requires = "vectors")]
    replace: bool,
    /// The length of a code; `info --recall` helps to choose [default: 768]
    #[arg(long, value_name = "N", value_parser = code_length())]
    bits: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LabelSource {
    Folders,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Setting {
    Pairs,
    LabelsFrom,
    Exclude,
}

fn import(vectors: &OsStr, args: &Args, global: &Global) -> Result<Report, Failure> {
    let missing = args.dir.as_ref().filter(|dir| !dir.exists());
    missing.map(Collection::create_folder).transpose()?;
    let import = || {
        let collection = args.embedder.collection(global, args.dir.as_deref())?;
        let is_model_assumed = !collection.exists() && args.embedder.model.is_none();
        let &Args { codes_only, bits, prune, replace, .. } = args;
        let options = ImportOptions { codes_only, bits, prune, replace };
        let report =
            collection.import(&MatrixRef::parse(vectors), &options, &StderrProgress::default())?;
        if is_model_assumed {
            note(match collection.info()?.model.as_str() {
                NO_MODEL => "the default model did not make these vectors; search them with --vector FILE, or name their SigLIP model with --model".into(),
                model => format!("searches by text or image will take these vectors to be from {model}; if they are not, pass --model NAME or --model none"),
            });
        }
        Ok(report)
    };
    // This removes a folder only while it is empty.
    import().inspect_err(|_| drop(missing.map(std::fs::remove_dir)))
}

fn update(args: &Args, global: &Global) -> Result<Report, Failure> {
    let collection = args.embedder.collection(global, args.dir.as_deref())?;
    let forgets = |setting| args.forget.contains(&setting);
    let options = UpdateOptions {
        pairs: args.pairs.clone(),
        labels_from_folders: args
            .labels_from
            .map(|_| true)
            .or(forgets(Setting::LabelsFrom).then_some(false)),
        exclude: args.exclude.clone(),
        forget_pairs: forgets(Setting::Pairs),
        forget_exclude: forgets(Setting::Exclude),
        prune: args.prune,
        bits: args.bits,
    };
    Ok(collection.update(&options, &StderrProgress::default())?)
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let report = match &args.vectors {
        Some(vectors) => import(vectors, args, global)?,
        None => update(args, global)?,
    };
    if !global.json {
        list_skipped(&report, usize::MAX);
    }
    report.notes.iter().for_each(note);
    if report.texts_truncated > 0 {
        warn(format_args!(
            "texts longer than the model reads are found by their start only: {}",
            report.texts_truncated
        ));
    }
    if report.texts_unknown > 0 {
        warn(format_args!("texts with no known word match nothing: {}", report.texts_unknown));
    }
    if report.missing > 0 {
        warn(
            "missing images are hidden but kept, as their drive may be offline; --prune removes them",
        );
    }
    if global.json {
        print_json(to_json(&report))?
    } else {
        writeln!(io::stdout(), "{}", summary(&report))?
    }
    Ok(())
}

pub fn list_skipped(report: &Report, most: usize) {
    for skipped in report.skipped.iter().take(most) {
        tell(format_args!("skipped {}: {}", skipped.path.display(), skipped.reason));
    }
    if report.skipped.len() > most {
        tell(format_args!(
            "skipped {} more; `twinbit index` lists them all",
            report.skipped.len() - most
        ));
    }
}

pub fn summary(report: &Report) -> String {
    let list = |counts: &[(usize, &str)]| {
        let nonzero = counts.iter().filter(|(count, _)| *count > 0);
        nonzero.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
    };
    let images = list(&[
        (report.added, "added"),
        (report.updated, "updated"),
        (report.moved, "moved"),
        (report.removed, "removed"),
        (report.missing, "missing"),
        (report.unchanged, "unchanged"),
        (report.skipped.len(), "skipped"),
    ]);
    let images = if images.is_empty() { "none found" } else { &images };
    match list(&[(report.texts_added, "added"), (report.texts_removed, "removed")]) {
        texts if texts.is_empty() => format!("Images: {images}."),
        texts => format!("Images: {images}. Texts: {texts}."),
    }
}

fn to_json(report: &Report) -> Value {
    let skipped = report.skipped.iter().map(|skipped| {
        let mut fields = path_fields(&skipped.path);
        fields.insert("reason".into(), skipped.reason.as_str().into());
        fields
    });
    json!({
        "added": report.added,
        "updated": report.updated,
        "moved": report.moved,
        "removed": report.removed,
        "unchanged": report.unchanged,
        "missing": report.missing,
        "texts_added": report.texts_added,
        "texts_removed": report.texts_removed,
        "texts_unknown": report.texts_unknown,
        "skipped": skipped.collect::<Vec<_>>(),
    })
}
