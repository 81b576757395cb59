//! Lets the AWS SDK send through our one HTTP client, so that TLS is set up once.

use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;

#[derive(Debug, Clone)]
pub(crate) struct Connector(pub reqwest::Client);

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        // Every DynamoDB call is a POST with its body in memory.
        let mut builder =
            self.0.post(request.uri()).body(request.body().bytes().unwrap_or_default().to_vec());
        for (name, value) in request.headers() {
            builder = builder.header(name, value);
        }
        HttpConnectorFuture::new(async move {
            let broken = |error: reqwest::Error| ConnectorError::io(error.into());
            let response = builder.send().await.map_err(broken)?;
            let status = response.status().into();
            let headers = response
                .headers()
                .clone()
                .try_into()
                .map_err(|error| ConnectorError::other(Box::new(error), None))?;
            let mut answer =
                HttpResponse::new(status, SdkBody::from(response.bytes().await.map_err(broken)?));
            *answer.headers_mut() = headers;
            Ok(answer)
        })
    }
}
