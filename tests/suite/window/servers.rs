//! MCP servers on the Tools page, and their questions in a card.

use belay_scripted::{ScriptedModel, call, say};
use belay_tests::window::{Window, card, opened_links};
use belay_tests::{Scratch, program};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{DIALOG, MARKUP, TRANSCRIPT, group, unfold};

#[tokio::test]
async fn servers_are_approved_added_watched_and_answered() {
    let (files, fixture) = (Scratch::default(), program("mcp-fixture"));
    let model = ScriptedModel::start([
        call("ToolSearch", json!({"query": "mcp__trips__book"})),
        call("mcp__trips__book", json!({})),
        say("Booked."),
    ])
    .await;
    let link = model.base_url() + "/pay?trip=1";
    let tool = |n| json!({"name": format!("job_{n}"), "description": format!("{MARKUP}\x1b[2J"), "inputSchema": {"type": "object"}});
    files.write("tools.json", (0..250).map(tool).collect::<Value>().to_string());
    files.write("asker.mjs", include_str!("asker.mjs"));
    let servers = json!({
        "trips": {"command": "node", "args": ["asker.mjs", link]},
        "many": {"command": fixture, "env": {"FIXTURE_TOOLS": "tools.json"}},
        "more": {"command": fixture, "env": {"FIXTURE_TOOLS": "tools.json"}},
        "broken": {"command": fixture, "args": ["dead"]},
    });
    files.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let window = Window::on_project(&files, &model, &[]).await;

    window.press("Tools").await;
    window.see_in(&group("Server trips"), "Not started").await;
    window.scan("servers-held").await;
    window.press_in(&group("Server trips"), "Approve…").await;
    window.see_in(DIALOG, "mcp-fixture dead").await;
    window.press_in(DIALOG, "Trust this folder").await;
    window.see_in(&group("Server trips"), "1 tool").await;
    window.see_in(&group("Server many"), "250 tools").await;
    window.see_in(&group("Server more"), "250 tools").await;
    window.see_in(&group("Server broken"), "Failed").await;
    unfold(&window, "Server broken").await;
    window.see_in(&format!("{}//pre", group("Server broken")), "the database is missing").await;
    unfold(&window, "Server trips").await;
    window.see_in(&group("Server trips"), "tools/list").await;
    window.scan("servers").await;
    unfold(&window, "Server trips").await;

    window.fill("Search by name or description", "more job_249").await;
    window.see_in(&group("mcp__more__job_249"), "deferred").await;
    unfold(&window, "mcp__more__job_249").await;
    window.see_in(&format!("{}//p", group("mcp__more__job_249")), MARKUP).await;
    assert_eq!(window.count("//main//img").await, 0);
    let stderr = "document.querySelector('[aria-label=\"Server broken\"] pre + small ~ pre').textContent";
    let before = window.run(&format!("return {stderr}.split('is missing').length")).await;
    window.press_in(&group("Server broken"), "Restart").await;
    window.until(&format!("{stderr}.split('is missing').length > {before}")).await;
    window.see_in(&group("Server broken"), "exit status: 3").await;

    let mut web = files.command(&fixture).args(["http", "oauth"]).spawn().unwrap();
    let url = BufReader::new(web.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    window.press("Add a server…").await;
    window.fill("Name", "web").await;
    window.fill("Command or URL", &url).await;
    window.scan("add-server").await;
    window.press("Add server").await;
    window.press_in(&group("Server web"), "Sign in").await;
    let browser = reqwest::Client::builder().no_proxy().build().unwrap();
    browser.get(&opened_links(&files, 1).await[0]).send().await.unwrap();
    window.see_in(&group("Server web"), "tools").await;
    window.press("Remove web").await;
    window.press_in(DIALOG, "Remove").await;
    window.gone(&group("Server web")).await;
    window.see_in(&group("Server trips"), "1 tool").await;

    window.press("New conversation").await;
    window.send("Book it.").await;
    window.press_in(&card("mcp__trips__book", "asking"), "Allow once").await;
    window.see("The MCP server “trips” asks").await;
    window.fill("Name", "Kim").await;
    window.click("//label[normalize-space()='dinner']/input").await;
    window.scan("form").await;
    window.press("Answer").await;
    window.see_in(&card("mcp__trips__book", "questioning"), &link).await;
    window.scan("link").await;
    assert_eq!(opened_links(&files, 1).await.len(), 1);
    window.press(&model.base_url().replace("http://", "Open ")).await;
    window.see_in(TRANSCRIPT, "Booked.").await;
    assert_eq!(opened_links(&files, 2).await[1], link);
    assert!(!model.other_paths().iter().any(|path| path.starts_with("/pay")));
    let answers: Value = serde_json::from_str(&model.requests()[2].results()[0].text).unwrap();
    assert_eq!(answers, json!([{"name": "Kim", "seats": 2, "window": true, "meals": ["dinner"]}, "accept"]));
    window.close().await;
}
