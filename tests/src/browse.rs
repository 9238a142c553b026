//! The little of a browser that signing in to a loopback server needs.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// Follows redirects, and gives the last page.
pub async fn browse(url: &str) -> String {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    assert!(host.starts_with("127.0.0.1:") || host.starts_with("localhost:"), "{url} is not on loopback");
    let (mut socket, mut page) = (tokio::net::TcpStream::connect(host).await.unwrap(), String::new());
    let request = format!("GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    socket.write_all(request.as_bytes()).await.unwrap();
    socket.read_to_string(&mut page).await.unwrap();
    let mut headers = page.lines().filter_map(|line| line.split_once(": "));
    match headers.find(|(name, _)| name.eq_ignore_ascii_case("location")) {
        Some((_, next)) => Box::pin(browse(next)).await,
        None => page,
    }
}
