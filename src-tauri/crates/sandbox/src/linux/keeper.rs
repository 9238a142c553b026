//! A sleeping process that holds a project's namespaces, and tidies up when Belay ends in any way.

use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::fs::{self, DirBuilder};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::mount::{MoveMountFlags, OpenTreeFlags, move_mount, open_tree};
use rustix::process::{Pid, PidfdFlags, getuid, pidfd_open};
use rustix::thread::{ThreadNameSpaceType, move_into_thread_name_spaces};

use super::bwrap::{SYSTEM_PATH, system_program};
use super::placeholders;

/// `read` fails when Belay dies without a goodbye. The commands then die with their terminals, which the
/// pause allows for. Deleting happens outside the namespace, where nothing of the project is mounted.
const SCRIPT: &str = r#"
"$1" --unshare-user --unshare-net --dev-bind / / /bin/sh -c 'echo $$; read -r goodbye' || {
    exec >&- 2>&-
    sleep 0.5
    for ledger in "$3"/*; do [ -s "$ledger" ] && flock -n "$ledger" /bin/sh -c "$4" sh "$ledger"; done
}
chmod -R u+rwx "$2"
rm -rf "$2"
"#;

const CHILD_STACK_BYTES: usize = 256 << 10;

pub struct Keeper {
    process: Child,
    /// The process inside the namespaces.
    pub pid: Pid,
    pidfd: OwnedFd,
    /// Commands see only what is mounted from here.
    pub folder: PathBuf,
    /// Where each file that the keeper holds is mounted in its namespace.
    held: Mutex<HashMap<String, PathBuf>>,
    pub cache_overlay_works: OnceLock<bool>,
}

/// The folder of all this user's sandboxes. It has a fixed place so that each can hide all the others.
pub fn user_folder() -> io::Result<PathBuf> {
    let folder = Path::new("/tmp").canonicalize()?.join(format!("belay-sandbox-{}", getuid().as_raw()));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let metadata = fs::symlink_metadata(&folder)?;
    if !metadata.is_dir() || metadata.uid() != getuid().as_raw() || metadata.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!(
            "{} is not private to this user. Remove it.",
            folder.display()
        )));
    }
    Ok(folder)
}

/// Waits for a process to end, for ever without a `timeout`.
pub fn has_ended(pidfd: &OwnedFd, timeout: Option<&Timespec>) -> bool {
    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(pidfd, PollFlags::IN)], timeout)) == Ok(1)
}

impl Keeper {
    pub fn start() -> io::Result<Self> {
        let bwrap = system_program("bwrap")?;
        let folder = tempfile::Builder::new().prefix("run-").tempdir_in(user_folder()?)?;
        for name in ["tmp", "held", "blank"] {
            fs::create_dir(folder.path().join(name))?;
        }
        fs::write(folder.path().join("blank/.gitignore"), placeholders::IGNORE_FILE)?;
        fs::write(folder.path().join("seccomp"), super::seccomp::filter())?;
        let mut process = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "belay-sandbox"])
            .args([&bwrap, folder.path(), &placeholders::ledgers()?])
            .arg(placeholders::SWEEP_SCRIPT)
            .env_clear()
            .env("PATH", SYSTEM_PATH)
            .current_dir("/")
            // Out of reach of a Ctrl-C meant for Belay.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        if let Some(stdout) = process.stdout.take() {
            BufReader::new(stdout).read_line(&mut line)?;
        }
        let Some(pid) = line.trim().parse().ok().and_then(Pid::from_raw) else {
            let mut complaint = String::new();
            if let Some(mut stderr) = process.stderr.take() {
                stderr.read_to_string(&mut complaint)?;
            }
            process.wait()?;
            return Err(io::Error::other(complaint.trim().to_string()));
        };
        let pidfd = pidfd_open(pid, PidfdFlags::empty())?;
        let (held, cache_overlay_works) = Default::default();
        Ok(Self { process, pid, pidfd, folder: folder.keep(), held, cache_overlay_works })
    }

    pub fn is_alive(&self) -> bool {
        !has_ended(&self.pidfd, Some(&Timespec::default())) && self.folder.join("seccomp").exists()
    }

    /// Makes a link a mount point, which commands can neither remove nor replace. That is done in a covered
    /// view of its folder, because `bwrap` visits every mount that it can see and would follow the link.
    pub fn pin_link(&self, link: &Path) -> io::Result<()> {
        let (folder, name) = link.parent().zip(link.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let found = fs::symlink_metadata(link)?;
        let identity =
            format!("link-{}-{}-{}-{}", found.dev(), found.ino(), found.ctime(), found.ctime_nsec());
        self.hold(identity, true, |view| {
            attach(&open_exactly(folder)?, view)?;
            let pinned = open_exactly(link).and_then(|link| attach(&link, &view.join(name)));
            attach(&open_exactly(&self.folder.join("blank"))?, view).and(pinned)
        })?;
        Ok(())
    }

    /// Gives a file or folder a second name that commands cannot reach. Were `bwrap` given the first,
    /// a running command could swap in a link and have anything on the machine mounted in its place.
    pub fn safe_name(&self, path: &Path) -> io::Result<PathBuf> {
        let found = fs::symlink_metadata(path)?;
        self.hold(format!("{}-{}", found.dev(), found.ino()), found.is_dir(), |name| {
            let file = open_exactly(path)?;
            if found.is_symlink() || rustix::fs::fstat(&file)?.st_ino != found.ino() {
                return Err(rustix::io::Errno::STALE);
            }
            attach(&file, name)
        })
    }

    /// Mounts something in the keeper's namespace, once for each identity.
    fn hold(
        &self,
        identity: String,
        is_folder: bool,
        mount_at: impl Fn(&Path) -> rustix::io::Result<()>,
    ) -> io::Result<PathBuf> {
        let mut held = self.held.lock();
        if let Some(name) = held.get(&identity) {
            return Ok(name.clone());
        }
        let name = tempfile::tempdir_in(self.folder.join("held"))?.keep().join("it");
        if is_folder { fs::create_dir(&name) } else { fs::write(&name, "") }?;
        self.inside(ThreadNameSpaceType::MOUNT, || mount_at(&name))?;
        held.insert(identity, name.clone());
        Ok(name)
    }

    /// Makes system calls in one of the keeper's namespaces. A thread cannot enter a user namespace, so
    /// `work` runs in a short-lived process that shares our memory and open files. It must not panic.
    pub fn inside<T>(
        &self,
        namespace: ThreadNameSpaceType,
        work: impl Fn() -> rustix::io::Result<T>,
    ) -> io::Result<T> {
        extern "C" fn run(task: *mut c_void) -> c_int {
            // SAFETY: `task` points to the closure below, whose owner is suspended until we exit.
            unsafe { (*task.cast::<&mut dyn FnMut()>())() };
            0
        }
        let mut result = Err(rustix::io::Errno::CHILD);
        let mut task: &mut dyn FnMut() = &mut || {
            let entered =
                move_into_thread_name_spaces(self.pidfd.as_fd(), ThreadNameSpaceType::USER | namespace);
            result = entered.and_then(|()| work());
        };
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES / size_of::<u128>());
        let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
        // SAFETY: the child has its own aligned stack, and CLONE_VFORK suspends this thread until the child
        // has exited, so the two never use this thread's locals at once.
        unsafe {
            let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_FILES;
            let child = libc::clone(run, top.cast(), flags, (&raw mut task).cast());
            if child < 0 {
                return Err(io::Error::last_os_error());
            }
            libc::waitpid(child, std::ptr::null_mut(), libc::__WCLONE);
        }
        Ok(result?)
    }
}

/// Follows no link.
fn open_exactly(path: &Path) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn attach(file: &OwnedFd, target: &Path) -> rustix::io::Result<()> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    let tree = open_tree(file, "", flags | OpenTreeFlags::AT_EMPTY_PATH | OpenTreeFlags::AT_RECURSIVE)?;
    move_mount(&tree, "", CWD, target, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some(stdin) = &mut self.process.stdin {
            // If the keeper is dead, its script has tidied up already.
            let _ = stdin.write_all(b"\n");
        }
        let _ = self.process.wait();
    }
}
