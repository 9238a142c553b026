//! A program on a terminal of its own, together with every process that it starts.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{self, Write};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use portable_pty::{PtyPair, PtySize};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

use crate::launch::Launch;

const READ_BYTES: usize = 64 * 1024;
/// Helpers such as the `tee` of `> >(tee log)` end just after the program. They are not left behind.
const STRAGGLER_WAIT: Duration = Duration::from_millis(150);

const CURSOR_QUERY: &[u8] = b"\x1b[6n";
const CURSOR_ANSWER: &[u8] = b"\x1b[1;1R";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
        }
    }
}

#[derive(Debug)]
pub enum Event<'a> {
    /// Raw bytes. On Unix a line ends with a bare line feed.
    Output(&'a [u8]),
    /// The program has ended and its output has been given, but processes that it started go on.
    LeftRunning(Exit),
    /// Always the last event: no process is left. It repeats how the program itself ended.
    Closed(Exit),
}

/// Whether a process waits for what is typed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    #[default]
    No,
    /// The system does not tell.
    Unknown,
    /// It would take a key, but may be waiting for something else as well.
    Listening,
    /// It can do nothing until something is typed.
    Blocked,
}

/// What the processes on a terminal are doing at one moment.
#[derive(Debug, Clone, Default)]
pub struct Activity {
    /// Processor time so far. Only its growth means anything.
    pub processor_time: Duration,
    /// Some thread runs, or waits for a processor or a disk.
    pub runnable: bool,
    pub reading: Reading,
    /// Some process watches files or listens on a port.
    pub watching: bool,
    /// Some process only waits for time to pass, as `sleep` does.
    pub sleeping: bool,
}

/// Who shows what is typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Echo {
    On,
    /// Nobody: whole lines are read unseen, as for a password.
    Off,
    /// The program takes single keys, and shows them or not as it likes.
    UpToProgram,
}

/// Dropping it ends every process.
pub struct Terminal {
    tree: system::Tree,
    keyboard: Arc<Keyboard>,
}

impl Terminal {
    /// `launch.program` must be a path. `on_event` is called on another thread, and the program
    /// is held up while it runs.
    pub fn spawn(
        launch: &Launch,
        (rows, cols): (u16, u16),
        mut on_event: impl FnMut(Event) + Send + 'static,
    ) -> io::Result<Self> {
        let PtyPair { master, slave } = portable_pty::native_pty_system()
            .openpty(PtySize { rows, cols, ..PtySize::default() })
            .map_err(io::Error::other)?;
        let device = system::Device::new(master)?;
        let keyboard = Arc::new(Keyboard { device: device.clone(), queue: OnceLock::new() });
        let answerer = keyboard.clone();
        let tree = system::Tree::spawn(launch, device, slave, move |event| {
            // Programs that ask where the cursor is, ConPTY among them, stall until they are told.
            if let Event::Output(bytes) = event
                && memchr::memmem::find(bytes, CURSOR_QUERY).is_some()
                && answerer.device.echo() == Echo::UpToProgram
            {
                answerer.send(CURSOR_ANSWER);
            }
            on_event(event);
        })?;
        Ok(Self { tree, keyboard })
    }

    /// Types on the terminal. It never blocks: what the program is not ready for is queued.
    pub fn type_in(&self, bytes: &[u8]) {
        self.keyboard.send(bytes);
    }

    pub fn echo(&self) -> Echo {
        self.keyboard.device.echo()
    }

    /// Looks at this terminal's processes only.
    pub fn activity(&self) -> Activity {
        self.tree.activity()
    }

    /// Ends every process: on Unix by TERM, and by KILL a second later. `Event::Closed` follows.
    pub fn end(&self) {
        self.tree.end();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.end();
    }
}

struct Keyboard {
    device: system::Device,
    /// Most commands are never typed into, so the writing thread starts with the first key.
    queue: OnceLock<mpsc::Sender<Vec<u8>>>,
}

impl Keyboard {
    fn send(&self, bytes: &[u8]) {
        let queue = self.queue.get_or_init(|| {
            let (queue, typed) = mpsc::channel::<Vec<u8>>();
            let mut device = self.device.clone();
            std::thread::spawn(move || typed.iter().try_for_each(|bytes| device.write_all(&bytes)));
            queue
        });
        // The writer is gone only when the terminal has closed.
        let _ = queue.send(bytes.to_vec());
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
