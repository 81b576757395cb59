//! CORS for the site's origin. The origins come from settings that can change while running, and
//! API Gateway takes each header only once, which rules out tower-http's layer.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const ALLOWED_HEADERS: &str =
    "content-type, accept, x-csrftoken, x-mcp-access-key, authorization, mcp-protocol-version";

pub(crate) async fn cors(
    State(state): State<crate::State>,
    request: Request,
    next: Next,
) -> Response {
    let mut allowed = request.headers().get(header::ORIGIN).cloned();
    if let Some(origin) = &allowed
        && !state.app().await.is_ok_and(|app| app.allows_origin(origin))
    {
        allowed = None;
    }
    let is_preflight = request.method() == Method::OPTIONS;
    let mut response =
        if is_preflight { StatusCode::NO_CONTENT.into_response() } else { next.run(request).await };
    let headers = response.headers_mut();
    let mut set = |name, value| headers.insert(name, HeaderValue::from_static(value));
    set(header::VARY, "origin");
    set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    if let Some(origin) = allowed {
        set(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, "true");
        set(header::ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after, content-disposition");
        if is_preflight {
            set(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST");
            set(header::ACCESS_CONTROL_ALLOW_HEADERS, ALLOWED_HEADERS);
            set(header::ACCESS_CONTROL_MAX_AGE, "7200");
        }
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
    response
}
