//! Reads an overlay's upper folder as a list of changes to the project. No link is ever followed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use belay_protocol::ChangeKind;

use crate::{Change, Changes};

const MAX_FILES: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: u64 = 16 << 20;
/// Git's bookkeeping says nothing that its refs do not.
const UNLISTED: [&str; 3] = [".git/index", ".git/objects", ".git/logs"];

pub fn between(project: &Path, upper: &Path, hides: &dyn Fn(&Path) -> bool) -> io::Result<Changes> {
    let mut changes = Changes::default();
    let mut bytes_left = MAX_TOTAL_BYTES;
    let mut waiting =
        vec![Pair { path: PathBuf::new(), old: Node::at(project), new: Node::at(upper), whole: false }];
    while let Some(pair) = waiting.pop() {
        if let Some(new) = &pair.new {
            new.make_readable()?;
        }
        waiting.extend(pair.children()?.into_iter().rev());
        let (old, new) = (pair.old.filter(Node::has_bytes), pair.new.filter(Node::has_bytes));
        let kind = match (&old, &new) {
            (None, None) => continue,
            (None, Some(_)) => ChangeKind::Created,
            (Some(_), None) => ChangeKind::Deleted,
            (Some(old), Some(new)) if !old.has_same_bytes(new)? => ChangeKind::Modified,
            (Some(old), Some(new)) if old.metadata.mode() != new.metadata.mode() => ChangeKind::Mode,
            (Some(_), Some(_)) => continue,
        };
        if changes.files.len() == MAX_FILES {
            changes.cut = true;
            break;
        }
        let sizes = [&old, &new].map(|node| node.as_ref().map_or(0, |node| node.metadata.len()));
        let fits = sizes.iter().all(|size| *size <= MAX_FILE_BYTES) && sizes[0] + sizes[1] <= bytes_left;
        let bytes = |node: &Option<Node>| node.as_ref().map_or(Some(Vec::new()), |node| node.bytes().ok());
        let shown =
            (fits && !hides(&project.join(&pair.path))).then(|| bytes(&old).zip(bytes(&new))).flatten();
        if shown.is_some() {
            bytes_left -= sizes[0] + sizes[1];
        }
        let (before, after) = shown.unzip();
        changes.files.push(Change { path: pair.path, kind, before, after });
    }
    Ok(changes)
}

/// What is at one path in the project and in the upper folder.
struct Pair {
    path: PathBuf,
    old: Option<Node>,
    new: Option<Node>,
    /// A folder above was replaced, so what the upper folder lacks is deleted, not unchanged.
    whole: bool,
}

impl Pair {
    fn children(&self) -> io::Result<Vec<Pair>> {
        let [old, new] =
            [&self.old, &self.new].map(|node| node.as_ref().filter(|node| node.metadata.is_dir()));
        let whole = self.whole || new.is_none_or(Node::is_opaque);
        let mut names = BTreeSet::<OsString>::new();
        for folder in new.into_iter().chain(old.filter(|_| whole)) {
            for entry in fs::read_dir(&folder.path)? {
                names.insert(entry?.file_name());
            }
        }
        let pairs = names.into_iter().map(|name| {
            let [old, new] = [old, new].map(|folder| Node::at(&folder?.path.join(&name)));
            Pair { path: self.path.join(name), old, new, whole }
        });
        Ok(pairs.filter(|pair| !UNLISTED.iter().any(|unlisted| pair.path.ends_with(unlisted))).collect())
    }
}

struct Node {
    path: PathBuf,
    metadata: Metadata,
}

impl Node {
    fn at(path: &Path) -> Option<Self> {
        Some(Self { path: path.into(), metadata: fs::symlink_metadata(path).ok()? })
    }

    /// The overlay marks a deletion with a device, which has none.
    fn has_bytes(&self) -> bool {
        self.metadata.is_file() || self.metadata.is_symlink()
    }

    fn is_opaque(&self) -> bool {
        let mut value = [0];
        rustix::fs::lgetxattr(&self.path, "user.overlay.opaque", &mut value[..]).is_ok() && value == *b"y"
    }

    /// For the upper folder only, where a command may have taken our own rights away.
    fn make_readable(&self) -> io::Result<()> {
        let needed = if self.metadata.is_dir() { 0o500 } else { 0o400 };
        if (self.metadata.is_dir() || self.metadata.is_file()) && self.metadata.mode() & needed != needed {
            fs::set_permissions(&self.path, Permissions::from_mode(self.metadata.mode() | needed))?;
        }
        Ok(())
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        if self.metadata.is_symlink() {
            return Ok(fs::read_link(&self.path)?.into_os_string().into_vec());
        }
        fs::read(&self.path)
    }

    fn has_same_bytes(&self, other: &Node) -> io::Result<bool> {
        if self.metadata.file_type() != other.metadata.file_type()
            || self.metadata.len() != other.metadata.len()
        {
            return Ok(false);
        }
        if self.metadata.is_symlink() {
            return Ok(self.bytes()? == other.bytes()?);
        }
        let (mut ours, mut theirs) = (BufReader::new(File::open(&self.path)?), File::open(&other.path)?);
        let mut their_piece = Vec::new();
        loop {
            let piece = ours.fill_buf()?;
            their_piece.resize(piece.len(), 0);
            theirs.read_exact(&mut their_piece)?;
            if piece.is_empty() || piece != their_piece {
                return Ok(piece.is_empty());
            }
            ours.consume(their_piece.len());
        }
    }
}
