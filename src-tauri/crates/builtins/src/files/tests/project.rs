//! The bench, with short ways to call the file tools.

use std::path::PathBuf;
use std::sync::Arc;

use belay_protocol::message::Image;
use belay_tools::{AnyTool, erase};
use serde_json::{Value, json};

use crate::bench::{Bench, Called};
use crate::{edit::Edit, glob::Glob, grep::Grep, read::Read, write::Write};

pub struct Project(pub Bench);

pub fn tool(name: &str) -> Arc<dyn AnyTool> {
    [erase(Edit), erase(Glob), erase(Grep), erase(Read), erase(Write)]
        .into_iter()
        .find(|tool| tool.name() == name)
        .unwrap()
}

impl Project {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let bench = Bench::new();
        for (name, content) in files {
            bench.write(name, content);
        }
        Self(bench)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.project.join(name)
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        self.0.read(name)
    }

    fn called(&self, name: &str, input: Value) -> Called {
        tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap()
            .block_on(self.0.call(&*tool(name), input))
    }

    pub fn call(&self, name: &str, input: Value) -> Result<String, String> {
        let Called { text, failed, .. } = self.called(name, input);
        if failed { Err(text) } else { Ok(text) }
    }

    pub fn read(&self, path: &str) -> Result<String, String> {
        self.call("Read", json!({"file_path": path}))
    }

    pub fn images(&self, path: &str) -> Vec<Image> {
        self.called("Read", json!({"file_path": path})).images
    }

    pub fn write(&self, path: &str, content: &str) -> Result<String, String> {
        self.call("Write", json!({"file_path": path, "content": content}))
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<String, String> {
        self.call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
    }

    pub fn glob(&self, pattern: &str) -> String {
        self.call("Glob", json!({"pattern": pattern})).unwrap().replace('\\', "/")
    }

    pub fn grep(&self, input: Value) -> String {
        self.call("Grep", input).unwrap().replace('\\', "/")
    }
}
