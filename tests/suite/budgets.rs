//! How much of a result reaches the model, and where the rest goes.

use belay_protocol::*;
use belay_scripted::{call, reply, say};
use belay_tests::*;
use serde_json::json;

use crate::assert_holds;

const LONG_LOG: &str = "seq -f 'test case_%g ... ok' 20000; echo 'test half_cent ... FAILED'; seq -f 'test more_%g ... ok' 20000; exit 3";

fn numbered_lines(count: usize, text: &str) -> String {
    (1..=count).map(|number| format!("{text} {number}\n")).collect()
}

#[tokio::test]
async fn a_long_log_is_digested_and_its_file_opens_without_a_prompt() {
    let mut run = Scenario::new().model([bash(LONG_LOG), say("Done.")]).await;
    let digest = run.play_answering(Answer::Once).await.results(1).remove(0).text;
    let (id, outcome) = run.outcomes().await.remove(0);
    let path = outcome.saved.unwrap().path.unwrap();

    assert!(digest.chars().count() <= 4000);
    for part in ["half_cent ... FAILED", "20001", &path, "3"] {
        assert_holds(&digest, part);
    }
    assert_eq!(ask!(run, ReadModelView { call: id }).text, digest);
    assert_eq!(ask!(run, SearchOutput { call: id, text: "failed".into() }).lines, [20_001]);
    let page = ask!(run, ReadOutput { call: id, first_line: 20_001, count: 1 });
    assert_eq!((page.total_lines, page.lines[0].text.as_str()), (40_001, "test half_cent ... FAILED"));

    for (tool, input) in
        [("Read", json!({"file_path": path})), ("Grep", json!({"pattern": "FAILED", "path": path}))]
    {
        let called = run.service.call(&run.project, Mode::Ask, tool.into(), input.to_string()).await.unwrap();
        assert_eq!(called.outcome.status, CallStatus::Succeeded, "{}", called.result.text);
    }
}

#[tokio::test]
async fn the_largest_results_of_a_message_spill_first() {
    let calls = [29_000, 28_000, 27_000, 26_000, 25_000, 24_000, 23_000, 22_000, 21_000, 100]
        .iter()
        .fold(reply(), |reply, size| reply.bash(&format!("yes 'a line of text' | head -c {size}")));
    let mut run = Scenario::new().mode(Mode::Bypass).model([calls, say("Done.")]).await;
    let results = run.play().await.results(1);

    assert!(results.iter().map(|result| result.text.chars().count()).sum::<usize>() <= 200_000);
    let spilled: Vec<_> = run.outcomes().await.iter().map(|(_, outcome)| outcome.saved.is_some()).collect();
    assert!(spilled[0] && spilled[2..].iter().all(|spilled| !spilled), "{spilled:?}");
}

#[tokio::test]
async fn reads_share_a_message_and_name_the_next_offset() {
    let calls = (0..6).fold(reply(), |reply, _| reply.read("big.txt"));
    let mut run = Scenario::new()
        .file("big.txt", numbered_lines(9000, "a fairly long line of plain text, number"))
        .model([calls, say("Done.")])
        .await;
    let results = run.play().await.results(1);

    assert!(results.iter().map(|result| result.text.chars().count()).sum::<usize>() <= 200_000);
    for result in results {
        let last_shown = result.text.lines().rfind(|line| line.contains("plain text")).unwrap();
        let number: usize = last_shown.rsplit(' ').next().unwrap().parse().unwrap();
        assert_holds(&result.text, &format!("offset={}", number + 1));
    }
    assert!(run.outcomes().await.iter().all(|(_, outcome)| outcome.saved.is_none()));
}

#[tokio::test]
async fn a_small_context_shrinks_every_budget_and_chinese_counts_for_more() {
    let settings = json!({"providers": {"anthropic": {"models": {"small": {"contextTokens": 12_000}}}}});
    let scenario =
        Scenario::new().user_settings(settings).options(|options| options.model = Some("small".into()));
    let scenario = scenario
        .file("en.txt", numbered_lines(3000, "plain english words"))
        .file("zh.txt", numbered_lines(3000, "山水之间的一段很长的中文"));
    let mut run = scenario.model([read("en.txt"), read("zh.txt"), say("Done.")]).await;
    run.play().await;

    let [english, chinese] = [1, 2].map(|request| run.results(request)[0].text.chars().count());
    assert!(english <= 6000 && chinese <= 2200 && chinese > 500, "{english}, {chinese}");
}

#[tokio::test]
async fn budgets_can_be_set() {
    let settings = json!({"budgets": {"toolCharacters": {"Grep": 900}, "summaryCharacters": 8}});
    let search = call("Grep", json!({"pattern": "line", "output_mode": "content"}));
    let mut run = Scenario::new()
        .user_settings(settings)
        .file("a.txt", numbered_lines(90, "a line"))
        .model([search, say("Done.")])
        .await;
    assert!(run.play().await.results(1)[0].text.chars().count() <= 900);
    assert!(run.outcomes().await[0].1.summary.chars().count() <= 8);
}

#[tokio::test]
async fn a_result_is_still_cut_when_it_cannot_be_spilled() {
    let scenario = Scenario::new().mode(Mode::Bypass).file("../data/outputs", "a file in the folder's place");
    let mut run = scenario.model([bash(LONG_LOG), say("Done.")]).await;
    let text = run.play().await.results(1).remove(0).text;
    assert!(text.chars().count() <= 4000);
    assert_holds(&text, "could not be");
    assert_eq!(run.outcomes().await[0].1.saved.as_ref().unwrap().path, None);
}
