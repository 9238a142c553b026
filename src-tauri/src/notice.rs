//! Tells the person, through the system, what happened while they looked elsewhere.

use tauri::{Manager, UserAttentionType, WebviewWindow};

pub fn show(window: &WebviewWindow, title: &str, body: &str) {
    if window.is_focused().unwrap_or(false) {
        return;
    }
    window.request_user_attention(Some(UserAttentionType::Informational)).ok();
    let mut notification = notify_rust::Notification::new();
    notification.appname("Belay").icon("belay-desktop").summary(title).body(body);
    let identifier = &window.config().identifier;
    #[cfg(windows)]
    notification.app_id(identifier);
    #[cfg(target_os = "macos")]
    notify_rust::set_application(identifier).ok();
    #[cfg(not(any(windows, target_os = "macos")))]
    notification.hint(notify_rust::Hint::DesktopEntry(identifier.clone()));
    // Not on the runtime: showing blocks. Where the desktop has no notifications, the call for attention remains.
    std::thread::spawn(move || notification.show().map(drop).ok());
}
