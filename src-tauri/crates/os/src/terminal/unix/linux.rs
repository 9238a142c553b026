//! The processes of a terminal on Linux, found by walking down from its keeper in `/proc`.

use std::ffi::{c_int, c_long, c_void};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use libc::pid_t;

use super::{Activity, Reading, checked, keeper};

const KEEPER_STACK_BYTES: usize = 256 * 1024;
/// Bounds the keeper's stack. Deeper processes are met once their ancestors have been killed.
const DEEPEST: u32 = 64;
/// The unit of processor time in `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// Runs `child` in a process that shares our memory. `wait` must not return before it has ended.
pub unsafe fn with_child(child: &dyn Fn(), wait: impl FnOnce(io::Result<pid_t>)) {
    extern "C" fn enter(child: *mut c_void) -> c_int {
        // SAFETY: this is the pointer given to `clone` below.
        unsafe { (*child.cast::<&dyn Fn()>())() };
        0
    }
    let mut stack = Box::<[u128]>::new_uninit_slice(KEEPER_STACK_BYTES / size_of::<u128>());
    let (top, argument) = (stack.as_mut_ptr_range().end.cast(), (&raw const child).cast_mut().cast());
    // SAFETY: the stack is aligned, and both it and `child` live until `wait` has returned.
    let cloned = checked(unsafe { libc::clone(enter, top, libc::CLONE_VM | libc::SIGCHLD, argument) });
    // Emulators such as Rosetta and QEMU refuse this kind of clone.
    wait(cloned.or_else(|_| keeper::fork(child)));
}

pub fn become_keeper() {
    // SAFETY: these set attributes of the calling process.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as c_long);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGHUP as c_long);
    }
}

pub fn close_from(first: RawFd) {
    // SAFETY: the keeper has its own table of descriptors, and uses none of these.
    if unsafe { libc::syscall(libc::SYS_close_range, first, c_int::MAX, 0) } < 0 {
        keeper::close_one_by_one(first);
    }
}

/// Orphans become the keeper's children, so there are none besides.
pub fn has_orphans() -> bool {
    false
}

/// The keeper's descendants. Those started by a side thread are met once their parent is gone.
pub fn each_member(visit: &mut dyn FnMut(pid_t)) {
    fn descend(parent: pid_t, depth: u32, visit: &mut dyn FnMut(pid_t)) {
        each_child(parent, parent, &mut |child| {
            if depth < DEEPEST {
                descend(child, depth + 1, visit);
            }
            visit(child);
        });
    }
    descend(std::process::id() as pid_t, 0, visit);
}

/// Allocates nothing, since the keeper calls it.
fn each_child(process: pid_t, thread: pid_t, visit: &mut dyn FnMut(pid_t)) {
    let mut path = [0u8; 64];
    let _ = write!(&mut path[..], "/proc/{process}/task/{thread}/children");
    // SAFETY: the path ends in zeros, and the new descriptor has no other owner.
    let mut list = match unsafe { libc::open(path.as_ptr().cast(), libc::O_RDONLY | libc::O_CLOEXEC) } {
        ..0 => return,
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    let (mut buffer, mut child) = ([0u8; 512], 0);
    while let Ok(count @ 1..) = list.read(&mut buffer) {
        for byte in buffer.iter().take(count) {
            if byte.is_ascii_digit() {
                child = child * 10 + pid_t::from(byte - b'0');
            } else if child > 0 {
                visit(std::mem::take(&mut child));
            }
        }
    }
}

pub fn activity(keeper: pid_t, terminal: &Path) -> Activity {
    let mut activity = Activity::default();
    let mut pending = Vec::new();
    each_child(keeper, keeper, &mut |child| pending.push(child));
    while let Some(id) = pending.pop() {
        let process = Process { folder: PathBuf::from(format!("/proc/{id}")), terminal };
        activity.processor_time += process.processor_time();
        for thread in process.numbers_in("task") {
            each_child(id, thread, &mut |child| pending.push(child));
            match process.status(&format!("task/{thread}/stat")).first().map(String::as_str) {
                Some("R" | "D") => activity.runnable = true,
                Some("S") if !activity.runnable => {
                    let call = process.text(&format!("task/{thread}/syscall"));
                    activity.sleeping |= thread == id && is_sleep(&call);
                    // Build tools keep a side thread on the keyboard while they wait for other things.
                    let most = if thread == id { Reading::Blocked } else { Reading::Listening };
                    activity.reading = activity.reading.max(process.reading(&call).min(most));
                }
                _ => {}
            }
        }
        activity.watching = activity.watching || (!activity.runnable && process.is_watching());
    }
    activity
}

fn is_sleep(call: &str) -> bool {
    let number = call.split(' ').next().and_then(|number| number.parse().ok());
    matches!(number, Some(libc::SYS_nanosleep | libc::SYS_clock_nanosleep))
}

/// A process may end at any moment, so whatever cannot be read counts as empty.
struct Process<'a> {
    folder: PathBuf,
    terminal: &'a Path,
}

impl Process<'_> {
    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }

    fn numbers_in(&self, name: &str) -> impl Iterator<Item = c_int> + use<> {
        let entries = fs::read_dir(self.folder.join(name)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    /// The fields of a `stat` file, from the state on.
    fn status(&self, name: &str) -> Vec<String> {
        let text = self.text(name);
        text.rsplit(')').next().unwrap_or_default().split_whitespace().map(str::to_owned).collect()
    }

    /// Its own time and that of the children that it has reaped.
    fn processor_time(&self) -> Duration {
        let status = self.status("stat");
        status.iter().skip(11).take(4).filter_map(|ticks| ticks.parse::<u32>().ok()).map(|n| TICK * n).sum()
    }

    fn target(&self, descriptor: c_int) -> PathBuf {
        fs::read_link(self.folder.join(format!("fd/{descriptor}"))).unwrap_or_default()
    }

    fn is_terminal(&self, descriptor: c_int) -> bool {
        // A sandbox shows the terminal as the console.
        [self.terminal, Path::new("/dev/tty"), Path::new("/dev/console")].contains(&&*self.target(descriptor))
    }

    fn memory(&self, address: u64, length: u64) -> Vec<u8> {
        let mut bytes = vec![0; length.min(4096) as usize];
        let read =
            File::open(self.folder.join("mem")).and_then(|file| file.read_exact_at(&mut bytes, address));
        read.map(|()| bytes).unwrap_or_default()
    }

    /// Judges by the system call in which a thread sleeps.
    fn reading(&self, call: &str) -> Reading {
        let mut words = call.split_whitespace();
        let Some(number) = words.next() else { return Reading::Unknown };
        let mut arguments = words.map_while(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        let (Ok(number), Some(first), Some(second)) = (number.parse(), arguments.next(), arguments.next())
        else {
            return Reading::No;
        };
        let awaited = match number {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice if self.is_terminal(first as c_int) => {
                return Reading::Blocked;
            }
            libc::SYS_pselect6 => self.selected(first, second),
            libc::SYS_ppoll => self.polled(first, second),
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => self.registered(first),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => self.selected(first, second),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => self.polled(first, second),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => self.registered(first),
            _ => Vec::new(),
        };
        if awaited.into_iter().any(|fd| self.is_terminal(fd)) { Reading::Listening } else { Reading::No }
    }

    fn selected(&self, count: u64, set: u64) -> Vec<c_int> {
        let bits = self.memory(set, count.div_ceil(8));
        (0..bits.len() * 8)
            .filter(|bit| bits[bit / 8] >> (bit % 8) & 1 == 1)
            .map(|bit| bit as c_int)
            .collect()
    }

    fn polled(&self, entries: u64, count: u64) -> Vec<c_int> {
        let bytes = self.memory(entries, count.saturating_mul(8));
        let entries = bytes.as_chunks().0.iter();
        entries
            .filter(|&&[_, _, _, _, low, high, _, _]| i16::from_ne_bytes([low, high]) & libc::POLLIN != 0)
            .map(|&[a, b, c, d, ..]| c_int::from_ne_bytes([a, b, c, d]))
            .collect()
    }

    fn registered(&self, epoll: u64) -> Vec<c_int> {
        let for_reading = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["tfd:", descriptor, "events:", events, ..] => {
                let events = u32::from_str_radix(events, 16).ok()?;
                descriptor.parse().ok().filter(|_| events & libc::EPOLLIN as u32 != 0)
            }
            _ => None,
        };
        self.text(&format!("fdinfo/{epoll}")).lines().filter_map(for_reading).collect()
    }

    fn is_watching(&self) -> bool {
        let mut sockets = Vec::new();
        for descriptor in self.numbers_in("fd") {
            let target = self.target(descriptor).to_string_lossy().into_owned();
            if target == "anon_inode:inotify" && self.text(&format!("fdinfo/{descriptor}")).contains("wd:") {
                return true;
            }
            sockets.extend(target.strip_prefix("socket:[").map(|inode| inode.replace(']', "")));
        }
        let listens = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, _, _, "0A", _, _, _, _, _, inode, ..] => sockets.iter().any(|socket| socket == inode),
            _ => false,
        };
        !sockets.is_empty()
            && ["net/tcp", "net/tcp6"].iter().any(|table| self.text(table).lines().any(listens))
    }
}
