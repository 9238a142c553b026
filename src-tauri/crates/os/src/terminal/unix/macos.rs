//! The processes of a terminal on macOS: its keeper's process group, and their descendants.
//! The system gives orphans to `launchd`, so one that has also left the group is out of reach.

use std::ffi::c_int;
use std::io;
use std::os::fd::RawFd;
use std::path::Path;
use std::time::Duration;

use libc::pid_t;

use super::{Activity, Reading, keeper};

/// Bounds the keeper's stack.
const DEEPEST: u32 = 32;
/// Kinds of list, from `sys/proc_info.h`.
const IN_GROUP: u32 = 2;
const CHILDREN_OF: u32 = 6;

pub unsafe fn with_child(child: &dyn Fn(), wait: impl FnOnce(io::Result<pid_t>)) {
    wait(keeper::fork(child));
}

/// Leading the session is enough: the terminal hangs up when the app dies.
pub fn become_keeper() {}

pub fn close_from(first: RawFd) {
    keeper::close_one_by_one(first);
}

/// No signal tells of an orphan's end, so while there is one the keeper looks again each second.
pub fn has_orphans() -> bool {
    let mut found = false;
    each_member(&mut |_| found = true);
    if found {
        // SAFETY: it only sets the keeper's own timer.
        unsafe { libc::alarm(1) };
    }
    found
}

pub fn each_member(visit: &mut dyn FnMut(pid_t)) {
    each_member_of(std::process::id() as pid_t, visit);
}

fn each_member_of(keeper: pid_t, visit: &mut dyn FnMut(pid_t)) {
    fn outside_group(keeper: pid_t, parent: pid_t, depth: u32, visit: &mut dyn FnMut(pid_t)) {
        each_listed(CHILDREN_OF, parent, &mut |child| {
            // SAFETY: it only asks.
            if depth < DEEPEST && unsafe { libc::getpgid(child) } != keeper {
                outside_group(keeper, child, depth + 1, visit);
                visit(child);
            }
        });
    }
    each_listed(IN_GROUP, keeper, &mut |member| {
        outside_group(keeper, member, 0, visit);
        if member != keeper {
            visit(member);
        }
    });
}

/// Allocates nothing, since the keeper calls it.
fn each_listed(kind: u32, of: pid_t, visit: &mut dyn FnMut(pid_t)) {
    let mut ids = [0 as pid_t; 1024];
    // SAFETY: the buffer is as long as stated.
    unsafe { libc::proc_listpids(kind, of as u32, ids.as_mut_ptr().cast(), size_of_val(&ids) as c_int) };
    ids.into_iter().filter(|&id| id > 0).for_each(visit);
}

pub fn activity(keeper: pid_t, _terminal: &Path) -> Activity {
    // A tick is a nanosecond on Intel and 125/3 of one on Apple's own processors.
    let nanos = |ticks: u64| if cfg!(target_arch = "aarch64") { ticks * 125 / 3 } else { ticks };
    let mut activity = Activity { reading: Reading::Unknown, ..Activity::default() };
    each_member_of(keeper, &mut |id| {
        // SAFETY: the struct is plain data and as long as stated. After a failure it stays zero.
        let task = unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            let size = size_of_val(&task) as c_int;
            libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
            task
        };
        activity.processor_time += Duration::from_nanos(nanos(task.pti_total_user + task.pti_total_system));
        activity.runnable |= task.pti_numrunning > 0;
    });
    activity
}
