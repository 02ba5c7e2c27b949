use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Map, Value, json};
use twinbit::eval::{Cell, Evaluation, Protocol, Results, Sweep};
use twinbit::learn::{check_report_path, save_report};

use crate::Failure;
use crate::args::Global;
use crate::learning::{SettingArgs, SourceArgs, assignment, bits};
use crate::output::{inert, note, print_json};
use crate::progress::StderrProgress;

/// A chart has an x axis and a legend.
const MAX_SWEEPS: usize = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Any of djsah, scmh, additive, cvh, cmfh, scm and classifier
    #[arg(long, value_name = "M[,M]", value_delimiter = ',', default_value = "djsah")]
    method: Vec<String>,
    /// Code lengths
    #[arg(long, value_name = "N[,N]", value_delimiter = ',', default_value = "64", value_parser = bits())]
    bits: Vec<usize>,
    /// How the rows are divided
    #[arg(long, value_enum, default_value = "held-out")]
    protocol: ProtocolName,
    /// Take mAP over the first N results [default: the whole ranking]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// The number of random queries [default: a quarter of the rows]
    #[arg(long, value_name = "N")]
    queries: Option<NonZeroUsize>,
    /// Repeat everything with this many seeds
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Try each value of a setting, or of `share` (of the training rows); give it twice for a grid
    #[arg(long, value_name = "NAME=V[,V]", value_parser = assignment)]
    sweep: Vec<(String, String)>,
    /// Also write the table and the curves as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProtocolName {
    /// Train on 40% of the rows, search 35%, and ask with 25%
    HeldOut,
    /// Search the training rows' learned codes, with the source's own queries if it has any
    Paper,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    if args.sweep.len() > MAX_SWEEPS {
        return Err(Failure::Usage(format!("at most {MAX_SWEEPS} settings can be swept at once")));
    }
    let sweep = |(name, values): &(String, String)| Sweep {
        name: name.clone(),
        values: values.split(',').map(Into::into).collect(),
    };
    let evaluation = Evaluation {
        methods: args.settings.methods(&args.method)?,
        bits: args.bits.clone(),
        protocol: match args.protocol {
            ProtocolName::HeldOut => Protocol::HeldOut,
            ProtocolName::Paper => Protocol::Paper,
        },
        top: args.top.map(Into::into),
        queries: args.queries.map(Into::into),
        runs: args.runs.into(),
        seed: args.settings.seed,
        sweeps: args.sweep.iter().map(sweep).collect(),
    };
    evaluation.check().map_err(Failure::usage)?;
    args.report.as_deref().into_iter().try_for_each(check_report_path)?;

    let progress = StderrProgress::default();
    let results = args.source.source(global, &args.settings)?.evaluate(&evaluation, &progress)?;
    results.notes.iter().for_each(note);
    if let Some(path) = &args.report {
        save_report(path, &results, &args.source.title())?;
    }
    if global.json {
        return Ok(results
            .cells
            .iter()
            .try_for_each(|cell| print_json(to_json(&results, cell)))?);
    }
    Ok(print_table(&results)?)
}

fn print_table(results: &Results) -> io::Result<()> {
    let table: Vec<Vec<String>> =
        results.table().iter().map(|row| row.iter().map(|text| inert(text)).collect()).collect();
    let width =
        |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    writeln!(io::stdout(), "{}\n", results.summary())?;
    for row in &table {
        let pad = |(column, text): (usize, &String)| match (column, width(column)) {
            (0 | 1, width) => format!("{text:width$}"),
            (_, width) => format!("{text:>width$}"),
        };
        writeln!(
            io::stdout(),
            "{}",
            row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end()
        )?;
    }
    Ok(())
}

fn to_json(results: &Results, cell: &Cell) -> Value {
    let mean = cell.mean();
    let settings: Map<_, _> =
        cell.subject.settings.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    json!({
        "method": cell.subject.method,
        "bits": cell.subject.bits,
        "from": cell.from,
        "to": cell.to,
        "protocol": results.protocol.name(),
        "scoring": cell.scoring.name(),
        "map": mean.map,
        "map_std": cell.spread(),
        "maps": cell.runs.iter().map(|run| run.map).collect::<Vec<_>>(),
        "top": results.top,
        "recall_at_1": mean.recall[0],
        "recall_at_5": mean.recall[1],
        "recall_at_10": mean.recall[2],
        "settings": settings,
        "word_overlap": cell.overlap,
        "training_seconds": cell.training_seconds,
        "encoding_seconds": cell.encoding_seconds,
    })
}
