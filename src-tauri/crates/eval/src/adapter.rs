//! The same tool, presented another way: for a variant, or with descriptions that the person adopted.

use std::collections::BTreeMap;
use std::sync::Arc;

use belay_permissions::Effect;
use belay_protocol::{EvalVariant, Intent, Namespacing, ResultFormat, ToolWords};
use belay_tools::{
    AnyTool, Body, BoundCall, Context, Objection, Offer, Output, Proposal, ResultLimit, ToolError,
};
use futures::future::BoxFuture;
use serde_json::{Value, json};

use crate::formats::reformat;

struct Adapted {
    tool: Arc<dyn AnyTool>,
    name: String,
    description: Option<String>,
    schema: Value,
    deferred: bool,
    /// A parameter that the variant sets, and that the model is not told of.
    fixed: Option<(String, Value)>,
    format: Option<ResultFormat>,
}

/// Leaves a tool that has no new words as it is.
pub fn reword(tool: Arc<dyn AnyTool>, descriptions: &BTreeMap<String, ToolWords>) -> Arc<dyn AnyTool> {
    match descriptions.get(tool.name()) {
        Some(words) => Arc::new(Adapted::new(tool, Some(words))),
        None => tool,
    }
}

pub fn adapt(tool: Arc<dyn AnyTool>, variant: &EvalVariant) -> Arc<dyn AnyTool> {
    let mut adapted = Adapted::new(tool.clone(), variant.descriptions.get(tool.name()));
    if let Some(server) = tool.server() {
        adapted.format = variant.format;
        adapted.deferred |= variant.deferral == Some(true);
        let qualified = tool.name().strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
        let (server, own) = qualified.unwrap_or((server, tool.name()));
        match variant.namespacing {
            Some(Namespacing::Prefix) => adapted.name = format!("{server}_{own}"),
            Some(Namespacing::Suffix) => adapted.name = format!("{own}_{server}"),
            None => {}
        }
    }
    if let Some(length) = variant.responses {
        adapted.fixed = take_length_parameter(&mut adapted.schema).map(|name| (name, json!(length)));
    }
    Arc::new(adapted)
}

/// `over` wins, one description at a time.
pub(crate) fn overlay(
    mut under: BTreeMap<String, ToolWords>,
    over: &BTreeMap<String, ToolWords>,
) -> BTreeMap<String, ToolWords> {
    for (tool, words) in over {
        let merged = under.entry(tool.clone()).or_default();
        merged.description = words.description.clone().or(merged.description.take());
        merged.parameters.extend(words.parameters.clone());
    }
    under
}

/// Removes the parameter that chooses between "concise" and "detailed", and gives its name.
fn take_length_parameter(schema: &mut Value) -> Option<String> {
    let offers_both = |field: &Value| {
        let values = field["enum"].as_array();
        values.is_some_and(|values| ["concise", "detailed"].iter().all(|word| values.contains(&json!(word))))
    };
    let fields = schema.get_mut("properties")?.as_object_mut()?;
    let name = fields.iter().find(|(_, field)| offers_both(field))?.0.clone();
    fields.shift_remove(&name);
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|other| *other != *name);
    }
    Some(name)
}

impl Adapted {
    fn new(tool: Arc<dyn AnyTool>, words: Option<&ToolWords>) -> Self {
        let mut schema = tool.schema().clone();
        for (name, description) in words.iter().flat_map(|words| &words.parameters) {
            if let Some(Value::Object(field)) = schema.get_mut("properties").and_then(|all| all.get_mut(name))
            {
                field.insert("description".into(), json!(description));
            }
        }
        let description = words.and_then(|words| words.description.clone());
        Self {
            name: tool.name().into(),
            deferred: tool.deferred(),
            tool,
            description,
            schema,
            fixed: None,
            format: None,
        }
    }
}

impl AnyTool for Adapted {
    fn name(&self) -> &str {
        &self.name
    }

    fn schema(&self) -> &Value {
        &self.schema
    }

    fn result_limit(&self) -> ResultLimit {
        self.tool.result_limit()
    }

    fn deferred(&self) -> bool {
        self.deferred
    }

    fn search_hint(&self) -> &str {
        self.tool.search_hint()
    }

    fn safety(&self) -> &str {
        self.tool.safety()
    }

    fn server(&self) -> Option<&str> {
        self.tool.server()
    }

    fn description(&self, offer: &Offer) -> String {
        self.description.clone().unwrap_or_else(|| self.tool.description(offer))
    }

    fn guidance(&self, offer: &Offer) -> Option<String> {
        self.tool.guidance(offer)
    }

    fn disabled(&self, offer: &Offer) -> Option<String> {
        self.tool.disabled(offer)
    }

    fn intent(&self, input: &Value) -> Intent {
        self.tool.intent(input)
    }

    fn bind(&self, input: &Value) -> Result<Box<dyn BoundCall>, ToolError> {
        let mut input = input.clone();
        if let Some(fields) = input.as_object_mut() {
            fields.extend(self.fixed.clone());
        }
        let renamed = |error: ToolError| ToolError(error.0.replace(self.tool.name(), &self.name));
        let call = self.tool.bind(&input).map_err(renamed)?;
        Ok(match self.format {
            Some(format) => Box::new(Reformatted { call, format }),
            None => call,
        })
    }
}

struct Reformatted {
    call: Box<dyn BoundCall>,
    format: ResultFormat,
}

impl BoundCall for Reformatted {
    fn effects<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, Vec<Effect>> {
        self.call.effects(context)
    }

    fn objection(&self) -> Option<Objection> {
        self.call.objection()
    }

    fn destructive(&self) -> Option<String> {
        self.call.destructive()
    }

    fn can_rehearse(&self) -> bool {
        self.call.can_rehearse()
    }

    fn needs_order(&self) -> bool {
        self.call.needs_order()
    }

    fn propose(&self, context: Context) -> BoxFuture<'_, Result<Option<Proposal>, ToolError>> {
        self.call.propose(context)
    }

    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>> {
        Box::pin(async move {
            let mut output = self.call.call(context).await?;
            if let Body::Text(text) | Body::Ordered(text) = &mut output.body
                && let Some(reformatted) = reformat(text, self.format)
            {
                *text = reformatted;
            }
            Ok(output)
        })
    }
}
