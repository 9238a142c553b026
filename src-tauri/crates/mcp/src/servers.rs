//! A project's servers, kept in step with the files that name them.

use std::path::PathBuf;
use std::sync::Arc;

use belay_protocol::{ServerLog, ServerView};
use belay_tools::{AnyTool, erase};
use futures::future::join_all;
use parking_lot::Mutex;

use crate::catalog::Catalog;
use crate::resources::Resources;
use crate::server::Server;
use crate::tool::ServerTool;
use crate::{Sources, Surroundings};

pub struct Servers {
    surroundings: Arc<dyn Surroundings>,
    loading: Mutex<()>,
    /// Absent once they have been ended for good.
    current: Mutex<Option<Vec<Arc<Server>>>>,
    /// The catalogs that the version stands for.
    version: Mutex<(u64, Vec<Arc<Catalog>>)>,
}

impl Servers {
    pub fn new(surroundings: Arc<dyn Surroundings>) -> Self {
        Self {
            surroundings,
            current: Mutex::new(Some(Vec::new())),
            version: Mutex::default(),
            loading: Mutex::default(),
        }
    }

    /// Starts and ends servers in the background. One whose entry is unchanged goes on.
    pub fn load<'a>(&self, sources: impl FnOnce() -> Sources<'a>) {
        // One at a time, so that an older reading of the folder's trust never wins.
        let _loading = self.loading.lock();
        let sources = sources();
        let entries = sources.entries();
        if entries.iter().any(|entry| entry.barred.is_none() && entry.folder == sources.neutral_folder) {
            // If this fails, so does the server, with the reason.
            std::fs::create_dir_all(&sources.neutral_folder).ok();
        }
        let mut current = self.current.lock();
        let Some(servers) =
            current.as_mut().filter(|servers| !servers.iter().map(|server| &server.entry).eq(&entries))
        else {
            return;
        };
        let before = std::mem::take(servers);
        before.iter().filter(|server| !entries.contains(&server.entry)).for_each(|server| server.stop());
        for entry in entries {
            servers.push(match before.iter().find(|server| server.entry.name == entry.name).cloned() {
                Some(same) if same.entry == entry => same,
                former => Server::start(entry, former, self.surroundings.clone()),
            });
        }
        drop(current);
        self.surroundings.changed();
    }

    /// Waits until none is starting.
    pub async fn settled(&self) {
        join_all(self.all().iter().map(|server| server.settled())).await;
    }

    pub async fn end(&self) {
        let servers = self.current.lock().take().unwrap_or_default();
        servers.iter().for_each(|server| server.stop());
        join_all(servers.iter().map(|server| server.ended())).await;
    }

    pub fn views(&self) -> Vec<ServerView> {
        self.all().iter().map(|server| server.view()).collect()
    }

    pub fn tools(&self) -> Vec<Arc<dyn AnyTool>> {
        let (mut tools, mut servers) = (Vec::<Arc<dyn AnyTool>>::new(), self.all());
        for server in &servers {
            for definition in server.catalog().tools.iter().cloned() {
                tools.push(Arc::new(ServerTool { server: server.clone(), definition }));
            }
        }
        servers.retain(|server| server.catalog().has_resources);
        if !servers.is_empty() {
            tools.push(erase(Resources { servers }));
        }
        tools
    }

    /// Changes whenever `tools` would give others.
    pub fn tools_version(&self) -> u64 {
        let (version, known) = &mut *self.version.lock();
        let now: Vec<_> = self.all().iter().map(|server| server.catalog()).collect();
        if !now.iter().map(Arc::as_ptr).eq(known.iter().map(Arc::as_ptr)) {
            (*version, *known) = (*version + 1, now);
        }
        *version
    }

    pub fn log(&self, name: &str) -> Result<ServerLog, String> {
        Ok(self.find(name)?.log.read())
    }

    /// The file of Belay's own that holds the server's entry.
    pub fn own_file(&self, name: &str) -> Result<PathBuf, String> {
        let entry = &self.find(name)?.entry;
        let foreign =
            || format!("Belay does not change {}. Remove the server there.", entry.source.display());
        entry.removable.then(|| entry.source.clone()).ok_or_else(foreign)
    }

    /// If `reload` replaces the server, that is its restart.
    pub fn restart(&self, name: &str, reload: impl FnOnce()) -> Result<(), String> {
        let before = self.find(name)?;
        reload();
        before.restart();
        Ok(())
    }

    /// The page to open. The server connects once the person has signed in there.
    pub async fn sign_in(&self, name: &str) -> Result<String, String> {
        self.find(name)?.sign_in().await.map_err(|why| format!("Cannot sign in to {name}: {why}."))
    }

    pub(crate) fn all(&self) -> Vec<Arc<Server>> {
        self.current.lock().clone().unwrap_or_default()
    }

    fn find(&self, name: &str) -> Result<Arc<Server>, String> {
        let found = self.all().into_iter().find(|server| server.entry.name == name);
        found.ok_or_else(|| format!("There is no MCP server named {name}."))
    }
}
