#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_http::Error> {
    sideman_sync::run(sideman_tools::Registry::default()).await
}
