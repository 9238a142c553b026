//! The file tree that a command sees, as `bwrap` options.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use belay_os::launch::Launch;

use super::bwrap;
use super::keeper::{Keeper, user_folder};
use super::placeholders::Placeholders;
use crate::plan::{Blank, Plan};

/// Where the desktop and system services keep their sockets.
const RUNTIME_FOLDERS: [&str; 3] = ["/run", "/var/run", "/tmp"];
/// NixOS keeps its programs here.
const SYSTEM_PROFILE: &str = "/run/current-system";

#[derive(Debug, PartialEq)]
pub enum Mount {
    Writable(PathBuf),
    ReadOnly(PathBuf),
    /// The private temp folder.
    Temp(PathBuf),
    /// Readable, and writable into memory that is dropped with the command.
    Cache,
    /// Shows only what is mounted below it.
    Empty,
    HiddenFolder,
    /// A device that cannot be opened: reading fails, where an empty file would mislead.
    HiddenFile,
    /// A file of ours in place of the real one.
    StandIn(PathBuf),
    Dev,
    Proc,
}

pub struct Mounts {
    /// In this order, a folder comes before what is inside it.
    tree: BTreeMap<PathBuf, Mount>,
    pins: Vec<PathBuf>,
    tmp: PathBuf,
}

impl Mounts {
    /// The machine read-only, without its runtime folders.
    pub fn new(plan: &Plan, keeper: &Keeper, launch: &Launch) -> io::Result<Self> {
        let tmp = Path::new("/tmp").canonicalize()?;
        let mut tree = BTreeMap::from([("/".into(), Mount::ReadOnly("/".into()))]);
        tree.extend([("/dev".into(), Mount::Dev), ("/proc".into(), Mount::Proc)]);
        tree.extend(
            RUNTIME_FOLDERS.iter().filter_map(|f| fs::canonicalize(f).ok()).map(|f| (f, Mount::Empty)),
        );
        for folder in [Path::new("/var/tmp"), &tmp].into_iter().filter_map(|f| f.canonicalize().ok()) {
            tree.insert(folder, Mount::Temp(keeper.folder.join("tmp")));
        }
        let mut mounts = Self { tree, pins: Vec::new(), tmp };
        let enclosing = plan.repositories.iter().map(|repository| repository.work.as_path());
        let enclosing = enclosing.filter(|work| plan.project.starts_with(work));
        for folder in enclosing.chain([&plan.home, Path::new(SYSTEM_PROFILE)]) {
            if !mounts.shows(folder) && !mounts.tree.contains_key(folder) && folder.is_dir() {
                mounts.set(folder, Mount::ReadOnly(folder.into()));
            }
        }
        let cache = plan.home.join(".cache");
        let is_plain_folder = cache.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        if is_plain_folder
            && !plan.is_writable(&cache)
            && *keeper.cache_overlay_works.get_or_init(|| bwrap::can_overlay(&cache))
        {
            mounts.set(&cache, Mount::Cache);
        }
        if let Some(scratch) = &launch.scratch {
            let scratch = scratch.canonicalize()?;
            mounts.write(&scratch, &scratch);
        }
        Ok(mounts)
    }

    pub fn set(&mut self, path: &Path, mount: Mount) {
        self.tree.insert(path.into(), mount);
    }

    pub fn write(&mut self, path: &Path, source: &Path) {
        self.set(path, Mount::Writable(source.into()));
    }

    fn over(&self, path: &Path) -> Option<&Mount> {
        path.ancestors().find_map(|ancestor| self.tree.get(ancestor))
    }

    /// Whether commands see the machine's own file at this path.
    pub fn shows(&self, path: &Path) -> bool {
        matches!(self.over(path), Some(Mount::Writable(_) | Mount::ReadOnly(_) | Mount::Cache))
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        matches!(self.over(path), Some(Mount::Writable(_)))
    }

    pub fn hides_file(&self, path: &Path) -> bool {
        self.tree.get(path) == Some(&Mount::HiddenFile)
    }

    pub fn hide(&mut self, plan: &Plan, sockets: Vec<PathBuf>) {
        for folder in &plan.hidden_folders {
            if self.shows(folder) {
                self.set(folder, Mount::HiddenFolder);
            }
        }
        for path in &plan.readable {
            if !self.shows(path) {
                self.set(path, Mount::ReadOnly(path.clone()));
            }
        }
        for file in plan.hidden_files.iter().chain(&sockets) {
            if self.shows(file) {
                self.set(file, Mount::HiddenFile);
            }
        }
    }

    pub fn protect(
        &mut self,
        plan: &Plan,
        keeper: &Keeper,
        placeholders: &mut Placeholders,
    ) -> io::Result<()> {
        for link in &plan.links {
            keeper.pin_link(link)?;
        }
        for (path, blank) in &plan.protected {
            if !self.is_writable(path) {
                continue;
            }
            let source = match (placeholders.hold(path, *blank), blank) {
                (Ok(true), Blank::Folder) => keeper.folder.join("blank"),
                (Ok(true), Blank::File(text)) => blank_file(keeper, text)?,
                (Ok(false), _) => keeper.safe_name(path)?,
                // Commands cannot create it either.
                (Err(error), _) if is_beyond_reach(path, &error) => continue,
                (Err(error), _) => {
                    return Err(io::Error::other(format!("Cannot protect {}: {error}", path.display())));
                }
            };
            self.set(path, Mount::ReadOnly(source));
        }
        self.pins = plan.pinned_folders().into_iter().rev().map(PathBuf::from).collect();
        Ok(())
    }

    pub fn options(&self) -> io::Result<Vec<OsString>> {
        let mut options = Vec::new();
        let mut add = |words: &[&str], paths: &[&Path]| {
            options.extend(
                words.iter().map(OsStr::new).chain(paths.iter().map(|p| p.as_os_str())).map(OsString::from),
            );
        };
        let mut sealed = Vec::new();
        for (path, mount) in &self.tree {
            if let Some(top) = self.top_in_temp(path)?
                && !self.tree.contains_key(&top)
                && !sealed.contains(&top)
            {
                add(&["--tmpfs"], &[&top]);
                sealed.push(top);
            }
            match mount {
                Mount::Writable(source) | Mount::Temp(source) => add(&["--bind"], &[source, path]),
                Mount::ReadOnly(source) | Mount::StandIn(source) => add(&["--ro-bind"], &[source, path]),
                Mount::Cache => {
                    add(&["--overlay-src"], &[path]);
                    add(&["--tmp-overlay"], &[path]);
                }
                Mount::Empty | Mount::HiddenFolder => {
                    // In a folder that can be entered, git would take tracked files for deleted.
                    let mode =
                        if *mount == Mount::Empty || self.has_mounts_below(path) { "0111" } else { "0000" };
                    add(&["--perms", mode, "--tmpfs"], &[path]);
                    sealed.push(path.clone());
                }
                Mount::HiddenFile => add(&["--ro-bind", "/dev/null"], &[path]),
                Mount::Dev => add(&["--dev"], &[path]),
                Mount::Proc => add(&["--proc"], &[path]),
            }
            // A mount point cannot be renamed even when a later mount covers it. Being covered, the pins
            // do not cut the project into pieces between which files cannot be moved.
            if path == Path::new("/") {
                self.pins.iter().for_each(|pin| add(&["--tmpfs"], &[pin]));
            }
        }
        // Reached only when /tmp itself is the project or is granted.
        let own = user_folder()?;
        if self.shows(&own) {
            add(&["--perms", "0000", "--tmpfs"], &[&own]);
            sealed.push(own);
        }
        sealed.iter().for_each(|folder| add(&["--remount-ro"], &[folder]));
        Ok(options)
    }

    fn has_mounts_below(&self, folder: &Path) -> bool {
        let mut after = self.tree.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.next().is_some_and(|(next, _)| next.starts_with(folder))
    }

    /// For a mount inside the private temp folder, the entry of that folder which leads to it. Commands
    /// write there, so the rest of the way is made afresh each time, where they cannot lay links.
    fn top_in_temp(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let temp = path.ancestors().skip(1).find_map(|folder| Some((folder, self.tree.get(folder)?)));
        let Some((folder, Mount::Temp(source))) = temp else { return Ok(None) };
        let Some(name) = path.strip_prefix(folder).ok().and_then(|rest| rest.iter().next()) else {
            return Ok(None);
        };
        if source.join(name).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
            fs::remove_file(source.join(name))?;
        }
        Ok(Some(folder.join(name)))
    }

    /// The temp folder for a command whose environment names `wanted`.
    pub fn temp_folder<'a>(&'a self, wanted: &'a Path) -> &'a Path {
        if self.is_writable(wanted) { wanted } else { &self.tmp }
    }
}

fn blank_file(keeper: &Keeper, text: &str) -> io::Result<PathBuf> {
    let path = keeper.folder.join(format!("blank-{}", text.len()));
    if !path.exists() {
        let draft = tempfile::NamedTempFile::new_in(&keeper.folder)?;
        fs::write(&draft, text)?;
        fs::hard_link(&draft, &path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
    }
    Ok(path)
}

/// A folder of the user's own that refuses writes is not beyond reach: a command could change its mode.
fn is_beyond_reach(path: &Path, error: &io::Error) -> bool {
    let owner = path.parent().and_then(|folder| fs::metadata(folder).ok()).map(|metadata| metadata.uid());
    let is_foreign = owner.is_some_and(|owner| owner != rustix::process::getuid().as_raw());
    error.kind() == ErrorKind::ReadOnlyFilesystem
        || (error.kind() == ErrorKind::PermissionDenied && is_foreign)
}
