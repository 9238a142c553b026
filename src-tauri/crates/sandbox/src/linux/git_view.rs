//! Lets git work around hidden files, so that `git add -A` and `git commit -a` neither record nor trip
//! over them.
//!
//! An untracked one is added to the repository's excludes. A tracked one gets an unreadable stand-in with
//! the size and time that the index has for it, so git takes it for unchanged and never opens it. Where
//! that does not succeed, git fails to read the file and records nothing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use belay_git::{Entry, Repository};
use parking_lot::Mutex;
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

use super::bwrap::{self, Call};
use super::mounts::{Mount, Mounts};
use crate::plan::{Blank, Plan};

/// A stand-in cannot have the real file's inode.
const COMPARE_SIZE_AND_TIME: &[u8] = b"\n[core]\n\tcheckStat = minimal\n";
const MAX_COPIED_BYTES: u64 = 4 << 20;
const CLOCK_POLL: Duration = Duration::from_millis(10);
/// An index from the future is not waited for longer.
const MAX_CLOCK_POLLS: usize = 150;

/// Whether the repository may be touched: its index refreshed, a missing exclude file stood in for.
#[derive(Clone, Copy, PartialEq)]
pub enum Repair {
    Allowed,
    Forbidden,
}

/// The index's inode and time, and the hidden files asked about.
type Question = (Option<(u64, i64, i64)>, Vec<PathBuf>);

#[derive(Default)]
pub struct Indexes(Mutex<HashMap<PathBuf, (Question, Vec<Entry>)>>);

pub fn add(
    plan: &Plan,
    indexes: &Indexes,
    mounts: &mut Mounts,
    call: &mut Call,
    repair: Repair,
) -> io::Result<()> {
    let mut by_repository = BTreeMap::<usize, Vec<PathBuf>>::new();
    for path in plan.hidden_files.iter().chain(&plan.hidden_folders) {
        let around = plan.repositories.iter().enumerate();
        let nearest = around.filter_map(|(index, r)| Some((index, path.strip_prefix(&r.work).ok()?)));
        if let Some((index, relative)) = nearest.min_by_key(|(_, relative)| relative.as_os_str().len()) {
            by_repository.entry(index).or_default().push(relative.into());
        }
    }
    for (index, hidden) in by_repository {
        let repository = &plan.repositories[index];
        if !mounts.shows(&repository.common) || !mounts.shows(&repository.own) {
            continue;
        }
        let may_repair = repair == Repair::Allowed && mounts.is_writable(&repository.own);
        let exclude = repository.common.join("info/exclude");
        if may_repair
            && exclude.parent().is_some_and(|info| info.canonicalize().is_ok_and(|real| real == info))
        {
            call.placeholders.hold(&exclude, Blank::File(""))?;
        }
        extend_file(
            &exclude,
            &hidden.iter().flat_map(|path| pattern(path)).collect::<Vec<_>>(),
            mounts,
            call,
        )?;

        let mut tracked = indexes.entries(repository, hidden, call, may_repair);
        tracked.retain(|entry| mounts.hides_file(&entry.path));
        for entry in &tracked {
            let (file, stand_in) = new_file(call)?;
            file.set_len(entry.size.into())?;
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(entry.modified.as_secs()))?;
            file.set_permissions(Permissions::from_mode(if entry.is_executable { 0o100 } else { 0 }))?;
            mounts.set(&entry.path, Mount::StandIn(stand_in));
        }
        if !tracked.is_empty() {
            extend_file(&repository.common.join("config"), COMPARE_SIZE_AND_TIME, mounts, call)?;
        }
    }
    Ok(())
}

fn new_file(call: &Call) -> io::Result<(File, PathBuf)> {
    Ok(tempfile::NamedTempFile::new_in(call.folder.path())?.keep()?)
}

/// Shows commands a longer copy of a file that they can read anyway.
fn extend_file(path: &Path, addition: &[u8], mounts: &mut Mounts, call: &Call) -> io::Result<()> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let original =
        rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS).map(File::from);
    let Some(original) = original.ok().filter(|_| mounts.shows(path)) else { return Ok(()) };
    if original.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_COPIED_BYTES) {
        let (mut copy, name) = new_file(call)?;
        io::copy(&mut original.take(MAX_COPIED_BYTES).chain(addition), &mut copy)?;
        mounts.set(path, Mount::StandIn(name));
    }
    Ok(())
}

fn pattern(path: &Path) -> Vec<u8> {
    let mut pattern = b"\n/".to_vec();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' | b'\r' => pattern.push(b'?'),
            b'*' | b'?' | b'[' | b'\\' | b' ' => pattern.extend([b'\\', byte]),
            _ => pattern.push(byte),
        }
    }
    pattern
}

impl Indexes {
    fn entries(
        &self,
        repository: &Repository,
        hidden: Vec<PathBuf>,
        call: &Call,
        may_repair: bool,
    ) -> Vec<Entry> {
        let stamp = || {
            let index = fs::metadata(repository.own.join("index")).ok().filter(fs::Metadata::is_file)?;
            Some((index.ino(), index.mtime(), index.mtime_nsec()))
        };
        let mut known = self.0.lock();
        let mut question = (stamp(), hidden);
        let Some((_, written, _)) = question.0 else { return Vec::new() };
        if let Some((_, entries)) = known.get(&repository.work).filter(|(asked, _)| *asked == question) {
            return entries.clone();
        }
        let mut entries = list(repository, &question.1);
        // Git distrusts an entry from the second in which the index was written, and later marks it with
        // a size of zero. After a clone, that is every entry.
        let is_distrusted = |entry: &Entry| {
            let real_size = || fs::metadata(&entry.path).map_or(0, |file| file.len());
            entry.modified.as_secs() as i64 >= written || (entry.size == 0 && real_size() > 0)
        };
        if entries.iter().any(is_distrusted) {
            if !may_repair {
                return entries;
            }
            // If this fails, git in the sandbox stops at the file, and says so.
            let _ = wait_past(written, call).and_then(|()| refresh(repository, call));
            question.0 = stamp();
            entries = list(repository, &question.1);
        }
        known.insert(repository.work.clone(), (question, entries.clone()));
        entries
    }
}

/// `hidden` is relative to the work tree.
fn list(repository: &Repository, hidden: &[PathBuf]) -> Vec<Entry> {
    let hidden: HashSet<_> = hidden.iter().map(|path| repository.work.join(path).into_os_string()).collect();
    let all = repository.tracked(|_| true).unwrap_or_default();
    all.iter().filter(|entry| hidden.contains(entry.path.as_os_str())).cloned().collect()
}

/// File times come from a clock that runs behind the system's, so a file is asked.
fn wait_past(second: i64, call: &Call) -> io::Result<()> {
    for _ in 0..MAX_CLOCK_POLLS {
        if tempfile::tempfile_in(call.folder.path())?.metadata()?.mtime() > second {
            break;
        }
        std::thread::sleep(CLOCK_POLL);
    }
    Ok(())
}

/// This git can read the hidden files. It gets the index alone, with none of the repository's
/// configuration, so it runs no hook or filter.
fn refresh(repository: &Repository, call: &Call) -> io::Result<()> {
    let empty = call.folder.path().join("git");
    fs::create_dir_all(empty.join("objects"))?;
    fs::create_dir_all(empty.join("refs"))?;
    fs::write(empty.join("HEAD"), "ref: refs/heads/main\n")?;
    let mut command = bwrap::errand()?;
    command.arg("--bind").args([&repository.own, &repository.own]).arg("--chdir").arg(&repository.work);
    command.envs([("GIT_DIR", &empty), ("GIT_WORK_TREE", &repository.work)]);
    command.env("GIT_INDEX_FILE", repository.own.join("index"));
    command.env("GIT_CONFIG_NOSYSTEM", "1").args(["git", "update-index", "-q", "--ignore-submodules"]);
    command.args(["--unmerged", "--refresh", "--force-write-index"]).output().map(drop)
}
