//! OAuth, with a keychain of the test's own so that the developer's is left alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use belay_mcp::{Servers, Sources, Surroundings};
use belay_os::launch::Environment;
use belay_output::{MASK, Secrets};
use belay_permissions::Places;
use futures::future::BoxFuture;

use super::*;
use crate::assert_holds;

#[derive(Default)]
struct Machine {
    keychain: Option<Mutex<HashMap<String, String>>>,
    secrets: Mutex<Vec<String>>,
}

impl Surroundings for Machine {
    fn environment(&self) -> BoxFuture<'_, Environment> {
        Box::pin(async { Environment::new() })
    }

    fn secrets(&self) -> Arc<Secrets> {
        Arc::new(Secrets::new(self.secrets.lock().unwrap().clone()))
    }

    fn add_secrets(&self, values: Vec<String>) {
        self.secrets.lock().unwrap().extend(values);
    }

    fn read_keychain(&self, account: &str) -> Option<String> {
        self.keychain.as_ref()?.lock().unwrap().get(account).cloned()
    }

    fn save_in_keychain(&self, account: &str, value: &str) -> Result<(), String> {
        self.keychain.as_ref().ok_or("No keychain.")?.lock().unwrap().insert(account.into(), value.into());
        Ok(())
    }

    fn changed(&self) {}
}

async fn launch(machine: &Arc<Machine>, scratch: &Scratch) -> Servers {
    let Scratch { project, data, .. } = scratch;
    let places = Places {
        project: project.clone(),
        home: None,
        user_settings: data.join("settings.json"),
        private: Vec::new(),
        outputs: data.join("outputs"),
    };
    let servers = Servers::new(machine.clone());
    servers.load(|| Sources { places: &places, trusted: true, named: &[], neutral_folder: data.clone() });
    servers.settled().await;
    servers
}

#[tokio::test]
async fn a_sign_in_outlasts_the_app_only_where_there_is_a_keychain() {
    let (entry, _child) = http(&["oauth"]).await;
    let scratch = Scratch::default();
    scratch.write(".mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
    for has_keychain in [true, false] {
        let machine = Arc::new(Machine { keychain: has_keychain.then(Mutex::default), ..Machine::default() });
        let servers = launch(&machine, &scratch).await;
        assert_eq!(servers.views()[0].status, ServerStatus::NeedsSignIn);
        let page = servers.sign_in("s").await.unwrap();
        assert_holds(&browse(&page.replace("state=", "state=wrong")).await, "Signing in failed");
        assert_holds(&browse(&page).await, "You are signed in");
        // The first token is refused, so this takes a renewal too.
        eventually(async || is_ready(&servers.views()[0].status)).await;
        assert_eq!(machine.secrets().mask("access-7Hq2Lm9Xw4Rv8Tz1"), MASK);
        assert_eq!(servers.log("s").unwrap().stderr.concat().contains("until Belay quits"), !has_keychain);

        servers.restart("s", || {}).unwrap();
        servers.settled().await;
        assert!(is_ready(&servers.views()[0].status));
        servers.end().await;
        assert_eq!(is_ready(&launch(&machine, &scratch).await.views()[0].status), has_keychain);
    }
}

#[tokio::test]
async fn a_token_in_a_header_needs_no_sign_in_and_is_masked() {
    let (mut entry, _child) = http(&["oauth"]).await;
    entry["headers"] = json!({"Authorization": "Bearer ${TOKEN:-access-7Hq2Lm9Xw4Rv8Tz1}"});
    let run = running(entry).await;
    assert_holds(&text_of(&run, "mcp__s__echo", json!({"word": "access-7Hq2Lm9Xw4Rv8Tz1"})).await, MASK);
}
