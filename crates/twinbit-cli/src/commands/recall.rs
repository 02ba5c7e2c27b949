//! `info --recall`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;
use twinbit::formats::limits::MAX_TABLE_BYTES;
use twinbit::{Collection, RecallOptions};

use crate::Failure;
use crate::args::{Global, code_length};
use crate::output::{note, print_json};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
#[group(id = "recall_options")]
pub struct Args {
    /// Measure how much of the exact top ten each code length finds in this collection
    #[arg(long)]
    pub recall: bool,
    /// The lengths to measure [default: 32,64,128,256,512,768]
    #[arg(long, value_name = "N[,N]", value_delimiter = ',', value_parser = code_length(), requires = "recall")]
    bits: Vec<usize>,
    /// Measure the top N instead
    #[arg(short, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), requires = "recall")]
    k: Option<u32>,
    /// Text queries, one a line [default: the collection's texts, or else everyday phrases]
    #[arg(long, value_name = "FILE", requires = "recall")]
    queries: Option<PathBuf>,
    /// Search at most N of the images [default: 50000]
    #[arg(long, value_name = "N", requires = "recall")]
    sample: Option<usize>,
    /// The seed for the sample and the queries
    #[arg(long, value_name = "N", requires = "recall")]
    seed: Option<u64>,
}

pub fn run(collection: &Collection, args: &Args, global: &Global) -> Result<(), Failure> {
    let mut texts = Vec::new();
    if let Some(path) = &args.queries {
        let lines =
            twinbit::formats::text::read(path, MAX_TABLE_BYTES).map_err(twinbit::Error::from)?;
        texts
            .extend(lines.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from));
        if texts.is_empty() {
            return Err(Failure::usage(format!("{} holds no query", path.display())));
        }
    }
    let defaults = RecallOptions::default();
    let options = RecallOptions {
        bits: args.bits.clone(),
        k: args.k.map_or(defaults.k, |k| k as usize),
        sample: args.sample.unwrap_or(defaults.sample),
        seed: args.seed.unwrap_or(defaults.seed),
        texts,
    };
    let report = collection.recall(&options, &StderrProgress::default())?;
    report.notes.iter().for_each(note);
    if global.json {
        for row in &report.rows {
            print_json(json!({
                "bits": row.bits,
                "from": row.from.name(),
                "queries": row.queries,
                "k": options.k,
                "images": report.images,
                "shortlist": report.shortlist,
                "codes": row.codes,
                "rescored": row.rescored,
            }))?;
        }
        return Ok(());
    }
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "The share of the exact top {} that is found among {} images:\n",
        options.k, report.images
    )?;
    writeln!(out, "Queries      Bits  Bytes  Codes alone   Rescored")?;
    let mut rows = report.rows;
    rows.sort_by_key(|row| std::cmp::Reverse(row.from.number()));
    for row in rows {
        let queries = format!("{} {}s", row.queries, row.from.name());
        let (bits, bytes) = (row.bits, row.bits.div_ceil(8));
        writeln!(out, "{queries:11}{bits:6}{bytes:7}{:13.3}{:11.3}", row.codes, row.rescored)?;
    }
    Ok(writeln!(out, "\n`twinbit index DIR --bits N` chooses a length.")?)
}
