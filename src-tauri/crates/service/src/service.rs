//! Starting and ending the service.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::{Feed, Shared};
use belay_os::launch::Environment;
use belay_output::Spills;
use belay_protocol::{ConversationId, Event};
use belay_store::Store;
use belay_undo::History;
use parking_lot::Mutex;

use crate::conversations::OpenConversation;
use crate::evals::Evals;
use crate::folders::Folders;
use crate::models::Models;
use crate::projects::OpenProject;
use crate::settings::UserSettings;
use crate::{Events, FrontEnd, Options, Result, storage};

pub struct Service {
    pub(crate) options: Options,
    pub(crate) front_end: FrontEnd,
    /// The folder named on the command line. `--trust` is for this one alone.
    pub(crate) start_folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    pub(crate) folders: Folders,
    pub(crate) shared: Arc<Shared>,
    pub(crate) versions: History,
    pub(crate) models: Models,
    pub(crate) evals: Evals,
    pub(crate) projects: Mutex<HashMap<String, Arc<OpenProject>>>,
    pub(crate) conversations: Mutex<HashMap<ConversationId, Arc<OpenConversation>>>,
}

impl Service {
    /// `environment` is the one that the app was started with.
    pub fn start(
        options: Options,
        front_end: FrontEnd,
        folder: Option<PathBuf>,
        environment: Environment,
    ) -> Result<(Arc<Self>, Events)> {
        let folders = Folders::find(&environment)?;
        // A mistake in the file is reported when the model is chosen.
        let limits = UserSettings::read(&folders.user_settings()).unwrap_or_default().storage;
        let journal = folders.data.join("journal");
        belay_os::save::mend(&journal).ok();
        let (feed, receiver) = Feed::new();
        let locks = folders.data.join("locks");
        let shared = Shared {
            store: Store::open(&folders.data.join("database/belay.db"), || highest_claimed(&locks))?,
            feed,
            writers: Default::default(),
            spills: Arc::new(Spills::new(folders.outputs(), limits.output_caps())),
            journal,
            locks,
        };
        let service = Self {
            versions: History::open(&folders.data, limits.undo_limits()).map_err(storage)?,
            start_folder: folder.map(|folder| dunce::canonicalize(&folder).unwrap_or(folder)),
            models: Models::new(&options),
            options,
            front_end,
            environment,
            folders,
            shared: Arc::new(shared),
            evals: Evals::default(),
            projects: Mutex::default(),
            conversations: Mutex::default(),
        };
        Ok((Arc::new(service), Events::new(receiver)))
    }

    /// If quitting would end turns or jobs, says no, and has the window ask the person.
    pub fn may_quit(&self) -> bool {
        let running_in = |open: Arc<OpenConversation>| {
            let turn = open.session.is_at_work().then(|| open.session.view().title);
            turn.into_iter()
                .chain(open.shell.jobs().into_iter().filter(|job| job.running).map(|job| job.command))
        };
        let mut running: Vec<_> = self.open_conversations().into_iter().flat_map(running_in).collect();
        running.extend(self.evals.running_tasks());
        let may_quit = running.is_empty();
        if !may_quit {
            self.shared.feed.emit(Event::QuitAsked { running });
        }
        may_quit
    }

    /// Stops every turn, job and server, and removes what the tour and the Tools page have left.
    pub async fn shut_down(&self) {
        self.evals.stop_all().await;
        let conversations = self.open_conversations();
        conversations.iter().for_each(|open| open.session.stop());
        for open in conversations {
            open.close().await;
            let is_scratch = self.front_end == FrontEnd::Window && open.session.view().trial;
            if is_scratch || open.project.tour.is_some() {
                self.delete_conversation(open.session.id).await.ok();
            }
        }
        self.conversations.lock().clear();
        let projects = std::mem::take(&mut *self.projects.lock());
        projects.values().for_each(|open| open.close());
        futures::future::join_all(projects.values().map(|open| open.servers.end())).await;
    }

    pub(crate) fn open_conversations(&self) -> Vec<Arc<OpenConversation>> {
        self.conversations.lock().values().cloned().collect()
    }
}

/// A conversation is claimed before anything is filed under its id, and its lock stays until it is deleted.
fn highest_claimed(locks: &Path) -> ConversationId {
    let entries = std::fs::read_dir(locks).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).max().unwrap_or(0)
}
