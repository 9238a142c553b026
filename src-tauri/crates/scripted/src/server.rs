//! The server: takes requests, records them and plays the script.

use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use crate::http::{Connection, Request};
use crate::received::{Received, Wire};
use crate::render::{Action, render};
use crate::reply::{Plain, Reply, http_error};
use crate::rules;

/// Listens until it is dropped.
pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
    listening: JoinHandle<()>,
}

type Script = Box<dyn FnMut(&Received) -> Reply + Send>;

struct Shared {
    script: Mutex<Script>,
    requests: watch::Sender<Vec<Arc<Received>>>,
    forgets: AtomicBool,
    pages: Mutex<HashMap<String, Value>>,
    other_paths: Mutex<Vec<String>>,
}

impl ScriptedModel {
    /// Gives the replies in order, and a 400 once they have run out.
    pub async fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies: VecDeque<_> = replies.into_iter().collect();
        Self::answering(move |_| {
            replies.pop_front().unwrap_or_else(|| refusal("the script has no more replies"))
        })
        .await
    }

    /// # Panics
    /// If no port on loopback can be opened.
    pub async fn answering(script: impl FnMut(&Received) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port on loopback");
        let address = listener.local_addr().expect("a bound socket has an address");
        let shared = Arc::new(Shared {
            script: Mutex::new(Box::new(script)),
            requests: watch::Sender::default(),
            forgets: AtomicBool::new(false),
            pages: Mutex::default(),
            other_paths: Mutex::default(),
        });
        Self { address, listening: tokio::spawn(listen(listener, shared.clone())), shared }
    }

    /// Without `/v1`.
    pub fn base_url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Answers a path that is no model call, such as `/v1/models`. Any other gets a 404.
    pub fn serve(&self, path: &str, page: Value) {
        self.shared.pages.lock().insert(path.to_owned(), page);
    }

    /// Each request holds the whole conversation, so a long one would fill the memory. Numbers go on counting.
    pub fn keep_only_the_last_request(&self) {
        self.shared.forgets.store(true, Ordering::Relaxed);
    }

    /// The model calls so far, rejected ones too.
    pub fn requests(&self) -> Vec<Arc<Received>> {
        self.shared.requests.borrow().clone()
    }

    /// The paths of the requests that were no model calls.
    pub fn other_paths(&self) -> Vec<String> {
        self.shared.other_paths.lock().clone()
    }

    pub async fn wait_for_requests(&self, count: usize) -> Vec<Arc<Received>> {
        // This fails only without a sender, and `self` holds one.
        let _ = self.shared.requests.subscribe().wait_for(|requests| count_of(requests) >= count).await;
        self.requests()
    }

    /// Each request was valid, and starts with all of the one before it, cache markers aside.
    #[track_caller]
    pub fn assert_append_only(&self) {
        let requests = self.requests();
        for request in &requests {
            assert_eq!(request.rejection, None, "request {} was rejected", request.number);
        }
        for pair in requests.windows(2) {
            if let Err(change) = rules::check_extends(&pair[0], &pair[1]) {
                panic!("request {} does not extend the one before it: {change}", pair[1].number);
            }
        }
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

/// With those that were not kept.
fn count_of(requests: &[Arc<Received>]) -> usize {
    requests.last().map_or(0, |last| last.number + 1)
}

fn refusal(message: &str) -> Reply {
    http_error(
        400,
        json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}}),
        &[],
    )
}

async fn listen(listener: TcpListener, shared: Arc<Shared>) {
    // Dropping the set closes every connection.
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        connections.spawn(converse(socket, shared.clone()));
    }
}

async fn converse(socket: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    let mut connection = Connection::new(socket)?;
    loop {
        let request = connection.read().await?;
        match Wire::of(&request.path) {
            Some(wire) => {
                let (request, reply) = shared.take(wire, request);
                play(&mut connection, &request, &reply).await?;
            }
            None => connection.queue_plain(&shared.page(request.path)),
        }
        connection.flush().await?;
    }
}

impl Shared {
    fn take(&self, wire: Wire, Request { path, headers, body }: Request) -> (Arc<Received>, Reply) {
        let received = Instant::now();
        let mut script = self.script.lock();
        let mut request = Received {
            number: count_of(&self.requests.borrow()),
            wire,
            path,
            headers,
            size: body.len(),
            body: serde_json::from_slice(&body).unwrap_or_default(),
            received,
            rejection: None,
            ended: OnceLock::new(),
        };
        request.rejection = rules::check(&request).err();
        let reply = request.rejection.as_deref().map_or_else(|| script(&request), refusal);
        let request = Arc::new(request);
        self.requests.send_modify(|requests| {
            if self.forgets.load(Ordering::Relaxed) {
                requests.clear();
            }
            requests.push(request.clone());
        });
        (request, reply)
    }

    fn page(&self, path: String) -> Plain {
        let (status, body) = match self.pages.lock().get(&path) {
            Some(page) => (200, page.to_string()),
            None => {
                (404, json!({"error": {"type": "not_found_error", "message": "no such path"}}).to_string())
            }
        };
        self.other_paths.lock().push(path);
        Plain { status, body, headers: Vec::new() }
    }
}

/// Leaves the reply's last bytes queued, so that its end is on record before a client can see it.
async fn play(connection: &mut Connection, request: &Received, reply: &Reply) -> io::Result<()> {
    if let Some(plain) = &reply.plain {
        connection.queue_plain(plain);
    } else {
        let lines = request.wire == Wire::Ollama;
        connection.queue_stream_head(if lines { "application/x-ndjson" } else { "text/event-stream" });
        for action in render(request, reply) {
            perform(connection, action, reply).await?;
        }
        connection.queue_chunk(&[]);
    }
    request.ended.get_or_init(Instant::now);
    Ok(())
}

async fn perform(connection: &mut Connection, action: Action, reply: &Reply) -> io::Result<()> {
    match action {
        Action::Send(bytes) => {
            if let Some(pause) = reply.pace {
                connection.flush().await?;
                tokio::time::sleep(pause).await;
            }
            bytes.chunks(reply.split.unwrap_or(usize::MAX)).for_each(|chunk| connection.queue_chunk(chunk));
            Ok(())
        }
        Action::Stall(gate) => {
            connection.flush().await?;
            if gate.pass(connection.hung_up()).await {
                Ok(())
            } else {
                Err(ErrorKind::ConnectionReset.into())
            }
        }
        Action::Drop => {
            connection.flush().await?;
            Err(ErrorKind::ConnectionAborted.into())
        }
    }
}
