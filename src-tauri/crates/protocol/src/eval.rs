//! The evaluation workbench: suites, runs, comparisons and better descriptions.
//!
//! Options, variants and attempts are stored: new fields need a default, and none may go.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CallStatus, ConversationId, DiffRow, Meter, Problem};

/// Those that run tasks reply when they end, and send `Event::Eval` meanwhile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EvalRequest {
    Overview,
    /// Starts a suite with two sample tasks.
    Init,
    /// Has the model write tasks for these tools, or for all, into the suite's `drafts` folder.
    Draft {
        tools: Vec<String>,
        folder: Option<String>,
        count: u32,
    },
    /// Without a conversation, the project's newest is saved.
    SaveTask {
        conversation: Option<ConversationId>,
        name: String,
    },
    Run {
        options: EvalOptions,
    },
    /// `dollars` takes the place of the limit that the run had.
    Resume {
        run: u32,
        dollars: Option<f64>,
    },
    Stop,
    Report {
        run: u32,
    },
    Export {
        run: u32,
        format: EvalExport,
    },
    /// Its transcripts go too.
    DeleteRun {
        run: u32,
    },
    Compare {
        before: u32,
        after: u32,
    },
    Improve {
        options: EvalOptions,
        candidates: u32,
    },
    ResumeImprovement {
        improvement: u32,
        dollars: Option<f64>,
    },
    Adopt {
        improvement: u32,
    },
    /// Removes these tools' overrides.
    TakeBack {
        tools: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum EvalReply {
    Done,
    Overview(Box<EvalOverview>),
    /// The files that were written.
    Files(Vec<String>),
    Report(Box<EvalReport>),
    Text(String),
    Comparison(Box<EvalComparison>),
    Improvement(Box<EvalImprovement>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalExport {
    Json,
    Junit,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalOverview {
    pub folder: String,
    pub exists: bool,
    /// While there are any, nothing runs.
    pub problems: Vec<Problem>,
    pub tasks: Vec<EvalTask>,
    pub variants: Vec<String>,
    /// Newest first.
    pub runs: Vec<EvalRun>,
    /// Newest first.
    pub improvements: Vec<EvalImprovement>,
    /// The descriptions that conversations in this project use in place of the tools' own.
    pub overrides: BTreeMap<String, ToolWords>,
    pub progress: Option<EvalProgress>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalTask {
    pub name: String,
    pub prompt: String,
    pub split: EvalSplit,
    /// The tools that a good solution is expected to use.
    pub tools: Vec<String>,
    /// Changes with the task's file, its starting folder and, if it runs commands, the suite's checks.
    pub fingerprint: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum EvalSplit {
    #[default]
    Train,
    HeldOut,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalOptions {
    pub variant: Option<String>,
    /// Names, or their beginnings followed by `*`. With none, every task runs.
    pub tasks: Vec<String>,
    pub split: Option<EvalSplit>,
    pub repeats: u32,
    pub parallel: u32,
    /// For one attempt, in place of the suite's limits.
    pub rounds: Option<u32>,
    pub seconds: Option<u32>,
    /// For all attempts together.
    pub dollars: Option<f64>,
}

/// One way to present the same tools. What is absent stays as the product has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct EvalVariant {
    pub model: Option<String>,
    pub descriptions: BTreeMap<String, ToolWords>,
    pub namespacing: Option<Namespacing>,
    pub responses: Option<ResponseLength>,
    pub format: Option<ResultFormat>,
    /// Whether MCP tools wait to be searched for. With `false`, no tool does.
    pub deferral: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ToolWords {
    pub description: Option<String>,
    pub parameters: BTreeMap<String, String>,
}

/// Where an MCP tool's name has its server: `crm_search` or `search_crm`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Namespacing {
    Prefix,
    Suffix,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ResponseLength {
    Concise,
    Detailed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ResultFormat {
    Json,
    Xml,
    Markdown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalProgress {
    pub run: u32,
    pub purpose: EvalPurpose,
    pub done: u32,
    pub passed: u32,
    pub total: u32,
    /// The tasks under way.
    pub running: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EvalPurpose {
    Measure,
    /// One step of an improvement. Candidates count from 1, and none means the present descriptions.
    Improve {
        improvement: u32,
        split: EvalSplit,
        candidate: Option<u32>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalRun {
    pub id: u32,
    /// Milliseconds since 1970.
    pub started: u64,
    pub purpose: EvalPurpose,
    pub model: String,
    pub options: EvalOptions,
    pub planned: u32,
    pub measures: EvalMeasures,
    /// Why it ended with attempts left, where that is known.
    pub halted: Option<String>,
}

/// Of the attempts that got a verdict. Time, calls, errors, tokens and dollars are means for one attempt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalMeasures {
    pub attempts: u32,
    pub passed: u32,
    pub accuracy: Option<Estimate>,
    pub seconds: f64,
    pub calls: f64,
    pub errors: f64,
    pub tokens: f64,
    pub dollars: Option<f64>,
}

/// With its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalReport {
    pub run: EvalRun,
    pub variant: EvalVariant,
    pub train: EvalMeasures,
    pub held_out: EvalMeasures,
    pub tasks: Vec<EvalTaskReport>,
    pub tools: Vec<EvalToolReport>,
    pub findings: Vec<EvalFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalTaskReport {
    pub task: EvalTask,
    pub measures: EvalMeasures,
    pub attempts: Vec<EvalAttempt>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct EvalAttempt {
    pub task: String,
    /// Counts from 1.
    pub repeat: u32,
    pub verdict: EvalVerdict,
    /// Why it failed, or got no verdict.
    pub reasons: Vec<String>,
    pub conversation: Option<ConversationId>,
    pub answer: String,
    pub reasoning: String,
    pub feedback: String,
    pub millis: u32,
    pub meter: Meter,
    pub judge_dollars: f64,
    pub calls: Vec<EvalCall>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalVerdict {
    Passed,
    Failed,
    /// Through no fault of the agent, as in an outage. It is not counted, and resuming tries it again.
    #[default]
    Unfinished,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalCall {
    /// The tool's stable name, whatever the variant called it.
    pub tool: String,
    /// The beginnings of the input and the result.
    pub input: String,
    pub result: String,
    /// The reply that made it. Calls of one reply share the number.
    pub round: u32,
    pub status: CallStatus,
    /// It was turned away before it could run.
    pub invalid: bool,
    /// The model got less than the whole output.
    pub cut: bool,
    /// The same call had been made before, and had given the same result.
    pub repeated: bool,
    pub millis: u32,
    pub tokens: u32,
}

/// Sums over the attempts that got a verdict.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalToolReport {
    pub tool: String,
    pub calls: u32,
    pub errors: u32,
    pub millis: u64,
    /// An estimate, of its results.
    pub tokens: u64,
    /// Its share of the run's cost: each attempt's is divided among its calls by their results' tokens.
    pub dollars: Option<f64>,
    /// Of the attempts that used it.
    pub accuracy: Option<Estimate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalFinding {
    pub kind: EvalFindingKind,
    pub tools: Vec<String>,
    pub count: u32,
    pub tasks: Vec<String>,
    pub example: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalFindingKind {
    Invalid,
    Repeated,
    Cut,
    /// These tools were often called one after another, so one tool might do for them.
    Sequence,
    /// A task expects the tool, and an attempt did without.
    Missed,
    Unused,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalComparison {
    pub before: EvalRun,
    pub after: EvalRun,
    pub differences: Vec<EvalDifference>,
    pub pairs: Vec<EvalPair>,
    /// Tasks that only one run judged, or that were edited between the two.
    pub unpaired: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalPair {
    pub task: String,
    pub before: EvalMeasures,
    pub after: EvalMeasures,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalDifference {
    pub metric: EvalMetric,
    /// Means over the paired tasks.
    pub before: f64,
    pub after: f64,
    /// Of after less before. Absent when there are too few tasks for an interval.
    pub change: Option<Estimate>,
    /// The interval holds zero, or there is none.
    pub noise: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalMetric {
    Accuracy,
    Seconds,
    Calls,
    Errors,
    Tokens,
    Dollars,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalImprovement {
    pub id: u32,
    pub outcome: EvalOutcome,
    pub halted: Option<String>,
    /// The present descriptions, on the train tasks.
    pub baseline: Option<EvalRun>,
    pub candidates: Vec<EvalCandidate>,
    /// Counts from 1.
    pub chosen: Option<u32>,
    pub held_out: Option<EvalComparison>,
    /// What the chosen candidate changes.
    pub changes: Vec<WordsChange>,
    pub adopted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalCandidate {
    /// The proposer's own words on why, or why its reply was of no use.
    pub rationale: String,
    pub run: Option<EvalRun>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalOutcome {
    Unfinished,
    /// No candidate did better on the train tasks, so the held-out ones were not run.
    NoGain,
    /// The gain did not carry over to the held-out tasks. It cannot be adopted.
    TurnedDown,
    /// More held-out tasks passed, but by no more than noise.
    Unproven,
    Confirmed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct WordsChange {
    pub tool: String,
    pub parameter: Option<String>,
    pub before: String,
    pub after: String,
    pub rows: Vec<DiffRow>,
}
