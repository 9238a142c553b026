//! Which tools a conversation gets, and in what order.

use std::sync::Arc;

use belay_permissions::Policy;
use belay_protocol::ToolListing;
use belay_protocol::message::ToolSpec;

use crate::{AnyTool, Offer, ToolError};

/// Every tool that this build has, or that a server supplies.
#[derive(Default)]
pub struct Pool {
    pub built_in: Vec<Arc<dyn AnyTool>>,
    pub others: Vec<Arc<dyn AnyTool>>,
}

pub struct Filter {
    pub policy: Arc<Policy>,
    pub images: bool,
    /// Names, each with the switch that turned it off.
    pub switched_off: Vec<(String, String)>,
    /// When present, only these names pass, and the others are left out for the reason given.
    pub only: Option<(Vec<String>, String)>,
}

pub struct Registry {
    offer: Offer,
    offered: Vec<Arc<dyn AnyTool>>,
    left_out: Vec<(Arc<dyn AnyTool>, String)>,
}

impl Registry {
    /// Built-ins come first and each part is sorted, so that the cached prefix is stable.
    pub fn new(mut pool: Pool, filter: Filter) -> Self {
        pool.built_in.sort_by(|a, b| a.name().cmp(b.name()));
        pool.others.sort_by(|a, b| a.name().cmp(b.name()));
        let mut offer = Offer { policy: filter.policy.clone(), tools: Arc::new([]), images: filter.images };
        let (mut offered, mut left_out) = (Vec::new(), Vec::new());
        let mut names = std::collections::HashSet::new();
        for tool in pool.built_in.into_iter().chain(pool.others) {
            let clash =
                (!names.insert(tool.name().to_owned())).then(|| "another tool has this name".to_owned());
            match clash.or_else(|| filter.reason_against(tool.name())).or_else(|| tool.disabled(&offer)) {
                Some(reason) => left_out.push((tool, reason)),
                None => offered.push(tool),
            }
        }
        offer.tools = offered.iter().map(|tool| tool.name().to_owned()).collect();
        Self { offer, offered, left_out }
    }

    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    pub fn find(&self, name: &str) -> Result<&Arc<dyn AnyTool>, ToolError> {
        self.offered.iter().find(|tool| tool.name() == name).ok_or_else(|| {
            let (name, tools) = (belay_text::shorten(name, 130), self.offer.tools.join(", "));
            match self.reason_left_out(&name) {
                Some(reason) => {
                    format!("The tool {name} is not available: {reason}. Use one of: {tools}.").into()
                }
                None => format!("There is no tool named `{name}`. Use one of: {tools}.").into(),
            }
        })
    }

    pub fn reason_left_out(&self, name: &str) -> Option<&str> {
        self.left_out.iter().find(|(tool, _)| tool.name() == name).map(|(_, reason)| reason.as_str())
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.offered.iter().map(|tool| self.spec(tool.as_ref())).collect()
    }

    pub fn guidance(&self) -> Vec<String> {
        self.offered.iter().filter_map(|tool| tool.guidance(&self.offer)).collect()
    }

    pub fn listings(&self) -> Vec<ToolListing> {
        let offered = self.offered.iter().map(|tool| (tool, None));
        let left_out = self.left_out.iter().map(|(tool, reason)| (tool, Some(reason.clone())));
        let listing = |(tool, left_out): (&Arc<dyn AnyTool>, _)| {
            let ToolSpec { name, description, schema } = self.spec(tool.as_ref());
            let tokens = belay_text::estimate_tokens(&format!("{name}{description}{schema}")) as u32;
            ToolListing { name, description, schema, tokens, left_out }
        };
        offered.chain(left_out).map(listing).collect()
    }

    fn spec(&self, tool: &dyn AnyTool) -> ToolSpec {
        let mut description = tool.description(&self.offer);
        let denied = self.offer.policy.denied_for(tool.name());
        if !denied.is_empty() {
            description += &format!("\nDenied, so do not try: {}", denied.join(", "));
        }
        ToolSpec { name: tool.name().to_owned(), description, schema: tool.schema().clone() }
    }
}

impl Filter {
    fn reason_against(&self, name: &str) -> Option<String> {
        if let Some((_, switch)) = self.switched_off.iter().find(|(tool, _)| tool == name) {
            return Some(format!("switched off by {switch}"));
        }
        if self.policy.denies_tool(name) {
            return Some("denied by a permission rule".to_owned());
        }
        let (names, reason) = self.only.as_ref()?;
        (!names.iter().any(|only| only == name)).then(|| reason.clone())
    }
}
