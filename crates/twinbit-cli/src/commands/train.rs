use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Map, Value, json};
use twinbit::learn::{ModelOutput, Source, Trained, Trainer, load_model};

use crate::Failure;
use crate::args::Global;
use crate::learning::{SettingArgs, SourceArgs, bits};
use crate::output::{inert, note, print_json};
use crate::progress::StderrProgress;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// djsah, scmh, additive, cvh, cmfh, scm or classifier
    #[arg(long, value_name = "M", default_value = "djsah")]
    method: String,
    /// The length of a code [default: 64; 768 for additive]
    #[arg(long, value_name = "N", value_parser = bits())]
    bits: Option<usize>,
    /// The name of the collection's new code set [default: the method's]
    #[arg(long, conflicts_with = "output")]
    name: Option<String>,
    /// Save the model to this file instead
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Add the source's rows to what this djsah model has learned
    #[arg(long, value_name = "MODEL", requires = "output", conflicts_with_all = ["bits", "preset", "set", "seed"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let method = args.settings.methods(std::slice::from_ref(&args.method))?.remove(0);
    let trainer = Trainer {
        bits: args.bits.unwrap_or(method.default_bits()),
        method,
        seed: args.settings.seed,
    };
    let (progress, start) = (StderrProgress::default(), Instant::now());
    let (trained, place) = match (args.source.source(global, &args.settings)?, &args.output) {
        (source, Some(path)) => {
            let output = ModelOutput::new(path)?;
            let earlier = args.from.as_deref().map(load_model).transpose()?;
            let data = source.dataset(&progress)?;
            let trained = match earlier {
                Some(earlier) => Trained::continued(earlier, &data, &progress)?,
                None => trainer.fit(&data, &progress)?,
            };
            output.save(&*trained.fit.model, &trained.views)?;
            (trained, ("model", path.to_string_lossy()))
        }
        (Source::Collection(collection), None) => {
            let name = args.name.as_deref().unwrap_or(trainer.method.name());
            (collection.train(name, &trainer, &progress)?, ("name", name.into()))
        }
        (_, None) => {
            return Err(Failure::Usage(
                "only a collection keeps its models; name a file with -o MODEL".into(),
            ));
        }
    };
    let seconds = start.elapsed().as_secs_f64();
    trained.notes.iter().for_each(note);
    if global.json {
        return Ok(print_json(to_json(&trained, (place.0, &place.1), seconds))?);
    }

    let (model, mut out) = (&trained.fit.model, io::stdout());
    writeln!(
        out,
        "Trained {} bits of {} on {} rows in {seconds:.1} s.",
        model.bits(),
        model.method(),
        trained.rows
    )?;
    let settings: Vec<_> =
        trained.fit.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
    if !settings.is_empty() {
        writeln!(out, "Settings: {}", settings.join(" "))?;
    }
    for gain in &trained.gains {
        writeln!(
            out,
            "Held-out mAP, {}→{}: {:.3} before, {:.3} after",
            gain.from, gain.to, gain.before, gain.after
        )?;
    }
    let next = if args.output.is_some() { "Saved to" } else { "Search with --using" };
    Ok(writeln!(out, "{next} {}", inert(&place.1))?)
}

fn to_json(trained: &Trained, (key, place): (&str, &str), seconds: f64) -> Value {
    let settings: Map<_, _> =
        trained.fit.settings.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let gains = trained.gains.iter().map(|gain| json!({"from": gain.from, "to": gain.to, "before": gain.before, "after": gain.after}));
    json!({
        "method": trained.fit.model.method(),
        "bits": trained.fit.model.bits(),
        key: place,
        "views": trained.views,
        "rows": trained.rows,
        "seconds": seconds,
        "settings": settings,
        "objective": trained.fit.objective,
        "held_out_map": gains.collect::<Vec<_>>(),
    })
}
