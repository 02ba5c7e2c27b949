//! The server: a JSON API over one collection, and the page that uses it.

mod activity;
mod assets;
mod duplicates;
mod guard;
mod labels;
mod pictures;
mod problem;
mod request;
mod search;
mod status;
mod work;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use twinbit::Collection;

use self::activity::Activity;
pub use self::guard::Guard;
use self::pictures::Thumbnails;
use self::problem::Problem;
use self::work::Lane;

type Shared = State<Arc<Server>>;

pub struct Server {
    collection: Collection,
    /// Where imported images may lie, besides the collection's folder.
    other_folders: Vec<PathBuf>,
    activity: Activity,
    thumbnails: Thumbnails,
    /// Apart, so that a screen of large photos does not hold up the next search.
    queries: Lane,
    decoding: Lane,
}

impl Server {
    pub fn new(collection: Collection, other_folders: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self {
            collection,
            other_folders,
            activity: Activity::default(),
            thumbnails: Thumbnails::new(),
            queries: Lane::new(),
            decoding: Lane::new(),
        })
    }

    /// Answers requests until the process ends.
    pub fn serve(self: Arc<Self>, listener: TcpListener, guard: Guard) -> std::io::Result<()> {
        let refuse = |status, cause| move || async move { Problem::new(status, cause) };
        let router = assets::routes()
            .nest("/api", api())
            .fallback(refuse(StatusCode::NOT_FOUND, "no such address; see /api/openapi.json"))
            .method_not_allowed_fallback(refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "this address takes another method; see /api/openapi.json",
            ))
            .layer(from_fn_with_state(Arc::new(guard), guard::check))
            .with_state(self);
        listener.set_nonblocking(true)?;
        // One thread is plenty for the sockets, as all work is done on others.
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            axum::serve(listener.tap_io(|socket| drop(socket.set_nodelay(true))), router).await
        })
    }
}

fn api() -> Router<Arc<Server>> {
    Router::new()
        .route("/status", get(status::status))
        .route("/refresh", post(status::refresh))
        .route("/search", get(search::by_address).post(search::by_body))
        .route("/embed", post(search::embed))
        .route("/items", get(search::browse))
        .route("/items/{key}", get(search::item))
        .route("/items/{key}/thumbnail", get(pictures::thumbnail))
        .route("/items/{key}/picture", get(pictures::large))
        .route("/labels", post(labels::add).delete(labels::remove))
        .route("/labels.csv", get(labels::export))
        .route("/train", post(labels::train))
        .route("/duplicates", post(duplicates::find))
}
