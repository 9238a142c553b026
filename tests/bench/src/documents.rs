//! Pictures, PDFs, notebooks and web pages to measure on.

use std::io::Cursor;

use lopdf::{Document, Object, Stream, dictionary};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::trees::source_file;

pub const SENTENCE: &str = "The ledger is reconciled once a day, after the last entry has been posted.";

/// Flat areas with fine detail between them, as in a screenshot.
pub fn picture(width: u32, height: u32) -> Vec<u8> {
    let pixel =
        |x: u32, y: u32| image::Rgb([if y % 20 < 10 && (x * x + y) % 7 < 3 { 30_u8 } else { 240 }; 3]);
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_fn(width, height, pixel).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

pub fn pdf(pages: usize) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let drawing = format!("BT /F 9 Tf 50 750 Td {} ET", format!("({SENTENCE}) Tj 0 -12 Td ").repeat(50));
    let page = |_| {
        let content = document.add_object(Stream::new(dictionary! {}, drawing.clone().into()));
        Object::from(
            document.add_object(dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => content}),
        )
    };
    let kids = Vec::from_iter((0..pages).map(page));
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier"};
    let resources = document.add_object(dictionary! {"Font" => dictionary! {"F" => font}});
    let count = pages as i64;
    document.set_object(
        tree,
        dictionary! {"Type" => "Pages", "Kids" => kids, "Count" => count, "Resources" => resources},
    );
    let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

pub fn notebook(cells: usize) -> String {
    let outputs = json!([{"output_type": "display_data", "data": {"image/png": "A".repeat(20_000)}}]);
    let cell = |number| json!({"cell_type": "code", "source": source_file(number, 3), "outputs": outputs});
    json!({"cells": Vec::from_iter((0..cells).map(cell))}).to_string()
}

/// Serves a page of about so many kilobytes on loopback, and returns its address.
pub fn web_page(kilobytes: usize) -> String {
    let section =
        format!("<h2>Part</h2><ul>{}</ul>", format!("<li><a href=/a>Note</a> {SENTENCE}</li>").repeat(10));
    let body = format!("<html><body><main>{}</main></body></html>", section.repeat(kilobytes));
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close";
    let response = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (address, listener) = (listener.local_addr().unwrap(), TcpListener::from_std(listener).unwrap());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut socket).lines();
            while lines.next_line().await.is_ok_and(|line| line.is_some_and(|line| !line.is_empty())) {}
            socket.write_all(response.as_bytes()).await.ok();
        }
    });
    format!("http://{address}/")
}
