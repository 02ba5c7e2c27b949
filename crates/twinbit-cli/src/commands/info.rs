use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::DecimalBytes;
use serde_json::{Map, Value, json};
use twinbit::Info;
use twinbit::index::Kernel;

use crate::Failure;
use crate::args::Global;
use crate::output::{inert, print_json};

const LABELS_SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// The folder [default: the nearest collection from here up]
    dir: Option<PathBuf>,
    #[command(flatten)]
    recall: super::recall::Args,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let collection = global.collection(args.dir.as_deref(), None)?;
    if args.recall.recall {
        return super::recall::run(&collection, &args.recall, global);
    }
    let info = collection.info()?;
    if global.json {
        return Ok(print_json(to_json(&info))?);
    }
    for (name, value) in lines(&info).into_iter().filter(|(_, value)| !value.is_empty()) {
        writeln!(io::stdout(), "{name:9}{}", inert(&value))?;
    }
    Ok(())
}

fn lines(info: &Info) -> Vec<(&str, String)> {
    let if_any = |count: u64, what: &str| {
        if count > 0 { format!(", {count} {what}") } else { String::new() }
    };
    let size = |bytes: u64| match bytes.checked_div(info.images + info.texts) {
        Some(each) => format!("{}, {each} bytes an item", DecimalBytes(bytes)),
        None => DecimalBytes(bytes).to_string(),
    };
    let labels =
        info.labels.iter().take(LABELS_SHOWN).map(|(label, images)| format!("{label} ({images})"));
    let more_labels = if_any(info.labels.len().saturating_sub(LABELS_SHOWN) as u64, "more");
    let dimensions = if_any(info.dimensions.unwrap_or(0) as u64, "dimensions");
    let mut lines = vec![
        ("Folder", info.root.display().to_string()),
        ("Store", format!("{} (format {})", info.store.display(), info.format)),
        ("Model", format!("{}{dimensions}", info.model)),
        ("Table", info.pairs.iter().map(|table| table.display().to_string()).collect()),
        ("Exclude", info.exclude.join("  ")),
        (
            "Images",
            format!(
                "{}{}{}{}",
                info.images,
                if_any(
                    info.imported,
                    if info.codes_only { "imported, as codes only" } else { "imported" }
                ),
                if_any(info.missing, "missing"),
                if_any(info.skipped, "skipped")
            ),
        ),
        ("Texts", format!("{}{}", info.texts, if_any(info.links, "links to images"))),
        ("Labels", labels.collect::<Vec<_>>().join(", ") + &more_labels),
    ];
    for set in &info.code_sets {
        lines.push((
            "Codes",
            format!("{}: {}, {} bits; {}", set.name, set.method, set.bits, size(set.bytes)),
        ));
    }
    if info.code_sets.is_empty() {
        lines.push(("Codes", "none: so few items are searched by their vectors alone".into()));
    }
    lines.extend([("On disk", size(info.disk_bytes)), ("Scan", Kernel::best().name().into())]);
    lines
}

fn to_json(info: &Info) -> Value {
    let labels: Map<_, _> =
        info.labels.iter().map(|(label, images)| (label.clone(), json!(images))).collect();
    let sets = info.code_sets.iter().map(
        |set| json!({"name": set.name, "method": set.method, "bits": set.bits, "bytes": set.bytes}),
    );
    json!({
        "folder": info.root.to_string_lossy(),
        "store": info.store.to_string_lossy(),
        "format": info.format,
        "model": info.model,
        "dimensions": info.dimensions,
        "pairs": info.pairs.as_ref().map(|table| table.to_string_lossy()),
        "labels_from_folders": info.labels_from_folders,
        "exclude": info.exclude,
        "images": info.images,
        "imported": info.imported,
        "codes_only": info.codes_only,
        "texts": info.texts,
        "links": info.links,
        "missing": info.missing,
        "skipped": info.skipped,
        "labels": labels,
        "code_sets": sets.collect::<Vec<_>>(),
        "disk_bytes": info.disk_bytes,
        "scan": Kernel::best().name(),
    })
}
