//! The whole loop, against a model whose behaviour depends on the descriptions.

use std::sync::atomic::{AtomicBool, Ordering};

use belay_scripted::http_error;
use belay_tests::read;

use super::*;
use crate::assert_holds;

const HELD_OUT: &str = "unseen";
pub(super) const GENERAL: &str = "Reads a file. Codes are kept in notes files.";
const NARROW: &str = "Reads a file. For a lesson, the code is 7.";
const USELESS: &str = "Reads a file, and does so with very many more words than anyone needs to be told.";

fn is_proposer(request: &Received) -> bool {
    request.system().starts_with("You improve")
}

/// The agent looks in the notes only if told to. `proposals` are made in turn; an empty one is garbled.
pub(super) async fn lab(proposals: &'static [&'static str], down: Arc<AtomicBool>) -> Lab {
    let mut proposals = proposals.iter();
    let lab = Lab::new(move |request| {
        let (tools, prompt) = (request.body["tools"].to_string(), prompt_of(request));
        if is_proposer(request) {
            let Some(text) = proposals.next().filter(|text| !text.is_empty()) else { return say("{ no") };
            let tools = json!({"Read": {"description": text, "parameters": {"nope": "x"}}, "Nope": {"description": "x"}});
            say(format!("Here:\n```json\n{}\n```", json!({"rationale": "The agent never looked in the notes.", "tools": tools})))
        } else if prompt.starts_with(HELD_OUT) && down.load(Ordering::SeqCst) {
            http_error(401, json!({"error": {"message": "bad key"}}), &[])
        } else if let [result] = request.results().as_slice() {
            answer(&result.text)
        } else if tools.contains(GENERAL) {
            read("notes.txt")
        } else if tools.contains(NARROW) && prompt.starts_with("lesson") {
            answer("7")
        } else {
            say(format!("<feedback>I was lost in {prompt}.</feedback>"))
        }
    })
    .await;
    (1..=2).for_each(|number| lab.task(&format!("lesson-{number}"), json!({})));
    lab.files.write("evals/other/notes.txt", format!("The code is {HELD_OUT} 9.\n"));
    let held_out =
        json!({"split": "held-out", "folder": "other", "verify": [{"answer": format!("{HELD_OUT} 9")}]});
    (1..=6).for_each(|number| lab.task(&format!("{HELD_OUT}-{number}"), held_out.clone()));
    lab
}

async fn is_in_force(lab: &Lab) -> bool {
    lab.belay("run hello", 0).await;
    lab.model.requests().pop().unwrap().body["tools"].to_string().contains(GENERAL)
}

#[tokio::test]
async fn a_description_that_carries_over_is_confirmed_adopted_and_taken_back() {
    let down = Arc::new(AtomicBool::new(true));
    let lab = lab(&["", GENERAL, USELESS], down.clone()).await;
    assert_holds(&lab.belay("eval improve", 3).await, "belay eval improve --resume 1");
    assert_holds(&lab.belay("eval adopt 1", 1).await, "not finished");
    down.store(false, Ordering::SeqCst);
    let before = lab.model.requests().len();

    let printed = lab.belay("eval improve --resume 1", 0).await;
    for part in ["Candidate 1: not run", "Candidate 2, chosen: 2 of 2", &format!("+ {GENERAL}"), "confirmed"]
    {
        assert_holds(&printed, part);
    }
    // Only the held-out tasks were left: once as the tools are, and once, in two rounds, with the best.
    assert_eq!(lab.model.requests().len() - before, 6 + 6 * 2);

    assert!(!is_in_force(&lab).await);
    assert_holds(&lab.belay("eval adopt 1", 0).await, "adopted");
    assert!(is_in_force(&lab).await);
    let untrusted = lab.files.belay(&["tools", "--json"]).output().await.unwrap();
    assert!(!String::from_utf8_lossy(&untrusted.stdout).contains(GENERAL));
    lab.belay("eval run", 0).await;
    lab.belay("eval revert", 0).await;
    assert!(!is_in_force(&lab).await);
}

#[tokio::test]
async fn a_description_that_only_fits_the_train_tasks_is_turned_down() {
    let lab = lab(&[NARROW], Arc::default()).await;
    let printed = lab.belay("eval improve --candidates 1", 0).await;
    assert_holds(&printed, "Candidate 1, chosen: 2 of 2 passed");
    assert_holds(&printed, "turned down");
    assert_holds(&lab.belay("eval adopt 1", 1).await, "cannot be adopted");
    assert!(!lab.files.exists(".belay"));
}

#[tokio::test]
async fn no_held_out_text_reaches_the_proposer() {
    let lab = lab(&[USELESS, GENERAL, NARROW], Arc::default()).await;
    // So that there are held-out transcripts to leak.
    lab.belay("eval run", 1).await;
    assert_holds(&lab.belay("eval improve --candidates 1", 0).await, "no candidate did better");
    assert_eq!(lab.requests_for("unseen-1").len(), 1);
    assert_holds(&lab.belay("eval improve lesson-* unseen-1 --candidates 1", 0).await, "may be noise");
    lab.belay("eval improve --candidates 1", 0).await;

    let asked: Vec<_> = lab.model.requests().into_iter().filter(|request| is_proposer(request)).collect();
    assert_eq!(asked.len(), 3);
    for request in asked {
        assert_holds(&request.user_text(), "I was lost in lesson-2.");
        assert!(!request.body.to_string().contains(HELD_OUT));
    }
}
