//! A server's tool in the pipeline. What the server says of it never skips a prompt.

use std::sync::{Arc, OnceLock};

use belay_permissions::Effect;
use belay_protocol::Intent;
use belay_tools::{
    AnyTool, BoundCall, Context, Objection, Offer, Output, Proposal, ResultLimit, ToolError, generic_intent,
};
use futures::future::BoxFuture;
use serde_json::{Value, json};

use crate::content::output_of;
use crate::schema::{Checker, for_models};
use crate::server::Server;

const DESCRIPTION_BYTES: usize = 2048;
const SCHEMA_BYTES: usize = 100_000;

pub(crate) struct Definition {
    name: String,
    /// As the server gave it.
    given: Value,
    schema: Value,
    checker: OnceLock<Option<Checker>>,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.given == other.given
    }
}

impl Definition {
    pub fn new(name: String, given: Value) -> Result<Self, String> {
        let schema = for_models(given.get("inputSchema").unwrap_or(&json!({})))?;
        if schema.to_string().len() > SCHEMA_BYTES {
            return Err(format!("its input schema is larger than {} KB", SCHEMA_BYTES / 1000));
        }
        Ok(Self { name, given, schema, checker: OnceLock::new() })
    }

    fn hint(&self, name: &str) -> Option<bool> {
        self.given["annotations"][name].as_bool()
    }

    fn checked(&self, input: &Value) -> Result<Value, String> {
        let mut fields = input.as_object().ok_or("the input must be a JSON object")?.clone();
        let checker = self.checker.get_or_init(|| Checker::new(&self.given["inputSchema"]));
        let Some(checker) = checker.as_ref().filter(|checker| checker.check(input).is_err()) else {
            return Ok(input.clone());
        };
        // Some models write null for each field that they leave out.
        fields.retain(|_, value| !value.is_null());
        let input = Value::Object(fields);
        checker.check(&input).map(|()| input)
    }
}

#[derive(Clone)]
pub(crate) struct ServerTool {
    pub server: Arc<Server>,
    pub definition: Arc<Definition>,
}

impl AnyTool for ServerTool {
    fn name(&self) -> &str {
        &self.definition.name
    }

    fn schema(&self) -> &Value {
        &self.definition.schema
    }

    fn result_limit(&self) -> ResultLimit {
        ResultLimit::General
    }

    fn deferred(&self) -> bool {
        !self.server.entry.config.always_load
    }

    fn search_hint(&self) -> &str {
        let given = &self.definition.given;
        let title = given["title"].as_str().or(given["annotations"]["title"].as_str());
        title.filter(|title| title.len() <= DESCRIPTION_BYTES).unwrap_or_default()
    }

    fn safety(&self) -> &str {
        match (self.definition.hint("readOnlyHint"), self.definition.hint("destructiveHint")) {
            (Some(true), _) => "Only reads, its server says",
            (_, Some(false)) => "Destroys nothing, its server says",
            (_, Some(true)) => "May destroy things, its server says",
            _ => "May do anything",
        }
    }

    fn server(&self) -> Option<&str> {
        Some(&self.server.entry.name)
    }

    fn description(&self, _offer: &Offer) -> String {
        let text = self.definition.given["description"].as_str().unwrap_or(self.search_hint()).trim();
        match text.len() > DESCRIPTION_BYTES {
            true => format!("{}…", &text[..text.floor_char_boundary(DESCRIPTION_BYTES - '…'.len_utf8())]),
            false => text.to_owned(),
        }
    }

    fn guidance(&self, _offer: &Offer) -> Option<String> {
        None
    }

    fn disabled(&self, _offer: &Offer) -> Option<String> {
        None
    }

    fn intent(&self, input: &Value) -> Intent {
        generic_intent(input)
    }

    fn bind(&self, input: &Value) -> Result<Box<dyn BoundCall>, ToolError> {
        let input = self.definition.checked(input).map_err(|fault| {
            let (name, fields) = (self.name(), belay_tools::describe_fields(self.schema()));
            format!("Invalid input for {name}: {fault}. Call it again with these fields: {fields}.")
        })?;
        Ok(Box::new(Call { tool: self.clone(), input }))
    }
}

struct Call {
    tool: ServerTool,
    input: Value,
}

impl BoundCall for Call {
    fn effects<'a>(&'a self, _context: &'a Context) -> BoxFuture<'a, Vec<Effect>> {
        Box::pin(async { vec![Effect::Opaque] })
    }

    fn objection(&self) -> Option<Objection> {
        None
    }

    /// Only where the server says so: a warning on every tool without annotations would go unread.
    fn destructive(&self) -> Option<String> {
        let hint = |name| self.tool.definition.hint(name) == Some(true);
        (hint("destructiveHint") && !hint("readOnlyHint"))
            .then(|| "Its server says that this tool may destroy things.".to_owned())
    }

    fn can_rehearse(&self) -> bool {
        false
    }

    fn needs_order(&self) -> bool {
        false
    }

    fn propose(&self, _context: Context) -> BoxFuture<'_, Result<Option<Proposal>, ToolError>> {
        Box::pin(async { Ok(None) })
    }

    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>> {
        Box::pin(async move {
            let ServerTool { server, definition } = &self.tool;
            // What was checked and approved is what runs.
            context.cancel.run_until_cancelled(server.settled()).await.ok_or("Stopped.")?;
            if !server.catalog().tools.contains(definition) {
                let name = &definition.name;
                return Err(format!(
                    "Not run: its server has just changed or removed {name}. Look it up again."
                )
                .into());
            }
            let params = json!({"name": definition.given["name"], "arguments": self.input});
            let result = server.request("tools/call", params, Some(&context)).await?;
            Ok(output_of(&result, &context).await)
        })
    }
}
