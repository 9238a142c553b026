//! Orders tools by how many of a query's words they hold.

use crate::DeferredTool;

pub(super) fn rank<'a>(query: &str, tools: &'a [DeferredTool]) -> Vec<&'a DeferredTool> {
    let query = query.to_lowercase();
    let score = |tool: &DeferredTool| {
        let text =
            format!("{} {} {}", tool.spec.name, tool.search_hint, tool.spec.description).to_lowercase();
        query.split_whitespace().filter(|word| text.contains(word)).count()
    };
    let mut scored: Vec<_> =
        tools.iter().map(|tool| (score(tool), tool)).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, tool)| tool).collect()
}
