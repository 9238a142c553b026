//! Short ways to script the common calls.

use belay_scripted::{Reply, reply};
use serde_json::json;

pub trait Calls {
    fn read(self, path: &str) -> Reply;
    fn write(self, path: &str, content: &str) -> Reply;
    fn edit(self, path: &str, old: &str, new: &str) -> Reply;
    fn bash(self, command: &str) -> Reply;
}

impl Calls for Reply {
    fn read(self, path: &str) -> Reply {
        self.call("Read", json!({"file_path": path}))
    }

    fn write(self, path: &str, content: &str) -> Reply {
        self.call("Write", json!({"file_path": path, "content": content}))
    }

    fn edit(self, path: &str, old: &str, new: &str) -> Reply {
        self.call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
    }

    fn bash(self, command: &str) -> Reply {
        self.call("Bash", json!({"command": command}))
    }
}

pub fn read(path: &str) -> Reply {
    reply().read(path)
}

pub fn write(path: &str, content: &str) -> Reply {
    reply().write(path, content)
}

pub fn edit(path: &str, old: &str, new: &str) -> Reply {
    reply().edit(path, old, new)
}

pub fn bash(command: &str) -> Reply {
    reply().bash(command)
}
