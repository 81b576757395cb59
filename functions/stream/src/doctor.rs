//! Two events a second apart, by which the doctor tells whether something on the way buffers
//! streams.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use futures_util::{StreamExt, stream};
use serde_json::json;
use sideman_web::{Incoming, Rejection};

use crate::{plain, sse};

pub(crate) async fn stream(
    State(state): State<sideman_web::State>,
    request: Request,
) -> Result<Response, Rejection> {
    if let Some(refusal) = Incoming::read(&state, request).await?.unless_signed("doctor") {
        return Ok(refusal);
    }
    let frames = stream::iter([("first", 0), ("done", 1)]).then(|(name, seconds)| async move {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        let mut out = String::new();
        plain::frame(&mut out, name, json!({}));
        Ok::<_, Infallible>(out)
    });
    Ok(sse::event_stream(Body::from_stream(frames)))
}
