//! Thumbnails and large views. Each is drawn anew as a JPEG, so no file's bytes are ever sent.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use image::codecs::jpeg::JpegEncoder;
use lru::LruCache;

use super::request::Key;
use super::{Problem, Server, Shared};

const THUMBNAIL_SIDE: u32 = 400;
const LARGE_SIDE: u32 = 2048;
const QUALITY: u8 = 85;
/// About 60 MB. They stay in memory, so that a removed photo leaves no trace on disk.
const CACHED: NonZeroUsize = NonZeroUsize::new(2048).unwrap();

pub struct Thumbnails(Mutex<LruCache<u64, Bytes>>);

impl Thumbnails {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(CACHED)))
    }

    fn cache(&self) -> MutexGuard<'_, LruCache<u64, Bytes>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn draw(server: &Arc<Server>, key: u64, side: u32) -> Result<Bytes, Problem> {
    let draw = move |server: &Server| {
        let image = server.collection.preview(key, side, &server.other_folders)?;
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, QUALITY);
        encoder.encode_image(&image).map_err(Problem::internal)?;
        Ok(jpeg.into_boxed_slice().into())
    };
    server.decoding.run(server, draw).await
}

/// Another collection may be served at this address tomorrow, so the browser may keep a picture
/// only if the address has a query that tells them apart.
fn respond(jpeg: Bytes, uri: &Uri) -> Response {
    let keep = if uri.query().is_some() { "private, max-age=3600" } else { "no-store" };
    ([(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, keep)], jpeg).into_response()
}

pub async fn thumbnail(
    State(server): Shared,
    Key(key): Key,
    uri: Uri,
) -> Result<Response, Problem> {
    let cached = server.thumbnails.cache().get(&key).cloned();
    let jpeg = match cached {
        // Its image may have left the collection since.
        Some(jpeg) => {
            server.queries.run(&server, move |server| Ok(server.collection.item(key)?)).await?;
            jpeg
        }
        None => {
            let jpeg = draw(&server, key, THUMBNAIL_SIDE).await?;
            server.thumbnails.cache().put(key, jpeg.clone());
            jpeg
        }
    };
    Ok(respond(jpeg, &uri))
}

pub async fn large(State(server): Shared, Key(key): Key, uri: Uri) -> Result<Response, Problem> {
    Ok(respond(draw(&server, key, LARGE_SIDE).await?, &uri))
}
