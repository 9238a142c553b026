//! Ranking and announcing, over the tools of real servers. `CREDITS.md` names them.

use std::collections::BTreeMap;

use super::*;

fn tool(server: &str, name: &str, description: &str, schema: Value) -> DeferredTool {
    let spec = ToolSpec { name: format!("mcp__{server}__{name}"), description: description.into(), schema };
    DeferredTool { spec, search_hint: String::new(), server: Some(server.into()) }
}

fn real_tools() -> Vec<DeferredTool> {
    let read = |line| {
        let (server, name, description, fields): (String, String, String, Vec<String>) =
            serde_json::from_str(line).unwrap();
        let properties: BTreeMap<_, _> = fields.into_iter().map(|field| (field, json!({}))).collect();
        tool(&server, &name, &description, json!({"properties": properties}))
    };
    include_str!("tools.jsonl").lines().map(read).collect()
}

/// A line is a request, ` => `, and the tools of which any one is right.
fn check_requests(requests: &str, least_percent: usize) {
    let tools = real_tools();
    let (mut first, mut among_best, mut all) = (0, 0, 0);
    for (request, right) in requests.lines().map(|line| line.split_once(" => ").unwrap()) {
        let right: Vec<_> =
            right.split(' ').map(|name| format!("mcp__{}", name.replace('/', "__"))).collect();
        let place = ranking::rank(request, &tools).iter().position(|tool| right.contains(&tool.spec.name));
        all += 1;
        first += usize::from(place == Some(0));
        match place {
            Some(0..BEST_MATCHES) => among_best += 1,
            _ => println!("missed, at {place:?}: {request}"),
        }
    }
    println!("{among_best} of {all} in the first five and {first} first, over {} tools", tools.len());
    assert!(among_best * 100 >= all * least_percent);
}

#[test]
fn the_requests_used_for_tuning_find_their_tools() {
    check_requests(include_str!("tuning.txt"), 90);
}

#[test]
fn the_requests_held_out_find_their_tools() {
    check_requests(include_str!("held_out.txt"), 90);
}

#[test]
fn every_part_of_a_tool_is_searched() {
    let mode =
        json!({"properties": {"sleepMode": {"enum": ["hibernate"], "description": "Saves the battery."}}});
    let tools = [
        tool("zoo", "feedZebras", "Hands out hay. Giraffes come second.", json!({})),
        tool("laptop", "x", "", mode),
        tool("bank", "take_heapsnapshot", "查询银行卡的余额", json!({})),
        DeferredTool { search_hint: "umbrella".into(), ..tool("other", "y", "", json!({})) },
    ];
    for (query, expected) in [
        ("feeding a zebra", Some(0)),
        ("zoo", Some(0)),
        ("giraffe", Some(0)),
        ("hibernating", Some(1)),
        ("batteries", Some(1)),
        ("sleep", Some(1)),
        ("银行卡里还有钱吗", Some(2)),
        ("balance", Some(2)),
        ("heap snapshot", Some(2)),
        ("umbrella", Some(3)),
        ("the ?! 🙂", None),
    ] {
        let best = ranking::rank(query, &tools).first().map(|tool| &tool.spec.name);
        assert_eq!(best, expected.map(|at: usize| &tools[at].spec.name), "{query}");
    }
}

#[test]
fn the_announcement_is_bounded_however_many_tools_there_are() {
    let real = real_tools();
    for (count, per_server, expected) in [
        (50, 25, "maps_weather"),
        (200, 200, "(200 tools: "),
        (5000, 250, "mcp__server19__* (250 tools: "),
        (5000, 25, "(25 tools)"),
        (5000, 1, "more servers"),
    ] {
        let renamed = real.iter().cycle().take(count).enumerate().map(|(at, real)| {
            let name = format!("{}_{at}", real.prefix_and_name().1);
            tool(&format!("server{}", at / per_server), &name, "", json!({}))
        });
        let text = announcement::announce(&renamed.collect::<Vec<_>>());
        assert!(text.len() < 4700 && text.contains(expected), "{count} by {per_server}: {text}");
    }
}

#[test]
fn a_tool_is_found_by_its_one_odd_word_among_any_others() {
    const SCRAPS: &str = "look¦up¦a¦the¦İ¦ß¦海¦天气¦_¦-¦HTTPServer¦2¦ ¦ ¦\u{301}¦\0¦+¦,";
    for mut case in belay_seeded::cases(200) {
        let mut any = |name: &str, word: &str| {
            let description = format!("{} {word} {}", case.text(SCRAPS, 6), case.text(SCRAPS, 6));
            tool("s", name, &description, case.json("properties¦description¦items¦海", 3))
        };
        let tools = [any("one", ""), any("two", "zeppelin")];
        let found =
            ranking::rank(&format!("{} zeppelin {}", case.text(SCRAPS, 5), case.text(SCRAPS, 5)), &tools);
        assert!(found.iter().any(|tool| tool.spec.name.ends_with("two")));
    }
}
