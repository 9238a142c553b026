//! The command line of `belay eval`.

use std::path::PathBuf;

use belay_protocol::{EvalOptions, EvalSplit};
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// What a resumed run keeps as it was.
const FIXED: [&str; 7] = ["tasks", "split", "repeats", "parallel", "max_rounds", "max_seconds", "variant"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The suite's folder [default: evals]
    #[arg(long, value_name = "FOLDER", global = true)]
    pub(super) suite: Option<String>,
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Start a suite, with two sample tasks
    Init,
    /// Check the suite, and list its tasks, runs and adopted descriptions
    List,
    /// Have the model draft tasks, for you to check
    Draft {
        /// Tools, or servers of the suite's. With none, all
        tools: Vec<String>,
        /// The starting folder, inside the suite. The model is shown its files
        #[arg(long)]
        folder: Option<String>,
        /// How many tasks
        #[arg(long, default_value_t = 6)]
        count: u32,
    },
    /// Save a past conversation of this folder as a task
    Save {
        name: String,
        /// By default, the newest
        #[arg(long, value_name = "ID")]
        conversation: Option<u32>,
    },
    /// Run the tasks. Exits 1 below --min-accuracy, and 3 if an attempt got no verdict
    Run {
        #[command(flatten)]
        selection: Selection,
        /// One of those in suite.json
        #[arg(long)]
        variant: Option<String>,
        /// Make the attempts that this run, or the newest unfinished one, has left
        #[arg(long, value_name = "RUN", conflicts_with_all = FIXED)]
        resume: Option<Option<u32>>,
        #[command(flatten)]
        gate: Gate,
    },
    /// Print or export a run, by default the newest. Exits as `run` does
    Show {
        run: Option<u32>,
        #[command(flatten)]
        gate: Gate,
    },
    /// Delete a run and its transcripts
    Delete { run: u32 },
    /// Compare two runs or variants, paired by task
    Compare {
        /// A run's number, or a variant to run now; `default` is the tools as they are
        before: String,
        /// Likewise
        after: String,
        #[command(flatten)]
        selection: Selection,
        /// Print the comparison as JSON
        #[arg(long, help_heading = "Results")]
        json: bool,
    },
    /// Have the model propose descriptions from the train tasks, and judge the best on the held-out ones
    #[command(mut_arg("split", |split| split.hide(true)))]
    Improve {
        #[command(flatten)]
        selection: Selection,
        /// Start from one of those in suite.json
        #[arg(long)]
        variant: Option<String>,
        /// How many proposals to try
        #[arg(long, default_value_t = 3, conflicts_with = "resume")]
        candidates: u32,
        /// Go on with this improvement, or print it again
        #[arg(long, value_name = "IMPROVEMENT", conflicts_with_all = FIXED)]
        resume: Option<u32>,
    },
    /// Use an improvement's descriptions in this folder's conversations
    Adopt { improvement: u32 },
    /// Take back the adopted descriptions of these tools, or of all
    Revert { tools: Vec<String> },
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to run")]
pub(super) struct Selection {
    /// Names of tasks, or their beginnings followed by `*`. With none, all
    tasks: Vec<String>,
    /// Only the tasks of this split
    #[arg(long, value_parser = split_parser())]
    pub split: Option<EvalSplit>,
    /// Attempts at each task
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: u32,
    /// Attempts at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    parallel: u32,
    /// Requests to the model in one attempt
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
    /// For one attempt
    #[arg(long, value_name = "N")]
    max_seconds: Option<u32>,
    /// For all attempts together
    #[arg(long, value_name = "N")]
    pub max_dollars: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub(super) struct Gate {
    /// Exit 1 if a smaller share passes
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0, value_parser = percent)]
    pub min_accuracy: f64,
    /// Write the report as JSON; `-` prints it
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the attempts as JUnit XML; `-` prints it
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl Selection {
    pub fn options(&self, variant: Option<String>) -> EvalOptions {
        EvalOptions {
            variant,
            tasks: self.tasks.clone(),
            split: self.split,
            repeats: self.repeats,
            parallel: self.parallel,
            rounds: self.max_rounds,
            seconds: self.max_seconds,
            dollars: self.max_dollars,
        }
    }
}

fn split_parser() -> impl TypedValueParser<Value = EvalSplit> {
    PossibleValuesParser::new(["train", "held-out"])
        .try_map(|name| serde_json::from_value::<EvalSplit>(name.into()))
}

/// A fraction such as 0.8 would make a gate that nearly everything passes.
fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let is_percent = |number: &f64| *number == 0.0 || *number > 1.0 && *number <= 100.0;
    number.filter(is_percent).ok_or("give 0, or a percentage above 1, such as 80")
}
