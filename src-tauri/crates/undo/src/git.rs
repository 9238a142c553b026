//! The little that undo wants to know of git, read from its files. Git is never run.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::{disk, paths};

pub struct Repository {
    pub work_tree: PathBuf,
    folder: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|work_tree| {
            let dot_git = work_tree.join(".git");
            let folder = match fs::metadata(&dot_git).ok()?.is_dir() {
                true => dot_git,
                false => work_tree.join(line(&dot_git)?.strip_prefix("gitdir: ")?),
            };
            Some(Self { work_tree: work_tree.into(), folder })
        })
    }

    /// The part that the work trees of one repository share.
    pub fn common(&self) -> PathBuf {
        line(&self.folder.join("commondir")).map_or(self.folder.clone(), |common| self.folder.join(common))
    }

    /// Calls back with the path and size of each tracked file, as `gitformat-index` lays them out.
    pub fn tracked(&self, mut each: impl FnMut(&Path, u32)) -> io::Result<()> {
        let config = fs::read_to_string(self.common().join("config")).unwrap_or_default().to_lowercase();
        let is_sha256 = config.lines().any(|line| line.contains("objectformat") && line.contains("sha256"));
        let mut index = BufReader::new(File::open(self.folder.join("index"))?);
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, byte| number << 8 | u32::from(*byte));

        let mut header = [0; 12];
        index.read_exact(&mut header)?;
        let mut fixed = vec![0; if is_sha256 { 74 } else { 62 }];
        let mut name = Vec::new();
        for _ in 0..number(&header[8..]) {
            index.read_exact(&mut fixed)?;
            let more_flags = if fixed[fixed.len() - 2] & 0x40 == 0 { 0 } else { 2 };
            index.seek_relative(more_flags)?;
            if number(&header[4..8]) == 4 {
                name.truncate(name.len().saturating_sub(varint(&mut index)?));
                index.read_until(0, &mut name)?;
            } else {
                name.clear();
                let length = (fixed.len() + index.read_until(0, &mut name)?) as i64 + more_flags;
                index.seek_relative((8 - length % 8) % 8)?;
            }
            name.pop();
            each(&paths::from_bytes(&name), number(&fixed[36..40]));
        }
        Ok(())
    }
}

fn varint(reader: &mut impl BufRead) -> io::Result<usize> {
    let mut number = 0_usize;
    for byte in reader.bytes() {
        let byte = byte?;
        number = number.saturating_add(usize::from(byte & 0x7F));
        if byte & 0x80 == 0 {
            break;
        }
        number = number.saturating_add(1).saturating_mul(128);
    }
    Ok(number)
}

/// Where HEAD stands, for people to read: `main at 1a2b3c4d5e`.
pub fn head(folder: &Path) -> Option<String> {
    let repository = Repository::around(folder)?;
    let head = line(&repository.folder.join("HEAD"))?;
    let short = |commit: &str| commit.chars().take(10).collect::<String>();
    let Some(reference) = head.strip_prefix("ref: ") else { return Some(short(&head)) };
    if reference == "refs/heads/.invalid" {
        // The reftable format, whose list of tables is new after any ref has moved.
        let tables = fs::read(repository.folder.join("reftable/tables.list")).ok()?;
        return Some(format!("ref table {}", short(&blake3::hash(&tables).to_hex())));
    }
    let common = repository.common();
    let commit = line(&common.join(reference)).or_else(|| packed(&common, reference));
    let branch = reference.strip_prefix("refs/heads/").unwrap_or(reference);
    Some(
        commit.map_or(format!("{branch} with no commit"), |commit| format!("{branch} at {}", short(&commit))),
    )
}

/// Differs after a commit, reset or checkout, but not after `git status`, which also writes there.
pub fn activity_stamp(dot_git: &Path) -> i64 {
    let files = ["HEAD", "ORIG_HEAD", "logs/HEAD", "logs/refs/stash", "refs/heads", "packed-refs", "config"];
    disk::mix(&files.map(|name| disk::stat(&dot_git.join(name)).ok().flatten().map_or(0, |stat| stat.stamp)))
}

fn packed(common: &Path, reference: &str) -> Option<String> {
    let refs = fs::read(common.join("packed-refs")).ok()?;
    let end = memchr::memmem::find(&refs, format!(" {reference}\n").as_bytes())?;
    String::from_utf8(refs[..end].rsplit(|byte| *byte == b'\n').next()?.to_vec()).ok()
}

fn line(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim_end().to_owned())
}
