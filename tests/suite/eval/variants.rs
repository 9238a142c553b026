//! What each variant changes on the wire, and comparing them.

use belay_scripted::call;

use super::*;
use crate::assert_holds;

#[tokio::test]
async fn variants_change_names_responses_formats_deferral_and_model() {
    let lab = Lab::shipped(|request| {
        let own = request.tool_names().into_iter().find(|name| name.contains("search_customers"));
        match (own, round_of(request)) {
            (Some(name), 0) => call(name, json!({"query": "Pebble"})),
            _ => answer("7"),
        }
    })
    .await;
    let variants = json!({
        "plain": {"deferral": false},
        "a": {"deferral": false, "namespacing": "prefix", "format": "xml", "responses": "concise"},
        "b": {"deferral": false, "namespacing": "suffix", "format": "markdown", "responses": "detailed", "model": "other"},
        "deferred": {"deferral": true},
        "typo": {"descriptions": {"Raed": {"description": "Reads."}}},
    });
    let servers =
        json!({"crm": {"command": "node", "args": ["servers/crm/server.js"]}, "gone": {"command": "false"}});
    lab.files.write("evals/suite.json", json!({"servers": servers, "variants": variants}).to_string());
    lab.task("find", json!({"servers": ["crm"]}));

    for (variant, name, result) in [
        ("plain", "mcp__crm__search_customers", r#"[{"id":"C-109","name":"Pebble Bakery"}]"#),
        ("a", "crm_search_customers", "<item><id>C-109</id><name>Pebble Bakery</name></item>"),
        ("b", "search_customers_crm", "| C-109 | Pebble Bakery | Nantes |"),
    ] {
        let report = lab.report(&format!("eval run find --variant {variant}"), 0).await;
        let last = lab.model.requests().pop().unwrap();
        assert!(last.tool_names().contains(&name) && !last.tool_names().contains(&"ToolSearch"));
        assert_holds(&last.results()[0].text, result);
        assert_eq!(last.body["tools"].to_string().contains("response_format"), variant == "plain");
        assert_eq!(last.body["model"] == "other", variant == "b");
        assert_eq!(report["tools"][0]["tool"], "mcp__crm__search_customers");
    }
    assert_eq!(lab.report("eval run find --variant deferred", 0).await["tools"], json!([]));
    assert_holds(&lab.belay("eval run find --variant typo", 1).await, "describes Raed");

    lab.task("serverless", json!({"servers": ["gone"]}));
    assert_holds(&lab.belay("eval run serverless", 3).await, "has no verdict: The server gone");
}

#[tokio::test]
async fn a_comparison_tells_a_difference_from_noise() {
    let lab = Lab::new(|request| {
        let helped = request.body["tools"].to_string().contains("Helpful.");
        answer(if helped || prompt_of(request) == "easy" { "7" } else { "8" })
    })
    .await;
    let variants = json!({"helpful": {"descriptions": {"Read": {"parameters": {"offset": "Helpful."}}}}});
    lab.files.write("evals/suite.json", json!({"variants": variants}).to_string());
    ["easy", "a1", "a2", "a3", "a4", "a5", "b"].iter().for_each(|name| lab.task(name, json!({})));

    let accuracy =
        |printed: &str| printed.lines().find(|line| line.starts_with("Accuracy")).unwrap().to_owned();
    assert_holds(&accuracy(&lab.belay("eval compare default helpful", 0).await), "better");
    assert_holds(&accuracy(&lab.belay("eval compare 2 1", 0).await), "worse");
    lab.task("b", json!({"prompt": "edited"}));
    let printed = lab.belay("eval compare 1 helpful", 0).await;
    assert_holds(&accuracy(&printed), "within noise");
    assert_holds(&printed, "judged in one run only: b");
}
