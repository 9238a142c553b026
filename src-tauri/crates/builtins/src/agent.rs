use belay_permissions::Effect;
use belay_protocol::{Detail, Intent};
use belay_text::shorten;
use belay_tools::{Body, Context, Delegated, Offer, Output, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::files::require;

const CHARACTERS_ON_CARD: usize = 2000;

pub struct Agent;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    /// The whole task, and what to report
    prompt: String,
    /// A few words for the user
    #[expect(dead_code, reason = "the card reads it from the raw input")]
    description: String,
}

impl Tool for Agent {
    type Input = Input;
    const NAME: &'static str = "Agent";
    const SAFETY: &'static str = "Starts a subagent, whose calls are each judged";

    fn description(&self, _: &Offer) -> String {
        "Gives a task to a subagent that has your tools and sees none of this conversation. Returns its final \
         report as text. For broad work whose details you don't need. Calls in one reply run at once."
            .to_owned()
    }

    fn disabled(&self, offer: &Offer) -> Option<String> {
        offer.subagent.then(|| "a subagent cannot start another".to_owned())
    }

    fn intent(&self, input: &Value) -> Intent {
        Intent { target: input["description"].as_str().unwrap_or_default().to_owned(), ..Intent::default() }
    }

    fn validate(&self, input: &Input) -> Result<(), ToolError> {
        require("prompt", input.prompt.trim())
    }

    async fn effects(&self, _: &Input, _: &Context) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        let Delegated { conversation, answer } = context.liaison.delegate(input.prompt).await?;
        // A failure is an output too, so that the card keeps the transcript and its changes.
        let (failed, summary, text) = match answer {
            Ok(text) if text.trim().is_empty() => {
                (false, "no report", "The subagent gave no report.".to_owned())
            }
            Ok(text) => (false, "done", text),
            Err(why) => (true, "unfinished", why),
        };
        let on_card = shorten(&context.secrets.mask(&text), CHARACTERS_ON_CARD);
        let detail = Detail::Subagent { conversation, text: on_card };
        Ok(Output { failed, detail, ..Output::new(Body::Ordered(text), summary) })
    }
}
