use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use rayon::prelude::*;
use twinbit::formats::matrices::{MatrixRef, VectorFiles};
use twinbit::{Collection, Filter, Hit, Item, Period, Query, SearchOptions, Term, View};

use super::index::{list_skipped, summary};
use crate::Failure;
use crate::args::Global;
use crate::output::{inert, inert_bytes, print_json, tell, warn};
use crate::progress::StderrProgress;
use crate::searching::{Exact, Find, hit_fields};
use crate::thumbnails::Thumbnails;

/// A search is not the place for a long list of skipped files.
const SKIPPED_SHOWN: usize = 5;
/// Thumbnails are decoded this many at a time.
const THUMBNAIL_BATCH: usize = 16;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("query").required(true))]
pub struct Args {
    /// What to look for, in your own words
    #[arg(group = "query")]
    text: Vec<String>,
    /// Search by this image instead
    #[arg(long, value_name = "FILE", group = "query")]
    image: Option<PathBuf>,
    /// Search by the vector in this .npy, .npz, Parquet or CSV file instead
    #[arg(long, value_name = "FILE[:VAR]", group = "query")]
    vector: Option<OsString>,
    /// Which row of --vector, counted from 0, if it has several
    #[arg(long, value_name = "N", requires = "vector", conflicts_with_all = ["text", "image"])]
    row: Option<usize>,
    /// What --vector stands for; it matters to trained sets and the classic embedder [default: image]
    #[arg(long, value_enum, value_name = "KIND", requires = "vector", conflicts_with_all = ["text", "image"])]
    vector_of: Option<Find>,
    /// Also like this text; can be repeated
    #[arg(long, value_name = "TEXT")]
    plus: Vec<String>,
    /// But unlike this text; can be repeated
    #[arg(long, value_name = "TEXT")]
    minus: Vec<String>,
    /// Also like this image; can be repeated
    #[arg(long, value_name = "FILE")]
    plus_image: Vec<PathBuf>,
    /// But unlike this image; can be repeated
    #[arg(long, value_name = "FILE")]
    minus_image: Vec<PathBuf>,
    /// The folder to search, indexed on first use [default: the nearest collection from here up]
    #[arg(long = "in", value_name = "DIR")]
    dir: Option<PathBuf>,
    /// What kind of item to find
    #[arg(long, value_enum, default_value = "images")]
    find: Find,
    /// The number of hits
    #[arg(short, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    k: u64,
    /// Search with a code set that `train` made
    #[arg(long, value_name = "NAME")]
    using: Option<String>,
    /// Only items with this label; repeat it to allow several
    #[arg(long, value_name = "L")]
    label: Vec<String>,
    /// Only images in this subfolder, or their texts
    #[arg(long, value_name = "PATH")]
    under: Option<PathBuf>,
    /// Only photos taken in or after this year, month or day, such as 2019-07
    #[arg(long, value_name = "DATE")]
    since: Option<Period>,
    /// Only photos taken in or before this year, month or day
    #[arg(long, value_name = "DATE")]
    until: Option<Period>,
    /// What to do with items whose path or caption holds every word of TEXT
    #[arg(long, value_enum, value_name = "WHERE", default_value = "off")]
    exact: Exact,
    /// Drop the hits below the relevance cut-off, which otherwise only marks them
    #[arg(long)]
    relevant_only: bool,
    /// Leave matching files and folders out of the hits; can be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The model for a new collection, or the new place of this collection's model
    #[arg(long, value_name = "NAME|FOLDER")]
    model: Option<String>,
    /// Do not look for new, changed or missing files first
    #[arg(long)]
    no_update: bool,
    /// Show no pictures in the terminal
    #[arg(long)]
    no_pictures: bool,
    /// End each hit with a zero byte and escape nothing, for `xargs -0`
    #[arg(long, conflicts_with = "json")]
    print0: bool,
}

fn read_vector(file: &OsStr, row: Option<usize>) -> Result<Vec<f32>, Failure> {
    let files = VectorFiles::open(&MatrixRef::parse(file)).map_err(twinbit::Error::from)?;
    let row = row.or((files.count() == 1).then_some(0));
    let vector = row.map_or(Ok(None), |row| files.vector(row)).map_err(twinbit::Error::from)?;
    vector.ok_or_else(|| {
        let last = files.count() - 1;
        Failure::usage(format!(
            "{} has the rows 0 to {last}; choose one with --row N",
            file.display()
        ))
    })
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let text = args.text.join(" ");
    let vector = args.vector.as_deref().map(|file| read_vector(file, args.row)).transpose()?;
    let query = match (&vector, &args.image) {
        (Some(vector), _) => Query::Vector(args.vector_of.map_or(View::Image, View::from), vector),
        (None, Some(image)) => Query::Image(image),
        (None, None) => Query::Text(&text),
    };
    let texts = |texts| <[String]>::iter(texts).map(|text| Query::Text(text));
    let images = |paths| <[PathBuf]>::iter(paths).map(|path| Query::Image(path));
    let added = [query].into_iter().chain(texts(&args.plus)).chain(images(&args.plus_image));
    let subtracted = texts(&args.minus).chain(images(&args.minus_image));
    let terms: Vec<_> = added.map(Term::plus).chain(subtracted.map(Term::minus)).collect();
    let query = Query::Sum(&terms);
    query.check()?;
    // A subfolder of a collection is searched within it, so that nothing is embedded twice.
    let dir = args.dir.as_deref();
    let enclosing = dir.filter(|_| global.store.is_none()).map(Collection::enclosing);
    let enclosing = enclosing.transpose()?.flatten();
    let collection = global
        .collection(enclosing.as_ref().map(Collection::root).or(dir), args.model.as_deref())?;
    let subfolder = enclosing.and(dir).and_then(|dir| dunce::canonicalize(dir).ok());
    let root = subfolder.as_deref().unwrap_or(collection.root());
    let progress = StderrProgress::default();
    if !args.no_update {
        refresh(&collection, &progress)?;
    }

    let here = dunce::canonicalize(".").unwrap_or_default();
    // A subfolder is named from here if it is here, and otherwise from the collection's folder.
    let under = args.under.as_ref().map(|under| {
        let is_inside = dunce::canonicalize(under).is_ok_and(|path| path.starts_with(root));
        let is_elsewhere = !here.starts_with(root) && root.join(under).exists();
        if is_inside && !is_elsewhere { here.join(under) } else { under.clone() }
    });
    let under = match &subfolder {
        Some(subfolder) => Some(subfolder.join(under.unwrap_or_default())),
        None => under,
    };
    let options = SearchOptions {
        find: args.find.into(),
        k: args.k.try_into().unwrap_or(usize::MAX),
        using: args.using.clone(),
        filter: Filter {
            labels: args.label.clone(),
            under,
            exclude: args.exclude.clone(),
            since: args.since.map(|period| period.first),
            until: args.until.map(|period| period.last),
        },
        exact: args.exact.into(),
        relevant_only: args.relevant_only,
        offset: 0,
    };
    let mut found = collection.search(query, &options, &progress)?;
    for hit in found.hits.iter_mut().filter(|_| subfolder.is_some()) {
        if let Item::Image(path) = &mut hit.item {
            *path = pathdiff::diff_paths(collection.root().join(&path), root).unwrap_or_default();
        }
    }
    found.warnings.iter().for_each(warn);
    match found.hits.first() {
        None if args.relevant_only => tell("Nothing matches."),
        None => tell("No hits: the collection holds nothing that this search may return."),
        Some(best) if best.relevant == Some(false) && !global.json => {
            tell("Nothing matches well; these are the nearest.")
        }
        Some(_) => {}
    }

    let has_imports = found.hits.iter().any(|hit| hit.imported);
    let folder = match &args.dir {
        Some(dir) => dir.clone(),
        None if here.starts_with(root) => PathBuf::new(),
        None => root.to_owned(),
    };
    let locate = |path: &Path| match folder.as_os_str().is_empty() {
        true => pathdiff::diff_paths(root.join(path), &here).unwrap_or_default(),
        false => folder.join(path),
    };
    // An imported item need not be a file, and then its name is no path.
    let locate = |path: &Path| match has_imports && !root.join(path).exists() {
        true => path.to_owned(),
        false => locate(path),
    };
    // A name that starts with a dash would be an option to the next command.
    let locate = |path: &Path| match locate(path) {
        path if path.as_os_str().as_encoded_bytes().starts_with(b"-") => Path::new(".").join(path),
        path => path,
    };
    if global.json {
        (1..).zip(&found.hits).try_for_each(|(rank, hit)| print_json(hit_fields(rank, hit)))?;
    } else if io::stdout().is_terminal() && !args.print0 {
        let thumbnails = Thumbnails::if_supported().filter(|_| !args.no_pictures);
        print_for_reading(&found.hits, locate, thumbnails)?;
    } else {
        print_for_piping(&found.hits, locate, args.print0)?;
    }
    Ok(())
}

/// An existing collection can still answer when it cannot be updated.
pub fn refresh(collection: &Collection, progress: &StderrProgress) -> twinbit::Result<()> {
    match collection.refresh(progress) {
        Ok(None) => {}
        Ok(Some(report)) => {
            list_skipped(&report, SKIPPED_SHOWN);
            tell(summary(&report));
        }
        Err(error @ (twinbit::Error::OtherModel { .. } | twinbit::Error::Embed(_))) => {
            return Err(error);
        }
        Err(error) if collection.exists() => {
            warn(format_args!("searching without the latest changes: {error}"))
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn print_for_piping(
    hits: &[Hit],
    locate: impl Fn(&Path) -> PathBuf,
    print0: bool,
) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for hit in hits {
        let bytes = match &hit.item {
            Item::Image(path) => locate(path).into_os_string().into_encoded_bytes(),
            Item::Text(text) => text.clone().into_bytes(),
        };
        let (bytes, end) = if print0 { (bytes, b"\0") } else { (inert_bytes(&bytes), b"\n") };
        out.write_all(&bytes)?;
        out.write_all(end)?;
    }
    out.flush()
}

fn print_for_reading(
    hits: &[Hit],
    locate: impl Fn(&Path) -> PathBuf + Sync,
    thumbnails: Option<Thumbnails>,
) -> io::Result<()> {
    let mut was_relevant = false;
    for hits in hits.chunks(THUMBNAIL_BATCH) {
        let load = |hit: &Hit| match (&hit.item, &thumbnails) {
            (Item::Image(path), Some(_)) => Thumbnails::load(&locate(path)),
            _ => None,
        };
        for (hit, picture) in hits.iter().zip(hits.par_iter().map(load).collect::<Vec<_>>()) {
            let name = match &hit.item {
                Item::Image(path) => locate(path).to_string_lossy().into_owned(),
                Item::Text(text) => text.clone(),
            };
            if was_relevant && hit.relevant == Some(false) {
                writeln!(io::stdout(), "------  probably not relevant from here on")?;
            }
            was_relevant = hit.relevant == Some(true);
            writeln!(io::stdout(), "{:6.3}  {}", hit.score, inert(&name))?;
            if let Some((thumbnails, picture)) = thumbnails.as_ref().zip(picture) {
                thumbnails.show(&picture);
            }
        }
    }
    Ok(())
}
