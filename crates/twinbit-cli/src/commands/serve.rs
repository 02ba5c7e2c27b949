use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use serde_json::json;

use crate::Failure;
use crate::args::Global;
use crate::output::{print_json, tell, warn};
use crate::serve::{Guard, Server};

const USUAL_PORT: u16 = 8642;

#[derive(clap::Args)]
#[command(after_help = "With TWINBIT_TOKEN set, every request needs that token. \
    Any --host but loopback needs one, and gets a random one if it is not set.")]
pub struct Args {
    /// The folder, indexed on first use [default: the nearest collection from here up]
    dir: Option<PathBuf>,
    /// The port; 0 takes any free one [default: 8642, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Show imported images that lie in this folder too, besides those in DIR; can be repeated
    #[arg(long, value_name = "FOLDER")]
    allow_folder: Vec<PathBuf>,
    /// The model for a new collection, or the new place of this collection's model
    #[arg(long, value_name = "NAME|FOLDER")]
    model: Option<String>,
    /// Do not look for new, changed or missing files at the start
    #[arg(long)]
    no_update: bool,
}

fn listen(host: IpAddr, port: Option<u16>) -> Result<TcpListener, Failure> {
    let address = SocketAddr::new(host, port.unwrap_or(USUAL_PORT));
    let listener = match TcpListener::bind(address) {
        Err(_) if port.is_none() => TcpListener::bind((host, 0)),
        bound => bound,
    };
    listener.map_err(|cause| Failure::Serve(format!("cannot listen on {address}: {cause}")))
}

pub fn run(args: &Args, global: &Global) -> Result<(), Failure> {
    let collection = global.collection(args.dir.as_deref(), args.model.as_deref())?;
    if args.no_update || collection.exists() {
        // A collection that cannot be opened is better reported here than on the page.
        collection.facets()?;
    }
    let canonical = |path: &PathBuf| {
        dunce::canonicalize(path)
            .map_err(|source| twinbit::Error::Io { path: path.clone(), source })
    };
    let other_folders = args.allow_folder.iter().map(canonical).collect::<Result<_, _>>()?;
    let guard = Guard::new(args.host, std::env::var_os("TWINBIT_TOKEN"))?;
    let listener = listen(args.host, args.port)?;

    let url = guard.url(listener.local_addr()?);
    if !args.host.is_loopback() {
        warn("other machines can connect, and nothing is encrypted, not even the token");
    }
    tell(format_args!("Serving {}. Press Ctrl-C to stop.", collection.root().display()));
    if global.json { print_json(json!({ "url": url })) } else { writeln!(io::stdout(), "{url}") }?;
    io::stdout().flush()?;

    let server = Server::new(collection, other_folders);
    server.start_up(!args.no_update);
    server.serve(listener, guard).map_err(|cause| Failure::Serve(format!("cannot serve: {cause}")))
}
