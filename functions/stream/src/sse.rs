//! Writes a turn's events as `text/event-stream`.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use sideman_agent::{Code, Ending, Event, Refusal};
use tokio::sync::mpsc::UnboundedReceiver;

const HEARTBEAT: &str = ": keep-alive\n\n";

/// One protocol's way of writing events.
pub(crate) trait Dialect: Send + 'static {
    fn write(&mut self, event: Event, out: &mut String);
}

/// The body never fails, since an error would reach the client as stray bytes, and always ends
/// with the dialect's last event.
pub(crate) fn respond(
    events: UnboundedReceiver<Event>,
    dialect: impl Dialect,
    heartbeat: Duration,
) -> Response {
    let frames = stream::unfold(Some((events, dialect)), move |state| async move {
        let (mut events, mut dialect) = state?;
        let mut out = String::new();
        while out.is_empty() {
            let Ok(first) = tokio::time::timeout(heartbeat, events.recv()).await else {
                out.push_str(HEARTBEAT);
                break;
            };
            let first = first.unwrap_or_else(|| {
                Event::Ended(Ending::Failed(
                    Code::Internal.because("The turn ended without a word."),
                ))
            });
            // Whatever else is ready goes into the same write.
            for event in std::iter::once(first).chain(std::iter::from_fn(|| events.try_recv().ok()))
            {
                let is_last = matches!(event, Event::Ended(_));
                dialect.write(event, &mut out);
                if is_last {
                    return Some((Ok::<_, Infallible>(out), None));
                }
            }
        }
        Some((Ok(out), Some((events, dialect))))
    });
    event_stream(Body::from_stream(frames))
}

pub(crate) fn refuse(refusal: Refusal, mut dialect: impl Dialect) -> Response {
    let mut out = String::new();
    dialect.write(Event::Ended(Ending::Failed(refusal.clone())), &mut out);
    sideman_web::with_refusal(event_stream(out.into()), &refusal)
}

pub(crate) fn event_stream(body: Body) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-cache, no-store, no-transform"),
        // nginx buffers a proxied response unless it is told not to.
        (header::HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, body).into_response()
}
