//! `belay doctor`.

use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::Error;
use belay_service::{Finding, Service};

use crate::terminal::write_line;

pub async fn examine(service: &Arc<Service>) -> Result<ExitCode, Error> {
    let findings = service.examine(&service.open_folder(".".as_ref())?.path).await?;
    for Finding { subject, verdict } in &findings {
        match verdict {
            Ok(found) => write_line(&format!("✓ {subject}: {found}")),
            Err(cure) => write_line(&format!("✗ {subject}: {cure}")),
        }
    }
    Ok(if findings.iter().all(|finding| finding.verdict.is_ok()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
