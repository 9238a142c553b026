use std::collections::HashSet;

use belay_permissions::Effect;
use belay_protocol::{Detail, Form, FormAnswer, FormKind, Intent};
use belay_tools::{Body, Context, Offer, Output, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::files::require;

const MOST_CHOICES: usize = 10;

pub struct AskUser;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    question: String,
    /// The user can also answer in their own words
    choices: Vec<String>,
    /// Several may be picked
    #[serde(default)]
    multiple: bool,
}

impl Tool for AskUser {
    type Input = Input;
    const NAME: &'static str = "AskUser";
    const DEFERRED: bool = true;
    const SEARCH_HINT: &'static str = "clarify confirm decide options preference AskUserQuestion";
    const SAFETY: &'static str = "Only asks you";

    fn description(&self, _: &Offer) -> String {
        "Asks the user a question with choices, and waits. Returns their answers, one a line.".to_owned()
    }

    fn disabled(&self, offer: &Offer) -> Option<String> {
        match (offer.subagent, offer.attended) {
            (true, _) => Some("a subagent puts its questions in its report".to_owned()),
            (_, false) => Some("nobody is there to answer".to_owned()),
            _ => None,
        }
    }

    fn intent(&self, input: &Value) -> Intent {
        Intent { target: input["question"].as_str().unwrap_or_default().to_owned(), ..Intent::default() }
    }

    fn validate(&self, input: &Input) -> Result<(), ToolError> {
        let different: HashSet<_> =
            input.choices.iter().map(|choice| choice.trim()).filter(|choice| !choice.is_empty()).collect();
        if different.len() != input.choices.len() || !(2..=MOST_CHOICES).contains(&different.len()) {
            return Err(format!("Give 2 to {MOST_CHOICES} different choices, none of them empty.").into());
        }
        require("question", input.question.trim())
    }

    async fn effects(&self, _: &Input, _: &Context) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        let kind = FormKind::Choices { choices: input.choices, multiple: input.multiple };
        let answers =
            match context.liaison.ask_person(Form { server: None, message: input.question, kind }).await {
                FormAnswer::Accept { value } => serde_json::from_value::<Vec<String>>(value)
                    .map_err(|_| "The user's answer could not be read. Ask in your reply instead.")?,
                FormAnswer::Decline => Vec::new(),
                FormAnswer::Cancel => return Err("The question was not answered.".into()),
            };
        if answers.is_empty() {
            return Ok(Output::new(Body::Text("The user chose not to answer.".to_owned()), "declined"));
        }
        let text = answers.join("\n");
        Ok(Output {
            detail: Detail::Text { text: text.clone() },
            ..Output::new(Body::Ordered(text), answers.join(", "))
        })
    }
}
