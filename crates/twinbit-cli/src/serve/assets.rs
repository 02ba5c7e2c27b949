//! The page and the API's description, which are built into the program.

use std::sync::Arc;

use axum::Router;
use axum::http::header;
use axum::routing::get;

use super::Server;

/// Each file of `page/`, at the address of its name.
macro_rules! page_files {
    ($($name:literal),* $(,)?) => {
        [$((concat!("/", $name), include_str!(concat!("../../page/", $name)))),*]
    };
}

pub fn routes() -> Router<Arc<Server>> {
    let files = page_files![
        "icon.svg",
        "scripts/api.js",
        "scripts/dom.js",
        "scripts/duplicates.js",
        "scripts/filters.js",
        "scripts/keyboard.js",
        "scripts/main.js",
        "scripts/query.js",
        "scripts/results.js",
        "scripts/search-box.js",
        "scripts/selection.js",
        "scripts/status.js",
        "scripts/teaching.js",
        "scripts/tile.js",
        "scripts/uploads.js",
        "scripts/viewer.js",
        "styles/base.css",
        "styles/header.css",
        "styles/results.css",
        "styles/teaching.css",
        "styles/viewer.css",
    ];
    let others = [
        ("/", include_str!("../../page/index.html")),
        ("/api/openapi.json", include_str!("openapi.json")),
    ];
    files.into_iter().chain(others).fold(Router::new(), |router, (address, content)| {
        let response = ([(header::CONTENT_TYPE, media_type(address))], content);
        router.route(address, get(move || async move { response }))
    })
}

fn media_type(address: &str) -> &'static str {
    match address.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("json") => "application/json",
        _ => "text/html; charset=utf-8",
    }
}
