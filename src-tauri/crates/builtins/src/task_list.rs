use belay_permissions::Effect;
use belay_protocol::{Detail, Task, TaskStatus};
use belay_tools::{Body, Context, Offer, Output, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST_TASKS: usize = 50;
const MOST_CHARACTERS: usize = 300;

pub struct TaskList;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    tasks: Vec<Item>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Item {
    text: String,
    status: Status,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    Active,
    Done,
}

impl Tool for TaskList {
    type Input = Input;
    const NAME: &'static str = "TaskList";
    const DEFERRED: bool = true;
    const SEARCH_HINT: &'static str = "todo checklist plan steps track progress TodoWrite";
    const SAFETY: &'static str = "Changes only the task list";

    fn description(&self, _: &Offer) -> String {
        "Replaces the task list that the user sees. For work of many steps. Returns how many are done."
            .to_owned()
    }

    fn validate(&self, input: &Input) -> Result<(), ToolError> {
        let fits = |task: &Item| (1..=MOST_CHARACTERS).contains(&task.text.trim().chars().count());
        if input.tasks.len() <= MOST_TASKS && input.tasks.iter().all(fits) {
            return Ok(());
        }
        Err(format!(
            "Give at most {MOST_TASKS} tasks, each with a text of 1 to {MOST_CHARACTERS} characters."
        )
        .into())
    }

    async fn effects(&self, _: &Input, _: &Context) -> Vec<Effect> {
        Vec::new()
    }

    fn needs_order(&self, _: &Input) -> bool {
        true
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        let (mut tasks, mut lines) = (Vec::new(), Vec::new());
        for Item { text, status } in input.tasks {
            let (status, mark) = match status {
                Status::Open => (TaskStatus::Open, ' '),
                Status::Active => (TaskStatus::Active, '>'),
                Status::Done => (TaskStatus::Done, 'x'),
            };
            lines.push(format!("[{mark}] {}", text.trim()));
            tasks.push(Task { text: text.trim().to_owned(), status });
        }
        let done = tasks.iter().filter(|task| task.status == TaskStatus::Done).count();
        let summary = format!("{done} of {} done", tasks.len());
        context.liaison.set_tasks(tasks)?;
        let detail = Detail::Text { text: lines.join("\n") };
        Ok(Output { detail, ..Output::new(Body::Text(summary.clone()), summary) })
    }
}
