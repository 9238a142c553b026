use belay_permissions::Effect;
use belay_tools::{Body, Context, Offer, Output, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

pub struct WordCount;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    /// A text file
    file_path: String,
}

impl Tool for WordCount {
    type Input = Input;
    const NAME: &'static str = "WordCount";
    const SAFETY: &'static str = "Only reads";

    fn description(&self, _: &Offer) -> String {
        "Counts the words in a file. Returns the number.".to_owned()
    }

    async fn effects(&self, input: &Input, context: &Context) -> Vec<Effect> {
        vec![Effect::Read(context.resolve(&input.file_path))]
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        let bytes = tokio::fs::read(context.resolve(&input.file_path)).await;
        let bytes = bytes.map_err(|error| format!("Cannot read {}: {error}.", input.file_path))?;
        let words = belay_text::decode(&bytes).split_whitespace().count();
        Ok(Output::new(Body::Text(words.to_string()), format!("{words} words")))
    }
}
