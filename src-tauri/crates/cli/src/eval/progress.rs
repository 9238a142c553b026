//! A run's progress, on standard error.

use std::io::{IsTerminal, Write};

use belay_protocol::EvalProgress;

use super::print::{bar, purpose};

/// On a terminal, one line that is redrawn. In a log, a line for each attempt that ends.
#[derive(Default)]
pub struct Bar {
    shown: Option<(u32, u32)>,
}

impl Bar {
    pub fn show(&mut self, progress: &EvalProgress) {
        let EvalProgress { run, done, passed, total, .. } = *progress;
        let share = f64::from(done) / f64::from(total.max(1));
        let line =
            format!("Run {run}{} {} {done}/{total}, {passed} passed", purpose(progress.purpose), bar(share));
        let is_news = self.shown.replace((run, done)) != Some((run, done));
        if std::io::stderr().is_terminal() {
            write!(std::io::stderr(), "\r\x1b[K{line}").ok();
        } else if is_news {
            crate::terminal::report(&line);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.shown.is_some() && std::io::stderr().is_terminal() {
            write!(std::io::stderr(), "\r\x1b[K").ok();
        }
    }
}
