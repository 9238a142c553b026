//! Signing in to a server with OAuth, and keeping its tokens.

use std::sync::Arc;
use std::time::Duration;

use belay_tools::blocking;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use reqwest::Client;
use rmcp::transport::auth::OAuthClientConfig;
use rmcp::transport::{
    AuthClient, AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    StoredCredentials,
};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::config::Config;
use crate::log::Log;
use crate::{Surroundings, explain, http};

const CALLBACK: &str = "/callback";
/// A browser opens connections ahead of need, and may send nothing on them.
const REQUEST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_REQUEST: u64 = 64 << 10;

/// The person's standing with one server.
pub(crate) struct Account {
    surroundings: Arc<dyn Surroundings>,
    log: Arc<Log>,
    signed_in: Mutex<Option<(Vault, AuthClient<Client>)>>,
    /// What the server said when it last refused.
    pub challenge: Mutex<Option<String>>,
}

impl Account {
    pub fn new(surroundings: Arc<dyn Surroundings>, log: Arc<Log>) -> Arc<Self> {
        Arc::new(Self { surroundings, log, signed_in: Mutex::default(), challenge: Mutex::default() })
    }

    /// A client that sends and renews tokens, if there are any.
    pub async fn client(
        &self,
        config: &Config,
        plain: &Client,
    ) -> Result<Option<AuthClient<Client>>, String> {
        if config.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            return Ok(None);
        }
        let vault = self.vault(config);
        if let Some((_, client)) =
            self.signed_in.lock().as_ref().filter(|(used, _)| used.account == vault.account)
        {
            return Ok(Some(client.clone()));
        }
        let Some(stored) = vault.open().await else { return Ok(None) };
        let restore = async {
            let mut manager = manager(config, &vault).await?;
            if !manager.initialize_from_store().await? {
                return Ok(None);
            }
            if let Some(secret) = &config.oauth.client_secret {
                let client = OAuthClientConfig::new(stored.client_id, &config.url);
                manager.configure_client(client.with_client_secret(secret))?;
            }
            Ok(Some(AuthClient::new(plain.clone(), manager)))
        };
        let client = restore.await.map_err(|error: AuthError| explain(&error))?;
        *self.signed_in.lock() = client.clone().map(|client| (vault, client));
        Ok(client)
    }

    /// The page to open, and what resolves once the person has signed in there.
    pub async fn begin(
        self: &Arc<Self>,
        config: &Config,
    ) -> Result<(String, BoxFuture<'static, ()>), String> {
        let plain = http::client(config).await?;
        let cannot_listen = |error| format!("Belay cannot listen for the answer: {error}");
        let listener =
            TcpListener::bind(("127.0.0.1", config.oauth.callback_port)).await.map_err(cannot_listen)?;
        // Claude Code's entries register this form along with a fixed port.
        let host = if config.oauth.callback_port == 0 { "127.0.0.1" } else { "localhost" };
        let origin = format!("http://{host}:{}", listener.local_addr().map_err(cannot_listen)?.port());
        let vault = self.vault(config);
        let session = self.session(config, &vault, &origin).await.map_err(|error| explain(&error))?;
        let page = http::web_address(&session.auth_url)?.to_string();
        let this = self.clone();
        let finish = async move {
            while let Ok((browser, _)) = listener.accept().await {
                if this.take_answer(browser, &session, &origin).await {
                    *this.signed_in.lock() = Some((vault, AuthClient::new(plain, session.auth_manager)));
                    return;
                }
            }
        };
        Ok((page, Box::pin(finish)))
    }

    async fn session(
        &self,
        config: &Config,
        vault: &Vault,
        origin: &str,
    ) -> Result<AuthorizationSession, AuthError> {
        let mut manager = manager(config, vault).await?;
        let challenge = self.challenge.lock().clone();
        let found = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?;
        manager.set_metadata(found.metadata);
        let mut scopes: Vec<_> = config.oauth.scopes.split_whitespace().map(String::from).collect();
        if scopes.is_empty() {
            scopes = manager.select_initial_scopes(&[]).await;
            // Asking for more must not lose what was granted.
            let granted = self.signed_in.lock().as_ref().and_then(|(old, _)| old.held.lock().clone());
            scopes.extend(granted.into_iter().flat_map(|old| old.granted_scopes));
            scopes.sort();
            scopes.dedup();
        }
        let mut request = AuthorizationRequest::new(format!("{origin}{CALLBACK}")).with_client_name("Belay");
        request.scopes = scopes;
        request.client_id = config.oauth.client_id.clone();
        request.client_secret = config.oauth.client_secret.clone();
        request.client_metadata_url = config.oauth.client_metadata_url.clone();
        AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)
    }

    /// Whether this request of the browser's completed the sign-in.
    async fn take_answer(
        &self,
        mut browser: TcpStream,
        session: &AuthorizationSession,
        origin: &str,
    ) -> bool {
        let read_target = async {
            let mut lines = BufReader::new((&mut browser).take(LONGEST_REQUEST)).lines();
            let first = lines.next_line().await.ok()??;
            while !lines.next_line().await.ok()??.is_empty() {}
            first.split(' ').nth(1).filter(|target| target.starts_with(CALLBACK)).map(String::from)
        };
        let Ok(Some(target)) = timeout(REQUEST_WAIT, read_target).await else { return false };
        let outcome = session.handle_callback_url(&format!("{origin}{target}")).await;
        let words = match &outcome {
            Ok(_) => "You are signed in, and can go back to Belay.".to_owned(),
            Err(error) => self.log.tidy(&format!("Signing in failed: {}", explain(error))),
        };
        self.log.print(&format!("(Belay) {words}"));
        let head =
            "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff";
        let page = format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{words}", words.len());
        browser.write_all(page.as_bytes()).await.ok();
        outcome.is_ok()
    }

    fn vault(&self, config: &Config) -> Vault {
        // The address may itself hold a key, and the names in a keychain are no secret.
        let account = format!("mcp-{}", &blake3::hash(config.url.as_bytes()).to_hex()[..32]);
        Vault {
            account,
            held: Arc::default(),
            surroundings: self.surroundings.clone(),
            log: self.log.clone(),
        }
    }
}

/// A company's sign-in server often has a private address.
async fn manager(config: &Config, vault: &Vault) -> Result<AuthorizationManager, AuthError> {
    let mut manager = AuthorizationManager::new_allowing_private_addresses(config.url.as_str()).await?;
    manager.set_credential_store(vault.clone());
    Ok(manager)
}

/// Tokens in memory, with a copy in the keychain where there is one.
#[derive(Clone)]
struct Vault {
    account: String,
    held: Arc<Mutex<Option<StoredCredentials>>>,
    surroundings: Arc<dyn Surroundings>,
    log: Arc<Log>,
}

impl Vault {
    async fn open(&self) -> Option<StoredCredentials> {
        let this = self.clone();
        let saved = blocking(move || this.surroundings.read_keychain(&this.account)).await?;
        let credentials: Option<StoredCredentials> = serde_json::from_str(&saved).ok()?;
        self.hold(credentials.clone());
        credentials
    }

    fn hold(&self, credentials: Option<StoredCredentials>) {
        let tokens = json!(credentials.as_ref().map(|credentials| &credentials.token_response));
        let token = |name: &&str| tokens[*name].as_str().map(String::from);
        self.surroundings.add_secrets(["access_token", "refresh_token"].iter().filter_map(token).collect());
        *self.held.lock() = credentials;
    }

    async fn keep(&self, credentials: Option<StoredCredentials>) -> Result<(), AuthError> {
        let (this, text) = (self.clone(), json!(credentials).to_string());
        self.hold(credentials);
        if let Err(why) = blocking(move || this.surroundings.save_in_keychain(&this.account, &text)).await {
            self.log.print(&format!("(Belay) {why} The sign-in lasts until Belay quits."));
        }
        Ok(())
    }
}

#[async_trait::async_trait]
impl CredentialStore for Vault {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.held.lock().clone())
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.keep(Some(credentials)).await
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.keep(None).await
    }
}
