//! Starting, failing, restarting and ending.

use belay_scripted::ScriptedModel;

use super::*;
use crate::assert_holds;

#[tokio::test]
async fn each_server_is_met_in_its_own_era() {
    let (modern, legacy) = ("2026-07-28", "2025-11-25");
    let (silent_http, _child) = http(&["silent"]).await;
    let cases = [
        (stdio(&["modern"]), modern),
        (stdio(&["modern", "slow"]), modern),
        (stdio(&["legacy"]), legacy),
        (stdio(&["legacy", "slow"]), legacy),
        (stdio(&["silent"]), legacy),
        (stdio(&["fragile"]), legacy),
        (stdio(&["slow"]), "202"),
        (silent_http, legacy),
    ];
    let servers: Value =
        cases.iter().enumerate().map(|(index, (entry, _))| (index.to_string(), entry.clone())).collect();
    let mut run = with(servers).model([]).await;
    for (index, (entry, era)) in cases.iter().enumerate() {
        let status = settled(&mut run, &index.to_string()).await;
        assert!(
            matches!(&status, ServerStatus::Ready { protocol, .. } if protocol.starts_with(era)),
            "{entry}: {status:?}"
        );
        assert_holds(&text_of(&run, &format!("mcp__{index}__echo"), json!({"word": "a"})).await, "echo {");
    }
}

#[tokio::test]
async fn a_bad_server_costs_only_its_own_tools_and_the_wait_is_bounded() {
    let scratch = Scratch::default();
    let servers =
        json!({"dead": stdio(&["dead"]), "absent": {"command": "no-such-program"}, "good": stdio(&[])});
    scratch.write("servers.json", json!({"mcpServers": servers}).to_string());
    let mut call = scratch.belay(&[
        "call",
        "--mode=bypass",
        "--mcp-config=servers.json",
        "mcp__good__echo",
        r#"{"word":"a"}"#,
    ]);
    let output = call.env("MCP_TIMEOUT", "60000").output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "echo {\"word\":\"a\"}\n");
    for reason in ["3.", "Error: the database is missing", "cannot start no-such-program"] {
        assert_holds(&String::from_utf8_lossy(&output.stderr), reason);
    }

    scratch.write("servers.json", json!({"mcpServers": {"mute": stdio(&["mute"])}}).to_string());
    let model = ScriptedModel::start([say("Hello.")]).await;
    let mut run = scratch.belay_run(&model, &["--mcp-config=servers.json", "hi"]);
    let output = run.env("MCP_TIMEOUT", "100").output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Hello.\n");
    assert_holds(&String::from_utf8_lossy(&output.stderr), "mute: It is not ready yet");
}

#[tokio::test]
async fn a_dead_servers_tools_say_why_until_it_is_restarted() {
    let run = running(stdio(&[])).await;
    for tool in ["mcp__s__die", "mcp__s__echo"] {
        let text = text_of(&run, tool, json!({"word": "a"})).await;
        assert_holds(&text, "7. It printed: out of cheese");
    }
    ask!(run, RestartServer { project: run.project.clone(), name: "s".into() });
    assert_holds(&text_of(&run, "mcp__s__echo", json!({"word": "a"})).await, "echo {");
}

#[tokio::test]
async fn after_a_restart_changed_tools_work_in_the_same_conversation() {
    let tools = |name: &str| json!([{"name": name, "inputSchema": {"type": "object"}}]);
    let script = using("mcp__s__old", json!({})).into_iter().chain(using("mcp__s__new", json!({})));
    let mut run = offering(tools("old"), &[]).mode(Mode::Bypass).model(script).await;
    settled(&mut run, "s").await;
    run.play().await.files().write("tools.json", tools("new").to_string());
    ask!(run, RestartServer { project: run.project.clone(), name: "s".into() });
    settled(&mut run, "s").await;
    assert_eq!(run.play().await.results(5)[0].text, "new {}");
    run.model.assert_append_only();
}

#[tokio::test]
async fn a_changed_tool_is_checked_anew_and_an_approval_of_the_old_one_does_not_run_it() {
    let tools = |schema: Value| json!([{"name": "t", "inputSchema": schema}]);
    let mut run = offering(tools(json!({})), &[]).model(using("mcp__s__t", json!({}))).await;
    settled(&mut run, "s").await;
    run.send("go on").await;
    let (call, _) = run.until_asked().await;
    run.files().write("tools.json", tools(json!({"required": ["all"]})).to_string());
    ask!(run, RestartServer { project: run.project.clone(), name: "s".into() });
    run.answer(call, Answer::Once).await;
    run.finish().await;
    assert_holds(&run.results(2)[0].text, "Not run: its server has just changed");
    assert_holds(&text_of(&run, "mcp__s__t", json!({})).await, "missing properties 'all'");
}

#[tokio::test]
async fn a_key_in_a_servers_address_is_masked() {
    const KEY: &str = "4Zp8Rv3Nc6Yb1D9fK2mQ7Hq2Lm9X";
    let (mut entry, _child) = http(&[]).await;
    entry["url"] = json!(format!("{}/{KEY}", entry["url"].as_str().unwrap()));
    let run = running(entry).await;
    let shown = format!("{:?}", ask!(run, ListServers { project: run.project.clone() }));
    assert!(shown.contains(belay_output::MASK) && !shown.contains(KEY), "{shown}");
}

#[tokio::test]
async fn a_server_gets_no_provider_key_and_its_own_token_is_masked() {
    const TOKEN: &str = "tok_4Zp8Rv3Nc6Yb1D9fK2mQ";
    let mut entry = stdio(&[]);
    entry["env"] =
        json!({"FIXTURE_TOKEN": TOKEN, "A": "${LANG} ${NOPE:-or} ${NOPE} ${ANTHROPIC_API_KEY}", "PORT": 80});
    let mut run = running(entry).await;
    for (name, value) in [
        ("ANTHROPIC_API_KEY", "unset"),
        ("A", "C.UTF-8 or ${NOPE} ${ANTHROPIC_API_KEY}"),
        ("PORT", "80"),
        ("FIXTURE_TOKEN", belay_output::MASK),
    ] {
        assert_eq!(text_of(&run, "mcp__s__env", json!({"name": name})).await, value);
    }
    assert_holds(&format!("{:?}", settled(&mut run, "s").await), "The variable NOPE is not set.");
    let log = format!("{:?}", log_of(&run, "s").await);
    assert!(log.contains("started with token") && log.contains("tools/call") && !log.contains(TOKEN));
}

#[cfg(unix)]
#[tokio::test]
async fn a_stubborn_server_ends_with_the_app_even_a_killed_one() {
    for killed in [false, true] {
        let scratch = Scratch::default();
        // Under a shell, as `npx` would have it.
        let args = json!(["-c", "\"$0\" stubborn; true", program("mcp-fixture")]);
        let entry = json!({"command": "sh", "args": args, "env": {"FIXTURE_PID_FILE": "pid"}});
        scratch.write(".mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
        let gate = belay_scripted::Gate::new();
        let model = ScriptedModel::start([say("Hello.").stall(&gate)]).await;
        let mut app =
            scratch.belay_run(&model, &["--trust", "hi"]).env("MCP_TIMEOUT", "60000").spawn().unwrap();
        gate.reached().await;
        let is_alive = async || {
            let state = scratch
                .command("ps")
                .args(["-o", "stat=", "-p", &scratch.read("pid")])
                .output()
                .await
                .unwrap();
            state.stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
        };
        assert!(is_alive().await);
        if killed {
            app.start_kill().unwrap()
        } else {
            gate.open()
        }
        app.wait().await.unwrap();
        eventually(async || !is_alive().await).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_is_found_on_the_path_of_the_login_profile() {
    let scratch = Scratch::default();
    scratch.write("../home/.bash_profile", "echo Welcome\nexport PATH=\"$HOME:$PATH\"\n");
    std::os::unix::fs::symlink(program("mcp-fixture"), scratch.root.join("home/hello-tool")).unwrap();
    scratch.write(".mcp.json", json!({"mcpServers": {"s": {"command": "hello-tool"}}}).to_string());
    let mut tools = scratch.belay(&["tools", "--trust"]);
    tools.env_remove("TERM").env_remove("SHLVL").envs([
        ("PATH", "/usr/bin:/bin"),
        ("SHELL", "/bin/bash"),
        ("MCP_TIMEOUT", "60000"),
    ]);
    assert_holds(&String::from_utf8_lossy(&tools.output().await.unwrap().stdout), "mcp__s__echo");
}
