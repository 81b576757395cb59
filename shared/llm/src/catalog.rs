//! From a name such as `openai/gpt-4o-mini` to a provider, an address and a key.

use std::time::Duration;

use serde_json::{Map, Value};
use sideman_host::{Aws, Settings, SetupError};

use crate::Model;
use crate::providers::{Anthropic, Bedrock, Chat, Provider, Responses, Target};

pub const HOW_TO_CONNECT: &str = "No model is connected. Where Sideman runs, set SIDEMAN_MODEL (such as \
    openai/gpt-4o-mini) and its provider's key (such as OPENAI_API_KEY), then start it again.";
const OPENAI: &str = "https://api.openai.com/v1";

pub struct Catalog {
    settings: Settings,
    http: reqwest::Client,
    silence: Duration,
    temperature: Option<f64>,
    options: Map<String, Value>,
}

impl Catalog {
    pub fn new(settings: &Settings, http: reqwest::Client) -> Result<Self, SetupError> {
        let options = settings.get("SIDEMAN_MODEL_OPTIONS").map(serde_json::from_str).transpose();
        Ok(Self {
            settings: settings.clone(),
            http,
            silence: settings.seconds("SIDEMAN_MODEL_SILENCE_SECONDS", 120.0)?,
            temperature: settings.optional_number("SIDEMAN_TEMPERATURE")?,
            options: options
                .map_err(|_| SetupError("SIDEMAN_MODEL_OPTIONS must be a JSON object.".into()))?
                .unwrap_or_default(),
        })
    }

    pub fn default_name(&self) -> Option<&str> {
        self.settings.get("SIDEMAN_MODEL")
    }

    /// Whether a request may name this model.
    pub fn allows(&self, name: &str, superuser: bool) -> bool {
        self.default_name() == Some(name)
            || self
                .settings
                .list("SIDEMAN_MODELS")
                .map_or(superuser, |allowed| allowed.iter().any(|known| known == name))
    }

    /// The named model, or the default one.
    pub fn model(&self, name: Option<&str>) -> Result<Model, SetupError> {
        let name = name.or(self.default_name()).ok_or_else(|| SetupError(HOW_TO_CONNECT.into()))?;
        let (provider, base_url, key, model) = self
            .route(name)
            .map_err(|error| SetupError(format!("The model {name} is not connected: {error}")))?;
        let target = Target {
            full_name: name.to_owned(),
            model: model.to_owned(),
            base_url: base_url.trim_end_matches('/').to_owned(),
            key: key.map(str::to_owned),
            temperature: self.temperature,
        };
        let options =
            if self.default_name() == Some(name) { self.options.clone() } else { Map::new() };
        Ok(Model { provider, target, http: self.http.clone(), silence: self.silence, options })
    }

    fn route<'a>(&'a self, name: &'a str) -> Result<Route<'a>, SetupError> {
        let get = |variable| self.settings.get(variable);
        let url = |variable, default: &str| get(variable).unwrap_or(default).to_owned();
        let key = |variable| self.settings.required(variable).map(Some);
        let chat = || Box::new(Chat { signs_calls: false });
        let openrouter = |model| {
            Ok::<Route, SetupError>((
                chat(),
                url("OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1"),
                key("OPENROUTER_API_KEY")?,
                model,
            ))
        };
        // A gateway such as OpenRouter takes `anthropic/…` too, when that vendor has no key of its own.
        let has_gateway = get("OPENAI_BASE_URL").is_some() || get("OPENROUTER_API_KEY").is_some();
        let is_direct = |variable| get(variable).is_some() || !has_gateway;
        Ok(match name.split_once('/').unwrap_or_default() {
            ("openrouter", model) => openrouter(model)?,
            ("anthropic", model) if is_direct("ANTHROPIC_API_KEY") => (
                Box::new(Anthropic),
                url("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
                key("ANTHROPIC_API_KEY")?,
                model,
            ),
            ("gemini", model) if is_direct("GEMINI_API_KEY") => (
                Box::new(Chat { signs_calls: true }),
                url("GEMINI_BASE_URL", "https://generativelanguage.googleapis.com/v1beta/openai"),
                key("GEMINI_API_KEY")?,
                model,
            ),
            ("ollama", model) => {
                (chat(), ollama_url(get("OLLAMA_HOST").unwrap_or("127.0.0.1")), None, model)
            }
            ("bedrock", model) => {
                let aws = Aws::from_settings(&self.settings)?;
                let endpoint = Aws::endpoint_override(&self.settings, "BEDROCK_RUNTIME")
                    .unwrap_or_else(|| aws.regional_endpoint("bedrock-runtime"));
                (Box::new(Bedrock(aws)), endpoint, None, model)
            }
            _ if get("OPENAI_BASE_URL").or(get("OPENAI_API_KEY")).is_none()
                && get("OPENROUTER_API_KEY").is_some() =>
            {
                openrouter(name)?
            }
            _ => self.openai(name)?,
        })
    }

    fn openai<'a>(&'a self, name: &'a str) -> Result<Route<'a>, SetupError> {
        let base_url = self.settings.get("OPENAI_BASE_URL").unwrap_or(OPENAI).to_owned();
        let is_openai = reqwest::Url::parse(&base_url)
            .is_ok_and(|url| url.domain().is_some_and(|host| host.ends_with("api.openai.com")));
        let key = if is_openai {
            Some(self.settings.required("OPENAI_API_KEY")?)
        } else {
            self.settings.get("OPENAI_API_KEY")
        };
        let bare = name.strip_prefix("openai/").unwrap_or(name);
        // OpenAI's newer models call tools only through Responses.
        Ok(
            match self.settings.get("OPENAI_API").unwrap_or(if is_openai {
                "responses"
            } else {
                "chat"
            }) {
                "responses" => (Box::new(Responses), base_url, key, bare),
                "chat" => (
                    Box::new(Chat { signs_calls: false }),
                    base_url,
                    key,
                    if is_openai { bare } else { name },
                ),
                _ => return Err(SetupError("OPENAI_API must be chat or responses.".into())),
            },
        )
    }
}

/// A provider, its base URL, its key, and its own name for the model.
type Route<'a> = (Box<dyn Provider>, String, Option<&'a str>, &'a str);

/// `OLLAMA_HOST` is often just a host, with or without a port.
fn ollama_url(host: &str) -> String {
    let host = host.trim_end_matches('/').trim_end_matches("/v1");
    match (host.contains("://"), host.contains(':')) {
        (true, _) => format!("{host}/v1"),
        (false, true) => format!("http://{host}/v1"),
        (false, false) => format!("http://{host}:11434/v1"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(variables: &[(&str, &str)], name: &str, expected: &str) {
        let mut settings = Settings::default();
        variables.iter().for_each(|(name, value)| settings.set(name, value));
        let catalog =
            Catalog::new(&settings, sideman_host::http_client(&settings).unwrap()).unwrap();
        let route = catalog
            .model(Some(name))
            .map(|model| format!("{} {}", model.provider.url(&model.target), model.target.model));
        assert_eq!(route.unwrap_or_else(|error| error.0), expected);
    }

    #[test]
    fn one_name_works_on_openai_and_on_openrouter() {
        let (name, openrouter) = (
            "openai/gpt-4o-mini",
            "https://openrouter.ai/api/v1/chat/completions openai/gpt-4o-mini",
        );
        check(&[("OPENAI_API_KEY", "k")], name, "https://api.openai.com/v1/responses gpt-4o-mini");
        check(&[("OPENROUTER_API_KEY", "k")], name, openrouter);
        check(&[("OPENAI_BASE_URL", "https://openrouter.ai/api/v1/")], name, openrouter);
        check(
            &[],
            name,
            "The model openai/gpt-4o-mini is not connected: OPENAI_API_KEY is not set.",
        );
    }

    #[test]
    fn a_vendors_own_key_wins_over_a_gateway() {
        let gateway = ("OPENAI_BASE_URL", "http://gateway/v1");
        check(
            &[gateway],
            "anthropic/claude",
            "http://gateway/v1/chat/completions anthropic/claude",
        );
        check(
            &[gateway, ("ANTHROPIC_API_KEY", "k")],
            "anthropic/claude",
            "https://api.anthropic.com/v1/messages claude",
        );
        check(
            &[("OLLAMA_HOST", "box")],
            "ollama/qwen3:8b",
            "http://box:11434/v1/chat/completions qwen3:8b",
        );
    }
}
