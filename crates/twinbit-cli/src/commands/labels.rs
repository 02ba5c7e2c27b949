use std::path::PathBuf;

use crate::Failure;
use crate::args::Global;
use crate::output::{inert, path_fields, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// The folder [default: the nearest collection from here up]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let mut labels = global.collection(args.dir.as_deref(), None)?.entered_labels()?;
    if global.json {
        for entered in labels {
            let mut fields = path_fields(&entered.path);
            fields.insert("label".into(), entered.label.into());
            fields.insert("missing".into(), entered.missing.into());
            print_json(fields)?;
        }
        return Ok(());
    }
    let out = std::io::stdout().lock();
    if std::io::IsTerminal::is_terminal(&out) {
        for entered in &mut labels {
            entered.path = inert(&entered.path.to_string_lossy()).into();
        }
    }
    Ok(twinbit::write_label_table(&labels, out)?)
}
