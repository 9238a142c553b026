//! A reply while it streams. Every wire writes into this, and it alone decides when a call is whole.

use std::collections::VecDeque;

use belay_protocol::message::{Block, Message, ToolCall};
use serde_json::Value;

use crate::failure::Failure;
use crate::history::as_object;
use crate::{Stop, StreamEvent, Usage};

/// OpenAI's Chat takes no longer id.
const LONGEST_ID: usize = 40;

pub type OnEvent<'a> = dyn FnMut(StreamEvent) + Send + 'a;

pub struct Draft<'a> {
    pub usage: Usage,
    blocks: Vec<Block>,
    /// The calls that are not announced as complete yet, in order.
    pending: VecDeque<Pending>,
    history: &'a [Message],
    on_event: &'a mut OnEvent<'a>,
}

struct Pending {
    index: usize,
    closed: bool,
}

pub struct Finished {
    pub blocks: Vec<Block>,
    pub stop: Stop,
    pub usage: Usage,
}

impl<'a> Draft<'a> {
    pub fn new(history: &'a [Message], on_event: &'a mut OnEvent<'a>) -> Self {
        Self { usage: Usage::default(), blocks: Vec::new(), pending: VecDeque::new(), history, on_event }
    }

    pub fn open_text(&mut self) -> usize {
        self.open(Block::Text { text: String::new(), raw: None })
    }

    pub fn open_thinking(&mut self) -> usize {
        self.open(Block::Thinking { text: String::new(), raw: None })
    }

    /// An id that some wire would refuse, or that the conversation has already, is replaced.
    pub fn open_call(&mut self, id: &str, name: &str) -> usize {
        let mut id = id.to_owned();
        while !self.is_usable(&id) {
            // Nine letters and digits suit even Mistral.
            id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
        }
        let index =
            self.open(Block::Call(ToolCall { id, name: name.to_owned(), input: String::new(), raw: None }));
        self.pending.push_back(Pending { index, closed: false });
        (self.on_event)(StreamEvent::CallStarted { index, name: name.to_owned() });
        index
    }

    fn is_usable(&self, id: &str) -> bool {
        let earlier = self.history.iter().flat_map(|message| match message {
            Message::Assistant(assistant) => assistant.blocks.as_slice(),
            _ => &[],
        });
        (1..=LONGEST_ID).contains(&id.len())
            && id.chars().all(is_name_character)
            && !earlier.chain(&self.blocks).any(|block| matches!(block, Block::Call(call) if call.id == id))
    }

    fn open(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.announce(false);
        self.blocks.len() - 1
    }

    /// For wires that have no blocks: adds to the last block if that is text, or starts one.
    pub fn say(&mut self, delta: &str) {
        match self.blocks.last() {
            _ if delta.is_empty() => {}
            Some(Block::Text { .. }) => self.push(self.blocks.len() - 1, delta),
            _ => {
                let index = self.open_text();
                self.push(index, delta);
            }
        }
    }

    pub fn ends_with_call(&self) -> bool {
        matches!(self.blocks.last(), Some(Block::Call(_)))
    }

    /// For wires that have no blocks: the reply's one thinking block.
    pub fn thinking(&mut self) -> usize {
        let known = self.blocks.iter().position(|block| matches!(block, Block::Thinking { .. }));
        known.unwrap_or_else(|| self.open_thinking())
    }

    /// A closed call takes no more.
    pub fn push(&mut self, index: usize, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let open = self.pending.iter().any(|call| call.index == index && !call.closed);
        let (content, event) = match &mut self.blocks[index] {
            Block::Text { text, .. } => (text, StreamEvent::Text { index, delta: delta.to_owned() }),
            Block::Thinking { text, .. } => (text, StreamEvent::Thinking { index, delta: delta.to_owned() }),
            Block::Call(call) if open => {
                (&mut call.input, StreamEvent::CallInput { index, delta: delta.to_owned() })
            }
            Block::Call(_) => return,
        };
        content.push_str(delta);
        (self.on_event)(event);
    }

    /// The text so far, or a call's input.
    pub fn content(&self, index: usize) -> &str {
        match &self.blocks[index] {
            Block::Text { text, .. } | Block::Thinking { text, .. } => text,
            Block::Call(call) => &call.input,
        }
    }

    pub fn raw(&mut self, index: usize) -> &mut Option<Value> {
        match &mut self.blocks[index] {
            Block::Text { raw, .. } | Block::Thinking { raw, .. } | Block::Call(ToolCall { raw, .. }) => raw,
        }
    }

    /// The wire has no more for this block.
    pub fn close(&mut self, index: usize) {
        self.pending.iter_mut().filter(|call| call.index == index).for_each(|call| call.closed = true);
        self.announce(false);
    }

    pub fn close_all(&mut self) {
        self.pending.iter_mut().for_each(|call| call.closed = true);
        self.announce(false);
    }

    /// Wires also close a call that a limit cut off. So one whose input is not an object is whole
    /// only if the model went on after it, or ended by its own choice.
    fn announce(&mut self, ended_freely: bool) {
        while let Some(&Pending { index, closed: true }) = self.pending.front() {
            let went_on = index + 1 < self.blocks.len();
            let Block::Call(call) = &mut self.blocks[index] else { return };
            if !(ended_freely || went_on || as_object(&call.input).is_some()) {
                return;
            }
            call.input = match call.input.trim() {
                "" => "{}".to_owned(),
                input => input.to_owned(),
            };
            self.pending.pop_front();
            (self.on_event)(StreamEvent::CallComplete { index, call: call.clone() });
        }
    }

    pub fn finish(mut self, stop: Stop) -> Result<Finished, Failure> {
        let ended_freely = matches!(stop, Stop::EndTurn | Stop::ToolUse);
        self.announce(ended_freely);
        if ended_freely && !self.pending.is_empty() {
            return Err(Failure::broken("it ended in the middle of a tool call"));
        }
        // An empty text takes the place of a call that must not run, so that no index moves.
        let void_from = match stop {
            Stop::Refusal(_) => 0,
            _ => self.pending.front().map_or(self.blocks.len(), |call| call.index),
        };
        let empty = Block::Text { text: String::new(), raw: None };
        let is_call = |block: &Block| matches!(block, Block::Call(_));
        self.blocks[void_from..]
            .iter_mut()
            .filter(|block| is_call(block))
            .for_each(|call| *call = empty.clone());
        while self.blocks.pop_if(|block| *block == empty).is_some() {}
        let stop = match stop {
            _ if !ended_freely => stop,
            _ if self.blocks.iter().any(is_call) => Stop::ToolUse,
            _ => Stop::EndTurn,
        };
        Ok(Finished { blocks: self.blocks, stop, usage: self.usage })
    }
}

/// What every wire allows in a tool's name and a call's id.
pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
