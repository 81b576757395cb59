//! `execute_command`: the management commands that the site lists, run by Django.

use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::{excerpt, suggestion};
use sideman_site::{Access, Command};

use crate::arguments::Arguments;
use crate::tool::reject;
use crate::{Context, Definition, Need, Output, Tool, ToolError};

/// Past this, the description says less of each command, and the rest is given on request.
const HELP_BYTES: usize = 700;

pub(crate) struct ExecuteCommand;

#[async_trait]
impl Tool for ExecuteCommand {
    fn definition(&self, access: &Access) -> Option<Definition> {
        let commands = &access.manifest().commands;
        if commands.is_empty() || !access.user().superuser {
            return None;
        }
        let lines = |line: fn(&Command) -> String| {
            let lines =
                commands.iter().map(|(name, command)| format!("\n{name}: {}", line(command)));
            Some(lines.collect::<String>()).filter(|lines| lines.len() <= HELP_BYTES)
        };
        let help = lines(|command| format!("{} {}", command.help, command.arguments))
            .unwrap_or_else(|| {
                let purposes = lines(|command| first_sentence(&command.help).to_owned());
                format!(" options {{\"help\":true}} describes one.{}", purposes.unwrap_or_default())
            });
        let description = format!("Run a management command.{help}");
        let names: Vec<_> = commands.keys().collect();
        let properties = json!({
            "command": {"type": "string", "enum": names},
            "args": {"type": "array", "items": {"type": "string"}},
            "options": {"type": "object"},
        });
        Some(
            Definition::new("execute_command", description, properties, &["command"])
                .that_writes(commands.values().any(|command| command.writes)),
        )
    }

    fn confirmation(
        &self,
        access: &Access,
        _: &Definition,
        arguments: &Map<String, Value>,
    ) -> Option<String> {
        let call = Call::read(access, arguments.clone())
            .ok()
            .filter(|call| call.writes && !call.wants_help())?;
        let options = call.options.iter().map(|(name, value)| format!(" --{name}={value}"));
        let words: String =
            call.args.iter().map(|argument| format!(" {argument}")).chain(options).collect();
        Some(format!("Run the management command {}{words}? It changes data.", call.name))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let call = Call::read(context.access, arguments)?;
        let result = if call.wants_help() {
            let command = &context.access.manifest().commands[&call.name];
            json!({"help": command.help, "arguments": command.arguments, "writes": command.writes})
        } else {
            let arguments = json!({"args": call.args, "options": call.options});
            context
                .companion
                .call(context.access, "command", &call.name, arguments, context.confirmed)
                .await?
        };
        let truncated = result["truncated"] == true;
        let mut output = Output::from(result).needing(Need::Superuser);
        output.meta.truncated = truncated;
        Ok(output)
    }
}

fn first_sentence(help: &str) -> &str {
    help.split(['\n', '('])
        .next()
        .and_then(|line| line.split(". ").next())
        .unwrap_or_default()
        .trim()
}

struct Call {
    name: String,
    writes: bool,
    args: Vec<Value>,
    options: Map<String, Value>,
}

impl Call {
    fn read(access: &Access, arguments: Map<String, Value>) -> Result<Self, ToolError> {
        let (commands, mut arguments) = (&access.manifest().commands, Arguments(arguments));
        let name = arguments.text("command")?.unwrap_or_default();
        let Some(command) = commands.get(&name) else {
            reject!(
                "'{}' is not a command that may be run. {}",
                excerpt(&name),
                suggestion(&name, &commands.keys().map(String::as_str).collect::<Vec<_>>())
            );
        };
        let args = match arguments.value("args") {
            Some(Value::Array(args)) => args,
            single => single.into_iter().collect(),
        };
        let options = match arguments.value("options") {
            None => Map::new(),
            Some(Value::Object(options)) => options,
            Some(other) => reject!(
                "options takes an object, such as {{\"deploy\": true}}, not {}.",
                excerpt(other)
            ),
        };
        Ok(Self { name, writes: command.writes, args, options })
    }

    fn wants_help(&self) -> bool {
        self.options.get("help") == Some(&Value::Bool(true))
    }
}
