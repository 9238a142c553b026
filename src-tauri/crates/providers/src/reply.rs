//! What goes to a model and what comes back.

use std::time::Duration;

use belay_protocol::message::{Assistant, Block, Content, Message, ToolCall, ToolSpec};
use belay_text::estimate_tokens;

/// About what a screenshot costs.
const IMAGE_TOKENS: usize = 1500;

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Tools that wait to be loaded, the same in every request. Only a provider with deferral of its
    /// own is sent them.
    pub deferred: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// The same for all requests of one conversation, and for no other.
    pub cache_key: &'a str,
}

/// `index` is the block's position in the reply's message.
#[derive(Debug, Clone, PartialEq)]
pub enum StreamEvent {
    Text {
        index: usize,
        delta: String,
    },
    Thinking {
        index: usize,
        delta: String,
    },
    CallStarted {
        index: usize,
        name: String,
    },
    CallInput {
        index: usize,
        delta: String,
    },
    /// Comes once for each call of the reply, in call order. The reply may still fail or be refused.
    CallComplete {
        index: usize,
        call: ToolCall,
    },
    /// Everything streamed so far is void. `attempt` counts retries from 1.
    Retrying {
        reason: String,
        attempt: u32,
        delay: Duration,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    /// Holds finished calls only, and each needs a result, whatever `stop` is.
    pub message: Assistant,
    pub stop: Stop,
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Stop {
    /// The message has no calls.
    EndTurn,
    /// The message has at least one call.
    ToolUse,
    /// Cut off by the output limit.
    MaxTokens,
    /// Cut off because the context is full: compact.
    ContextFull,
    /// Send the history again as it is, with this message.
    Pause,
    /// With the provider's explanation, which may be empty. The message has no calls.
    Refusal(String),
}

/// Tokens as the provider counted them, or an estimate where it gave none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// The whole prompt. `cached` and `cache_written` are parts of it.
    pub input: u64,
    pub cached: u64,
    pub cache_written: u64,
    pub output: u64,
}

impl Usage {
    pub(crate) fn estimate(prompt: Prompt, reply: &[Block]) -> Self {
        let of_block = |block: &Block| match block {
            Block::Text { text, .. } | Block::Thinking { text, .. } => estimate_tokens(text),
            Block::Call(call) => estimate_tokens(&call.input),
        };
        let of_content = |content: &Content| match content {
            Content::Text { text } => estimate_tokens(text),
            Content::Image(_) => IMAGE_TOKENS,
        };
        let messages = prompt.messages.iter().map(|message| match message {
            Message::User { content } => content.iter().map(of_content).sum::<usize>(),
            Message::Assistant(assistant) => assistant.blocks.iter().map(of_block).sum(),
            Message::Results { results } => {
                results.iter().flat_map(|result| &result.content).map(of_content).sum()
            }
        });
        let of_tool =
            |tool: &ToolSpec| estimate_tokens(&tool.description) + estimate_tokens(&tool.schema.to_string());
        let input =
            estimate_tokens(prompt.system) + prompt.tools.iter().map(of_tool).chain(messages).sum::<usize>();
        Self {
            input: input as u64,
            output: reply.iter().map(of_block).sum::<usize>() as u64,
            ..Self::default()
        }
    }
}
