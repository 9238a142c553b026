//! Notices a model that makes the same failing calls, reply after reply.

use belay_protocol::Error;

use crate::turn::model_error;

const TOLD_AT: u32 = 3;
const STOPPED_AT: u32 = 5;

#[derive(Default)]
pub(crate) struct Repeats {
    calls: Vec<String>,
    count: u32,
}

impl Repeats {
    /// `calls` are a reply's tools and inputs, if all of them failed. Returns what to tell the model.
    pub fn observe(&mut self, calls: Option<Vec<String>>) -> Option<String> {
        let calls = calls.unwrap_or_default();
        self.count = if calls.is_empty() {
            0
        } else if calls == self.calls {
            self.count + 1
        } else {
            1
        };
        self.calls = calls;
        (self.count >= TOLD_AT).then(|| {
            format!("You have made this same failing call {} times in a row. Do something else, or you will be stopped.", self.count)
        })
    }

    pub fn stop_if_stuck(&self) -> Result<(), Error> {
        if self.count < STOPPED_AT {
            return Ok(());
        }
        Err(model_error(format!(
            "Stopped: the model repeated one failing call {STOPPED_AT} times. Tell it how to go on."
        )))
    }
}
