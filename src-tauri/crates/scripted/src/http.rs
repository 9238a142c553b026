//! Just enough HTTP/1.1 to control every byte of an answer and when it leaves.

use std::collections::HashMap;
use std::io::{self, ErrorKind};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::reply::Plain;

pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub struct Connection {
    socket: TcpStream,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
}

impl Connection {
    pub fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        Ok(Self { socket, incoming: Vec::new(), outgoing: Vec::new() })
    }

    /// The body's size must be given in `content-length`.
    pub async fn read(&mut self) -> io::Result<Request> {
        let (head, path, headers) = loop {
            let mut slots = [httparse::EMPTY_HEADER; 96];
            let mut request = httparse::Request::new(&mut slots);
            if let httparse::Status::Complete(head) =
                request.parse(&self.incoming).map_err(io::Error::other)?
            {
                let headers: HashMap<_, _> = (request.headers.iter())
                    .map(|header| {
                        (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
                    })
                    .collect();
                break (head, request.path.unwrap_or_default().to_owned(), headers);
            }
            self.fill().await?;
        };
        let length = headers.get("content-length").map_or(Ok(0), |length| length.parse::<usize>());
        let end = head.saturating_add(length.map_err(io::Error::other)?);
        while self.incoming.len() < end {
            self.fill().await?;
        }
        let body = self.incoming[head..end].to_vec();
        self.incoming.drain(..end);
        Ok(Request { path, headers, body })
    }

    async fn fill(&mut self) -> io::Result<()> {
        self.incoming.reserve(64 * 1024);
        match self.socket.read_buf(&mut self.incoming).await? {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }

    pub async fn hung_up(&mut self) {
        while self.fill().await.is_ok() {}
    }

    pub fn queue_plain(&mut self, Plain { status, body, headers }: &Plain) {
        let mut head = format!("HTTP/1.1 {status} \r\ncontent-length: {}\r\n", body.len());
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            head.push_str("content-type: application/json\r\n");
        }
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        self.outgoing.extend_from_slice(format!("{head}\r\n{body}").as_bytes());
    }

    pub fn queue_stream_head(&mut self, content_type: &str) {
        let head =
            format!("HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n\r\n");
        self.outgoing.extend_from_slice(head.as_bytes());
    }

    /// An empty chunk ends the body.
    pub fn queue_chunk(&mut self, bytes: &[u8]) {
        self.outgoing.extend_from_slice(format!("{:x}\r\n", bytes.len()).as_bytes());
        self.outgoing.extend_from_slice(bytes);
        self.outgoing.extend_from_slice(b"\r\n");
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&std::mem::take(&mut self.outgoing)).await
    }
}
