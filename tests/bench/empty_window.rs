//! A Tauri window with nothing in it: the floor for Belay's start-up and memory.

use tauri::{WebviewUrl, WebviewWindowBuilder};

fn main() -> tauri::Result<()> {
    // As Belay does, so that the two are measured alike.
    if !std::path::Path::new("/dev/dri").exists() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("WEBKIT_DISABLE_COMPOSITING_MODE", "1") };
    }
    let page = "<main><textarea aria-label=Message></textarea></main>
        <script>requestAnimationFrame(() => performance.mark('ready'))</script>";
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", move |_, _| {
            let mut response = tauri::http::Response::new(page.as_bytes());
            response.headers_mut().insert("content-type", tauri::http::HeaderValue::from_static("text/html"));
            response
        })
        .setup(|app| {
            let url = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "main", url).inner_size(1280.0, 820.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
