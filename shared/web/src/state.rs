//! What a process sets up once, and again when its stored secret changes.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sideman_agent::Agent;
use sideman_host::{Settings, SetupError, http_client, with_stored_secrets};
use sideman_tools::Registry;

const RETRY_SECRET_AFTER: Duration = Duration::from_secs(10);

pub struct App {
    pub agent: Arc<Agent>,
    pub body_bytes: usize,
    pub heartbeat: Duration,
    pub sync_time: Duration,
    pub export_rows: u64,
    origins: Vec<String>,
    settings: Settings,
}

impl App {
    pub fn allows_origin(&self, origin: &axum::http::HeaderValue) -> bool {
        self.origins.iter().any(|known| known == origin)
    }
}

/// Cheap to clone.
#[derive(Clone)]
pub struct State(Arc<Shared>);

struct Shared {
    base: Settings,
    registry: Registry,
    /// The app, and when to read the secret again. A wall clock, since Lambda freezes the other.
    current: tokio::sync::Mutex<Option<(Arc<App>, SystemTime)>>,
}

impl State {
    pub fn new(base: Settings, registry: Registry) -> Self {
        Self(Arc::new(Shared { base, registry, current: Default::default() }))
    }

    pub async fn app(&self) -> Result<Arc<App>, SetupError> {
        let mut current = self.0.current.lock().await;
        let known = match current.clone() {
            Some((app, until))
                if self.0.base.get("SIDEMAN_SECRET_ID").is_none() || SystemTime::now() < until =>
            {
                return Ok(app);
            }
            stale => stale.map(|(app, _)| app),
        };
        let (app, life) = match (self.load(known.as_ref()).await, known) {
            (Ok(app), _) => (app, self.0.base.seconds("SIDEMAN_SECRET_REFRESH_SECONDS", 300.0)?),
            (Err(error), known) => {
                tracing::error!(%error, "the settings cannot be loaded");
                (known.ok_or(error)?, RETRY_SECRET_AFTER)
            }
        };
        *current = Some((app.clone(), SystemTime::now() + life));
        Ok(app)
    }

    async fn load(&self, known: Option<&Arc<App>>) -> Result<Arc<App>, SetupError> {
        let Shared { base, registry, .. } = &*self.0;
        let mut http = http_client(base)?;
        let settings = with_stored_secrets(base, &http).await?;
        if let Some(unchanged) = known.filter(|app| app.settings == settings) {
            return Ok(unchanged.clone());
        }
        if settings.get("SIDEMAN_CA_FILE") != base.get("SIDEMAN_CA_FILE") {
            http = http_client(&settings)?;
        }
        let agent = Arc::new(Agent::new(&settings, http, registry.clone())?);
        let extra_origins = settings
            .list("SIDEMAN_ALLOWED_ORIGINS")
            .unwrap_or_default()
            .into_iter()
            .map(|origin| origin.trim_end_matches('/').to_lowercase());
        Ok(Arc::new(App {
            body_bytes: settings.number("SIDEMAN_BODY_BYTES", 1 << 20)?,
            heartbeat: settings.seconds("SIDEMAN_HEARTBEAT_SECONDS", 10.0)?,
            sync_time: settings.seconds("SIDEMAN_SYNC_SECONDS", 27.0)?,
            export_rows: settings.number("SIDEMAN_EXPORT_ROWS", 100_000)?,
            origins: extra_origins.chain(agent.site.companion().origins()).collect(),
            agent,
            settings,
        }))
    }
}
