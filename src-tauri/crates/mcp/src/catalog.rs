//! What a server offers: every page of its tools, prompts and resources.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::link::{Fault, Link};
use crate::names::full_names;
use crate::tool::Definition;

const MOST_PAGES: usize = 200;
const MOST_ITEMS: usize = 5000;
const MOST_PROBLEMS: usize = 20;
const PAGE_WAIT: Duration = Duration::from_secs(30);
/// A server is usable without its prompts and resources, so they may not hold up its tools for long.
const EXTRAS_WAIT: Duration = Duration::from_secs(5);

#[derive(Default, PartialEq)]
pub(crate) struct Catalog {
    pub tools: Vec<Arc<Definition>>,
    /// Each with its full name.
    pub prompts: Vec<(String, Value)>,
    pub has_resources: bool,
    pub problems: Vec<String>,
}

pub(crate) struct List {
    method: &'static str,
    field: &'static str,
    /// What tells the items apart.
    pub key: &'static str,
}

const TOOLS: List = List { method: "tools/list", field: "tools", key: "name" };
const PROMPTS: List = List { method: "prompts/list", field: "prompts", key: "name" };
pub(crate) const RESOURCES: [List; 2] = [
    List { method: "resources/list", field: "resources", key: "uri" },
    List { method: "resources/templates/list", field: "resourceTemplates", key: "uriTemplate" },
];

#[derive(Default)]
pub(crate) struct Listed {
    pub items: Vec<Value>,
    pub problems: Vec<String>,
}

impl Catalog {
    pub async fn read(link: &Link) -> Result<Self, Fault> {
        let offers = link.peer.peer_info().map(|info| info.capabilities.clone()).unwrap_or_default();
        let tools =
            async { if offers.tools.is_some() { TOOLS.read(link).await } else { Ok(Listed::default()) } };
        let prompts = async {
            offers.prompts.as_ref()?;
            let read = tokio::time::timeout(EXTRAS_WAIT, PROMPTS.read(link)).await;
            let read = read.unwrap_or_else(|_| Err(Fault::Other("it gave no answer".to_owned())));
            let failed = |fault| vec![format!("Its prompts could not be listed: {fault}.")];
            Some(read.unwrap_or_else(|fault| Listed { items: Vec::new(), problems: failed(fault) }))
        };
        let has_any = async |list: &List| {
            offers.resources.is_some() && {
                let page = link.request(list.method, json!({}), EXTRAS_WAIT, None).await;
                page.is_ok_and(|page| page[list.field].get(0).is_some())
            }
        };
        let (tools, prompts, resources, templates) =
            tokio::join!(tools, prompts, has_any(&RESOURCES[0]), has_any(&RESOURCES[1]));
        let (tools, prompts) = (tools?, prompts.unwrap_or_default());

        let mut catalog = Self {
            tools: Vec::new(),
            prompts: named(&link.server, prompts.items),
            has_resources: resources || templates,
            problems: [tools.problems, prompts.problems].concat(),
        };
        for (name, tool) in named(&link.server, tools.items) {
            match Definition::new(name.clone(), tool) {
                Ok(definition) => catalog.tools.push(Arc::new(definition)),
                Err(why) => catalog.problems.push(format!("{name} is left out: {why}.")),
            }
        }
        catalog.problems.truncate(MOST_PROBLEMS);
        Ok(catalog)
    }
}

fn named(server: &str, items: Vec<Value>) -> Vec<(String, Value)> {
    let own: Vec<_> = items.iter().map(|item| item["name"].as_str().unwrap_or_default()).collect();
    full_names(server, &own).into_iter().zip(items).collect()
}

impl List {
    pub async fn read(&self, link: &Link) -> Result<Listed, Fault> {
        let Self { method, field, key } = *self;
        let (mut listed, mut keys, mut cursors) = (Listed::default(), HashSet::new(), HashSet::new());
        let mut params = json!({});
        let cut_short = loop {
            let mut page = link.request(method, params, PAGE_WAIT, None).await?;
            let Some(Value::Array(items)) = page.get_mut(field).map(Value::take) else {
                return Err(Fault::Other(format!("its answer to {method} holds no list of {field}")));
            };
            for item in items {
                match item[key].as_str().filter(|key| !key.is_empty()) {
                    Some(key) if keys.insert(key.to_owned()) => listed.items.push(item),
                    Some(_) => {}
                    None => {
                        listed.problems.push(format!("One of its {field} has no {key}, and is left out."))
                    }
                }
            }
            if listed.items.len() > MOST_ITEMS {
                listed.items.truncate(MOST_ITEMS);
                break format!("has more than {MOST_ITEMS} items");
            }
            match page["nextCursor"].as_str() {
                None => return Ok(listed),
                Some(cursor) if !cursors.insert(cursor.to_owned()) => break "repeats a page".to_owned(),
                Some(_) if cursors.len() >= MOST_PAGES => break format!("has more than {MOST_PAGES} pages"),
                Some(cursor) => params = json!({"cursor": cursor}),
            }
        };
        listed.problems.insert(0, format!("Its list of {field} {cut_short}, and was read no further."));
        Ok(listed)
    }
}
