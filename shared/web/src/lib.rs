//! What the two functions share: set-up, logins, refusals, CORS, logs, and running under Lambda.

mod cors;
mod lambda;
mod logging;
pub mod paths;
mod question;
mod request;
mod response;
#[cfg(unix)]
mod runtime_socket;
mod state;

pub use lambda::{run_buffered, run_streaming};
pub use logging::start_logging;
pub use question::Question;
pub use request::{Incoming, Invocation, Logins};
pub use response::{Rejection, json_response, with_refusal};
pub use state::{App, State};

/// Adds what every route needs: CORS, a request id in the logs, and a JSON answer for a wrong path.
pub fn finish(router: axum::Router<State>, state: State) -> axum::Router {
    router
        .fallback(async || {
            Rejection(
                sideman_agent::Code::NotFound
                    .because("There is no such route. Each ends with a slash."),
            )
        })
        .method_not_allowed_fallback(async || {
            json_response(
                axum::http::StatusCode::METHOD_NOT_ALLOWED,
                &serde_json::json!({"error": "This route takes POST."}),
            )
        })
        .layer(axum::middleware::from_fn_with_state(state.clone(), cors::cors))
        .layer(axum::middleware::from_fn(logging::in_request_span))
        .with_state(state)
}
