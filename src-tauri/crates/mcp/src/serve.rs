//! Offers tools to another agent, on standard input and output.

use std::sync::Arc;

use belay_protocol::{ModelView, ToolListing};
use futures::future::BoxFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use crate::explain;

pub trait Toolbox: Send + Sync + 'static {
    fn tools(&self) -> Result<Vec<(ToolListing, Hints)>, String>;

    fn call(
        &self,
        tool: String,
        input: Value,
        cancel: CancellationToken,
    ) -> BoxFuture<'_, Result<Answered, String>>;
}

/// A tool's annotations.
#[derive(Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    pub open_world: bool,
}

pub struct Answered {
    pub result: ModelView,
    pub failed: bool,
}

/// Returns when the client closes the input.
pub async fn serve(
    toolbox: Arc<dyn Toolbox>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), String> {
    match Handler(toolbox).serve((input, output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| explain(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(explain(&error)),
    }
}

struct Handler(Arc<dyn Toolbox>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("belay", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |(listing, Hints { read_only, open_world }): (ToolListing, Hints)| {
            let hints =
                ToolAnnotations::new().read_only(read_only).destructive(!read_only).idempotent(read_only);
            let schema = listing.schema.as_object().cloned().unwrap_or_default();
            Tool::new(listing.name, listing.description, schema)
                .with_annotations(hints.open_world(open_world))
        };
        let tools = self.0.tools().map_err(|why| ErrorData::internal_error(why, None))?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let input = Value::Object(request.arguments.unwrap_or_default());
        let answered = self.0.call(request.name.into_owned(), input, context.ct).await;
        let Answered { result, failed } = answered.map_err(|why| ErrorData::internal_error(why, None))?;
        let images = result.images.iter().filter_map(|url| url.strip_prefix("data:")?.split_once(";base64,"));
        let images = images.map(|(media_type, data)| ContentBlock::image(data, media_type));
        let content = [ContentBlock::text(&result.text)].into_iter().chain(images).collect();
        Ok(CallToolResponse::Complete(if failed {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        }))
    }
}
