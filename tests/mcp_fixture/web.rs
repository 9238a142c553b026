//! The fixture over HTTP, with an authorization server that approves at once.

use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::handler::Fixture;
use crate::has;

const ACCESS_TOKEN: &str = "access-7Hq2Lm9Xw4Rv8Tz1";

type Mcp = StreamableHttpService<Fixture, LocalSessionManager>;
type Answer = Response<BoxBody<Bytes, Infallible>>;

pub async fn serve() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin: &str = format!("http://{}", listener.local_addr().unwrap()).leak();
    println!("{origin}/mcp");
    let fixture = Fixture::default();
    let mcp = Mcp::new(move || Ok(fixture.clone()), Arc::default(), Default::default());
    while let Ok((stream, _)) = listener.accept().await {
        let mcp = mcp.clone();
        let service = hyper::service::service_fn(move |request| route(request, mcp.clone(), origin));
        tokio::spawn(
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service),
        );
    }
}

async fn route(request: Request<Incoming>, mcp: Mcp, origin: &str) -> Result<Answer, Infallible> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let as_json = ("content-type", "application/json");
    Ok(match request.uri().path() {
        "/mcp" if has("oauth") && header("authorization") != format!("Bearer {ACCESS_TOKEN}") => {
            let challenge = format!("Bearer resource_metadata=\"{origin}/resource\"");
            answer(401, ("www-authenticate", &challenge), Value::Null)
        }
        "/mcp" if has("legacy") && header("mcp-method") == "server/discover" => {
            let error = json!({"code": -32000, "message": "Bad Request: Server not initialized"});
            answer(400, as_json, json!({"jsonrpc": "2.0", "id": null, "error": error}))
        }
        "/mcp" if has("silent") && header("mcp-method") == "server/discover" => std::future::pending().await,
        "/mcp" => mcp.handle(request).await,
        "/resource" => answer(
            200,
            as_json,
            json!({"resource": format!("{origin}/mcp"), "authorization_servers": [origin]}),
        ),
        "/.well-known/oauth-authorization-server" => {
            let metadata = json!({
                "issuer": origin,
                "authorization_endpoint": format!("{origin}/authorize"),
                "token_endpoint": format!("{origin}/token"),
                "registration_endpoint": format!("{origin}/register"),
                "response_types_supported": ["code"],
                "code_challenge_methods_supported": ["S256"],
            });
            answer(200, as_json, metadata)
        }
        "/register" => answer(201, as_json, json!({"client_id": "belay-test", "redirect_uris": []})),
        "/authorize" => {
            let page = reqwest::Url::parse(&format!("{origin}{}", request.uri())).unwrap();
            let field = |name| page.query_pairs().find(|(key, _)| key == name).unwrap().1;
            let back = format!("{}?code=granted&state={}", field("redirect_uri"), field("state"));
            answer(302, ("location", &back), Value::Null)
        }
        "/token" => {
            let form = String::from_utf8(request.collect().await.unwrap().to_bytes().into()).unwrap();
            let renews = form.contains("refresh_token=renewal");
            assert!(
                renews
                    || ["code=granted", "code_verifier=", "resource="].iter().all(|part| form.contains(part))
            );
            let token = if renews { ACCESS_TOKEN } else { "already-revoked" };
            answer(
                200,
                as_json,
                json!({"access_token": token, "refresh_token": "renewal", "token_type": "Bearer"}),
            )
        }
        _ => answer(404, as_json, Value::Null),
    })
}

fn answer(status: u16, (name, value): (&str, &str), body: Value) -> Answer {
    Response::builder().status(status).header(name, value).body(Full::from(body.to_string()).boxed()).unwrap()
}
