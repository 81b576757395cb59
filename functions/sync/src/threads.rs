//! `POST /cfg/mcp/agent/threads/`: what the sidebar needs besides runs.

use axum::extract::{Request, State};
use serde::Deserialize;
use serde_json::{Value, json};
use sideman_agent::{Code, Ending, Entry, Refusal, check_session_id};
use sideman_site::Access;
use sideman_store::ThreadKey;
use sideman_tools::{browsable, describe_fields};
use sideman_web::{Incoming, Logins};

use crate::{Answer, history, in_time, ok};

const TITLE_LETTERS: usize = 200;

#[derive(Deserialize)]
struct Body {
    grant: Option<String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    List,
    Get { id: String },
    Rename { id: String, title: String },
    Delete { id: String },
    Stop { id: String },
    Models,
}

pub(crate) async fn threads(State(state): State<sideman_web::State>, request: Request) -> Answer {
    let incoming = Incoming::read(&state, request).await?;
    let body: Body = incoming.json()?;
    let access = incoming.log_in(Logins::BrowserOrKey, body.grant).await?;
    ok(in_time(&incoming, act(&incoming, &access, body.action)).await??)
}

async fn act(incoming: &Incoming, access: &Access, action: Action) -> Result<Value, Refusal> {
    let agent = &incoming.app.agent;
    let key = |id: &str| check_session_id(id).map(|()| ThreadKey::new(&access.user().id, id));
    match action {
        Action::List => {
            let threads = agent.store.threads(&access.user().id).await?;
            let threads = threads.iter().map(|thread| {
                json!({
                    "id": thread.id,
                    "title": thread.title,
                    "updated": thread.updated,
                })
            });
            let mut listed = json!({"threads": threads.collect::<Value>()});
            if let Err(why) = agent.models.model(None) {
                listed["notice"] = why.0.into();
            }
            return Ok(listed);
        }
        Action::Get { id } => return get(incoming, access, &id).await,
        Action::Models => {
            let describe = |table: sideman_site::Table| {
                json!({
                    "model": table.name(),
                    "label": table.model().verbose_name_plural,
                    "fields": describe_fields(table),
                })
            };
            return Ok(json!({"models": browsable(access).map(describe).collect::<Value>()}));
        }
        Action::Rename { id, title } => {
            if !(1..=TITLE_LETTERS).contains(&title.trim().chars().count()) {
                return Err(Code::BadRequest
                    .because(format!("A title has 1 to {TITLE_LETTERS} characters.")));
            }
            if !agent.store.rename(&key(&id)?, title.trim()).await? {
                return Err(Code::NotFound.because("There is no such conversation."));
            }
        }
        Action::Delete { id } => agent.store.delete(&key(&id)?).await?,
        Action::Stop { id } => agent.store.stop(&key(&id)?).await?,
    }
    Ok(json!({}))
}

async fn get(incoming: &Incoming, access: &Access, id: &str) -> Result<Value, Refusal> {
    let (thread, history) = history::read(incoming, access, id).await?;
    let mut shown = json!({
        "id": id,
        "title": thread.title,
        "running": thread.running,
        "pending": [],
        "interrupts": [],
    });
    shown["messages"] = history.shown().filter_map(ag_ui_message).collect();
    match history.waiting().filter(|_| !thread.running) {
        Some(Ending::Pending(ids)) => shown["pending"] = ids.into(),
        Some(Ending::Interrupted(interrupts)) => shown["interrupts"] = json!(interrupts),
        _ => {}
    }
    if let Some(ended) = thread.ended.and_then(|ended| serde_json::from_str(&ended).ok()) {
        shown["ended"] = ended;
    }
    Ok(shown)
}

fn ag_ui_message(entry: &Entry) -> Option<Value> {
    Some(match entry {
        Entry::User { id, content } => json!({"id": id, "role": "user", "content": content}),
        Entry::Assistant { id, content, calls, .. } => {
            let mut message = json!({"id": id, "role": "assistant", "content": content});
            if !calls.is_empty() {
                message["toolCalls"] = calls
                    .iter()
                    .map(|call| {
                        json!({
                            "id": call.call.id,
                            "type": "function",
                            "function": {"name": call.call.name, "arguments": call.call.arguments},
                        })
                    })
                    .collect();
            }
            message
        }
        Entry::Tool(result) => {
            let mut metadata = json!({"meta": result.meta});
            for (name, value) in [("decision", &result.decision), ("summary", &result.summary)] {
                if let Some(value) = value {
                    metadata[name] = value.as_str().into();
                }
            }
            json!({
                "id": result.id,
                "role": "tool",
                "toolCallId": result.call_id,
                "content": result.content,
                "metadata": metadata,
            })
        }
        Entry::Approval { .. } => return None,
    })
}
