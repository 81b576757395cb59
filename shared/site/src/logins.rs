//! From credentials to an [`Access`], reusing grants and the manifest where that is safe.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use sideman_host::{Settings, SetupError};

use crate::companion::not_the_companion;
use crate::keys::sha256_hex;
use crate::{Access, Companion, Credentials, Manifest, SiteError};

const KEPT_GRANTS: usize = 64;
/// In a rolling deployment, old and new workers answer in turn.
const MANIFEST_ATTEMPTS: usize = 3;
const KEPT_MANIFESTS: usize = 2;

pub struct Site {
    companion: Companion,
    manifests: tokio::sync::Mutex<Vec<(String, Arc<Manifest>)>>,
    grants: Mutex<HashMap<String, Arc<Access>>>,
}

impl Site {
    pub fn new(settings: &Settings, http: reqwest::Client) -> Result<Self, SetupError> {
        Ok(Self {
            companion: Companion::new(settings, http)?,
            manifests: Default::default(),
            grants: Default::default(),
        })
    }

    pub fn companion(&self) -> &Companion {
        &self.companion
    }

    pub async fn log_in(&self, credentials: &Credentials) -> Result<Arc<Access>, SiteError> {
        let fingerprint = fingerprint(credentials);
        if let Some(access) =
            self.kept_grants().get(&fingerprint).filter(|access| is_current(access.grant.expires))
        {
            return Ok(access.clone());
        }
        let (sealed, ()) =
            tokio::join!(self.companion.grant(credentials), self.prefetch_manifest(credentials));
        let sealed = sealed?;
        let grant = self.companion.keys().open(&sealed)?;
        if !is_current(grant.expires) {
            return Err(SiteError::Unauthorized("The grant has expired.".into()));
        }
        let access =
            Arc::new(Access { manifest: self.manifest(&grant.manifest).await?, grant, sealed });
        let mut kept = self.kept_grants();
        kept.retain(|_, access| is_current(access.grant.expires));
        if kept.len() < KEPT_GRANTS {
            kept.insert(fingerprint, access.clone());
        }
        Ok(access)
    }

    /// The manifest with this hash. A grant from another site names one that this site never
    /// serves.
    pub async fn manifest(&self, hash: &str) -> Result<Arc<Manifest>, SiteError> {
        let mut kept = self.manifests.lock().await;
        for attempt in 0..=MANIFEST_ATTEMPTS {
            if let Some((_, manifest)) = kept.iter().find(|(name, _)| name == hash) {
                return Ok(manifest.clone());
            }
            if attempt < MANIFEST_ATTEMPTS {
                self.fetch_manifest(&mut kept).await?;
            }
        }
        Err(SiteError::Unauthorized(
            "The grant is for another site than the one at SIDEMAN_SITE_URL, or for another \
             version of it."
                .into(),
        ))
    }

    /// Asks the site afresh whether it serves the manifest with this hash.
    pub async fn confirm_manifest(&self, hash: &str) -> Result<(), SiteError> {
        let bytes = self.companion.manifest().await?;
        parse_manifest(&bytes)?;
        if sha256_hex(&bytes) == hash {
            return Ok(());
        }
        Err(SiteError::Unavailable(format!(
            "{} is another site than this one, or runs other code or settings.",
            self.companion.url()
        )))
    }

    /// On a cold start, fetches the manifest while Django makes the grant.
    async fn prefetch_manifest(&self, credentials: &Credentials) {
        if !matches!(credentials, Credentials::Grant(_))
            && let Ok(mut kept) = self.manifests.try_lock()
            && kept.is_empty()
        {
            // A failure shows when the manifest is really needed.
            let _ = self.fetch_manifest(&mut kept).await;
        }
    }

    async fn fetch_manifest(
        &self,
        kept: &mut Vec<(String, Arc<Manifest>)>,
    ) -> Result<(), SiteError> {
        let bytes = self.companion.manifest().await?;
        let hash = sha256_hex(&bytes);
        if kept.iter().all(|(name, _)| *name != hash) {
            kept.insert(0, (hash, Arc::new(parse_manifest(&bytes)?)));
            kept.truncate(KEPT_MANIFESTS);
        }
        Ok(())
    }

    fn kept_grants(&self) -> std::sync::MutexGuard<'_, HashMap<String, Arc<Access>>> {
        self.grants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parse_manifest(bytes: &[u8]) -> Result<Manifest, SiteError> {
    let unreadable = |why: String| {
        SiteError::Unavailable(format!(
            "The site's manifest cannot be read ({why}). Use the same version of django-sideman \
             and the functions."
        ))
    };
    match serde_json::from_slice::<Manifest>(bytes) {
        Ok(manifest) if manifest.format == 1 => Ok(manifest),
        Ok(manifest) => Err(unreadable(format!("format {}", manifest.format))),
        Err(error) if error.is_data() => Err(unreadable(error.to_string())),
        Err(_) => Err(not_the_companion("a page, perhaps a login page,")),
    }
}

fn is_current(expires: i64) -> bool {
    chrono::Utc::now().timestamp() < expires
}

/// Equal only for exactly the same credentials.
fn fingerprint(credentials: &Credentials) -> String {
    sha256_hex(&match credentials {
        Credentials::Grant(sealed) => format!("grant\n{sealed}").into_bytes(),
        Credentials::AccessKey(key) => format!("key\n{key}").into_bytes(),
        Credentials::Session { headers, safe } => {
            let mut bytes = format!("session\n{safe}").into_bytes();
            for (name, value) in headers {
                bytes.extend([b"\n", name.as_str().as_bytes(), b":", value.as_bytes()].concat());
            }
            bytes
        }
    })
}
