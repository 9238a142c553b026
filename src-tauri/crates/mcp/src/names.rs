//! Names that every provider takes: `[A-Za-z0-9_-]{1,64}`, the same on every start.

use std::collections::HashMap;

use crate::resources::RESOURCE_TOOL;

const LONGEST: usize = 64;
const LONGEST_SERVER: usize = 40;
const DIGEST: usize = 8;

pub fn may_come_from_a_server(tool: &str) -> bool {
    tool.starts_with("mcp__")
        || [RESOURCE_TOOL, belay_tools::SEARCH_TOOL, belay_tools::DISPATCHER].contains(&tool)
}

/// `mcp__server__`. The server's part holds no `__`, or a rule for one server could match another.
pub(crate) fn prefix_of(server: &str) -> String {
    let words = plain(server);
    let mut part = words.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if part.is_empty() || part.len() > LONGEST_SERVER {
        part.truncate(LONGEST_SERVER - DIGEST);
        part += &digest(server);
    }
    format!("mcp__{part}__")
}

/// One name for each of a server's `own` names, which are distinct. Where two would meet, one that
/// needed no change keeps its name.
pub(crate) fn full_names(server: &str, own: &[&str]) -> Vec<String> {
    let prefix = prefix_of(server);
    let mut users: HashMap<String, usize> = HashMap::new();
    own.iter().for_each(|name| *users.entry(plain(name)).or_default() += 1);
    let full = |name: &&str| {
        let plain = plain(name);
        let mut full = format!("{prefix}{plain}");
        if full.len() > LONGEST || plain != *name && users[&plain] > 1 {
            full.truncate(LONGEST - DIGEST - 1);
            full = format!("{full}_{}", digest(name));
        }
        full
    };
    own.iter().map(full).collect()
}

fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

fn digest(name: &str) -> String {
    blake3::hash(name.as_bytes()).to_hex()[..DIGEST].to_owned()
}
