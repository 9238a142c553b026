//! The evaluation workbench.

use belay_protocol::{EvalReply, EvalRequest};

use crate::{Result, Service, invalid};

impl Service {
    pub async fn eval(&self, _: &str, _: Option<&str>, _: EvalRequest) -> Result<EvalReply> {
        Err(invalid("This build has no evaluation workbench."))
    }
}
