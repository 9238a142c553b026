//! What a command may touch, worked out when it starts. Every path here has its links resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use belay_git::Repository;
use belay_os::launch::RESERVED_NAMES;
use belay_os::paths::resolve_with_links;
use belay_permissions::CREDENTIAL_PATHS;
use parking_lot::Mutex;

use crate::Walls;
use crate::git;
use crate::survey::{Find, Survey};

/// Each costs a mount or a rule, and both get slow in the thousands.
const MAX_WALLED_PATHS: usize = 1500;
/// Levels of folders searched for secrets around the project. On macOS, a look into Documents or
/// Desktop would raise the system's own prompts.
const HOME_DEPTH: usize = if cfg!(target_os = "macos") { 0 } else { 2 };
const PARENT_DEPTH: usize = if cfg!(target_os = "macos") { 0 } else { 1 };

/// The mode bit that tells a placeholder from a real file.
pub const STICKY: u32 = 0o1000;

/// What can hold the place of a protected path that does not exist, without meaning anything.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Blank {
    Folder,
    File(&'static str),
}

#[derive(Debug, Default)]
pub struct Plan {
    pub project: PathBuf,
    pub home: PathBuf,
    pub writable: BTreeSet<PathBuf>,
    pub hidden_files: BTreeSet<PathBuf>,
    pub hidden_folders: BTreeSet<PathBuf>,
    /// Exceptions inside hidden folders.
    pub readable: BTreeSet<PathBuf>,
    /// Read-only paths inside writable folders. They need not exist.
    pub protected: BTreeMap<PathBuf, Blank>,
    /// Links that lead to a protected or hidden path, and so must stay as they are.
    pub links: BTreeSet<PathBuf>,
    pub repositories: Vec<Repository>,
}

#[derive(Default)]
pub struct Planner {
    surveys: Mutex<BTreeMap<(PathBuf, usize), Survey>>,
}

impl Planner {
    pub fn plan(&self, walls: &Walls) -> io::Result<Plan> {
        let site = &walls.site;
        let project = site.project.canonicalize()?;
        let home = site.home.canonicalize().unwrap_or_else(|_| site.home.clone());
        let mut plan = Plan { writable: [project.clone()].into(), project, home, ..Plan::default() };
        plan.grant_folders(&walls.grants.writable);
        let finds = self.finds(&plan, walls);

        let enclosing = plan.project.ancestors().find_map(git::repository_at);
        if let Some(repository) =
            enclosing.as_ref().filter(|r| r.work == plan.project && git::is_acknowledged(r))
        {
            plan.writable.insert(repository.common.clone());
        }
        plan.repositories.extend(enclosing.filter(|repository| repository.work != plan.project));

        let credentials: Vec<_> = CREDENTIAL_PATHS.iter().map(|path| plan.home.join(path)).collect();
        for path in site.private.iter().chain(&credentials) {
            plan.hide(path);
        }
        plan.readable.extend(site.readable.iter().filter_map(|path| path.canonicalize().ok()));
        let granted: Vec<_> = walls.grants.env_files.iter().map(|file| plan.expand(file)).collect();
        for (path, find) in finds {
            match find {
                Find::HiddenFile | Find::HiddenLink if granted.contains(&path) => {}
                Find::HiddenFile => drop(plan.hidden_files.insert(path)),
                Find::HiddenFolder => drop(plan.hidden_folders.insert(path)),
                Find::HiddenLink => plan.hide(&path),
                _ if !plan.is_writable(&path) => {}
                Find::Unlisted => drop(plan.hidden_folders.insert(path)),
                Find::Protected if plan.writable.contains(&path) => {}
                Find::Protected => plan.protect_name(&path),
            }
        }
        for name in RESERVED_NAMES {
            plan.protect_name(&plan.project.join(name));
        }

        let count = plan.hidden_files.len() + plan.hidden_folders.len() + plan.protected.len();
        if count > MAX_WALLED_PATHS {
            return Err(io::Error::other(format!(
                "The sandbox would have to hide or protect {count} paths, and can do so for {MAX_WALLED_PATHS}. \
                 Deny whole folders in place of their files, or open a smaller project."
            )));
        }
        Ok(plan)
    }

    fn finds(&self, plan: &Plan, walls: &Walls) -> Vec<(PathBuf, Find)> {
        let mut roots: BTreeSet<_> = plan.writable.iter().map(|root| (root.clone(), usize::MAX)).collect();
        roots.insert((plan.home.clone(), HOME_DEPTH));
        for (index, ancestor) in plan.project.ancestors().skip(1).enumerate() {
            if ancestor.starts_with(&plan.home) && ancestor != plan.home {
                roots.insert((ancestor.into(), if index == 0 { PARENT_DEPTH } else { 0 }));
            } else if ancestor.join(".git").exists() {
                roots.insert((ancestor.into(), PARENT_DEPTH));
            }
        }
        let mut surveys = self.surveys.lock();
        surveys.retain(|root, _| roots.contains(root));
        for root in roots {
            surveys
                .entry(root)
                .and_modify(|survey| survey.refresh(&walls.hides))
                .or_insert_with_key(|(root, depth)| Survey::new(root, *depth, &walls.hides));
        }
        surveys.values().flat_map(Survey::finds).cloned().collect()
    }
}

impl Plan {
    pub fn is_writable(&self, path: &Path) -> bool {
        self.writable.iter().any(|root| path.starts_with(root))
    }

    /// Folders whose renaming would carry a protected or hidden path away from its wall.
    pub fn pinned_folders(&self) -> BTreeSet<&Path> {
        let walled =
            self.protected.keys().chain(&self.links).chain(&self.hidden_files).chain(&self.hidden_folders);
        let parents = walled.flat_map(|path| path.ancestors().skip(1));
        parents.filter(|folder| folder.parent().is_some_and(|above| self.is_writable(above))).collect()
    }

    fn expand(&self, grant: &str) -> PathBuf {
        match Path::new(grant).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => self.project.join(grant),
        }
    }

    fn grant_folders(&mut self, grants: &[String]) {
        let granted: Vec<_> =
            grants.iter().filter_map(|grant| resolve_with_links(&self.expand(grant))).collect();
        // A link that commands can change must not decide where they may write.
        let is_steerable = |link: &PathBuf| {
            link.starts_with(&self.project) || granted.iter().any(|(folder, _)| link.starts_with(folder))
        };
        let sound =
            granted.iter().filter(|(folder, links)| folder.is_dir() && !links.iter().any(is_steerable));
        for folder in sound.map(|(folder, _)| folder.clone()).collect::<BTreeSet<_>>() {
            if !self.is_writable(&folder) {
                self.writable.insert(folder);
            }
        }
    }

    /// Resolves a path, and notes the links on the way that commands could change.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let (real, mut links) = resolve_with_links(path)?;
        links.retain(|link| self.is_writable(link));
        self.links.extend(links);
        Some(real)
    }

    fn hide(&mut self, path: &Path) {
        let Ok(metadata) = fs::metadata(path) else { return };
        let Some(real) = self.follow(path) else { return };
        if metadata.is_dir() {
            self.hidden_folders.insert(real);
        } else if metadata.is_file() {
            self.hidden_files.insert(real);
        }
    }

    fn protect(&mut self, path: &Path, blank: Blank) {
        let Some(real) = self.follow(path).filter(|real| self.is_writable(real)) else { return };
        // Of a path with missing parents, the first missing one is what must not be made.
        let is_missing = |parent: &&Path| !self.writable.contains(*parent) && !is_real_folder(parent);
        match real.ancestors().skip(1).take_while(is_missing).last() {
            Some(parent) => self.protected.insert(parent.into(), Blank::Folder),
            None => self.protected.insert(real, blank),
        };
    }

    fn protect_name(&mut self, path: &Path) {
        let repository = path.parent().filter(|_| path.ends_with(".git")).and_then(git::repository_at);
        if repository.is_some() && path.is_dir() {
            // Commits write here.
            self.follow(path);
        } else {
            self.protect(path, Blank::Folder);
        }
        let Some(repository) =
            repository.filter(|r| self.repositories.iter().all(|known| known.work != r.work))
        else {
            return;
        };
        for (control, blank) in git::controls(&repository, &self.home) {
            self.protect(&control, blank);
        }
        self.repositories.push(repository);
    }
}

/// Other commands make and remove placeholders meanwhile, so one that has just gone counts as none.
fn is_real_folder(path: &Path) -> bool {
    let is_filled = || match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_some_and(|entry| entry.is_ok()),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    };
    fs::metadata(path)
        .is_ok_and(|metadata| metadata.is_dir() && (metadata.mode() & STICKY == 0 || is_filled()))
}
