//! `belay check`, `call` and `tools`: the tool system without a model.

use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::{CallStatus, Error, Project, Verdict};
use belay_service::{Called, Service};

use crate::terminal::{write_json, write_line};

pub async fn check(
    service: &Arc<Service>,
    project: &Project,
    tool: &str,
    input: &str,
) -> Result<ExitCode, Error> {
    let check = service.check(&project.path, project.mode, tool, input).await?;
    let verdict = match check.verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "ask",
        Verdict::Deny => "deny",
    };
    write_line(&format!("{verdict}\n{}", check.reason));
    Ok(ExitCode::SUCCESS)
}

pub async fn call(
    service: &Arc<Service>,
    project: &Project,
    tool: String,
    input: String,
) -> Result<ExitCode, Error> {
    let Called { outcome, result } = service.call(&project.path, project.mode, tool, input).await?;
    write_line(&result.text);
    for image in result.images {
        write_line(&format!("[{}]", image.split(';').next().unwrap_or_default().trim_start_matches("data:")));
    }
    Ok(if outcome.status == CallStatus::Succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub async fn tools(service: &Arc<Service>, project: &Project, json: bool) -> Result<ExitCode, Error> {
    let tools = service.list_tools(&project.path).await?;
    if json {
        write_json(&format!("{:#}\n", serde_json::json!(tools)));
        return Ok(ExitCode::SUCCESS);
    }
    let width = tools.iter().map(|tool| tool.name.len()).max().unwrap_or(0);
    for tool in tools {
        let about = match tool.left_out {
            Some(reason) => format!("left out: {reason}"),
            None if tool.deferred => format!("   deferred  {}", first_sentence(&tool.description)),
            None => format!("{:>4} tokens  {}", tool.tokens, first_sentence(&tool.description)),
        };
        write_line(&format!("{:width$}  {about}", tool.name));
    }
    Ok(ExitCode::SUCCESS)
}

fn first_sentence(description: &str) -> String {
    let line = description.lines().next().unwrap_or_default();
    belay_text::shorten(line.split_inclusive(". ").next().unwrap_or_default().trim_end(), 90)
}
