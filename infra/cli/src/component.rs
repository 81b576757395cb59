//! The component's files, which S3 serves in a deployment.

use std::borrow::Cow;
use std::path::PathBuf;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/component.rs"));

pub(crate) fn routes(folder: Option<PathBuf>) -> Router {
    Router::new().route(
        "/cfg/mcp/static/{name}",
        get(async move |Path(name): Path<String>| file(folder.as_deref(), &name)),
    )
}

fn file(folder: Option<&std::path::Path>, name: &str) -> Response {
    let content = match folder {
        Some(_) if name.contains(['/', '\\']) => None,
        Some(folder) => std::fs::read(folder.join(name)).ok().map(Cow::Owned),
        None => FILES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, content)| Cow::Borrowed(*content)),
    };
    let Some(content) = content else { return StatusCode::NOT_FOUND.into_response() };
    let headers = [
        (
            header::CONTENT_TYPE,
            if name.ends_with(".css") {
                "text/css; charset=utf-8"
            } else {
                "text/javascript; charset=utf-8"
            },
        ),
        // Every other file has its content's hash in its name.
        (
            header::CACHE_CONTROL,
            if name == "loader.js" { "no-cache" } else { "public, max-age=31536000, immutable" },
        ),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    (headers, content).into_response()
}
