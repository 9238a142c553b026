use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::UnixListener;

use super::*;

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn with(content: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::write(scratch.path("a"), content).unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, content: &str) -> io::Result<()> {
        save(&self.path(name), content.as_bytes(), &self.path("journal"))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn count(&self, folder: &str) -> usize {
        fs::read_dir(self.path(folder)).unwrap().count()
    }

    fn note(&self, old: &str, new: &str) -> Note {
        let target = self.path("a");
        Note::write(&self.path("journal"), &[to_bytes(&target), old.as_bytes(), new.as_bytes()]).unwrap()
    }

    fn mend(&self) {
        mend(&self.path("journal")).unwrap();
    }
}

/// As the death of its process would. Closing is not enough while another test is forking.
fn abandon(note: Note) {
    note.file.unlock().unwrap();
}

#[test]
fn keeps_mode_owner_and_attributes() {
    let scratch = Scratch::with("old");
    let path = scratch.path("a");
    // Only root can give a file away, and not every file system has attributes.
    let _ = chown(&path, Some(1234), Some(5678));
    let _ = xattr::set(&path, "user.tag", b"kept");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    let facts = || {
        let metadata = fs::metadata(&path).unwrap();
        (metadata.mode(), metadata.uid(), metadata.gid(), xattr::get(&path, "user.tag").ok())
    };
    let before = facts();
    scratch.save("a", "new").unwrap();
    assert_eq!((scratch.read("a").as_str(), facts()), ("new", before));
    assert_eq!((scratch.count(""), scratch.count("journal")), (2, 0));
}

#[test]
fn keeps_links_of_both_kinds() {
    let scratch = Scratch::with("a longer text");
    fs::hard_link(scratch.path("a"), scratch.path("hard")).unwrap();
    symlink("a", scratch.path("soft")).unwrap();
    symlink("new/folder/b", scratch.path("dangling")).unwrap();
    scratch.save("soft", "short").unwrap();
    scratch.save("dangling", "made").unwrap();
    assert_eq!([scratch.read("hard"), scratch.read("new/folder/b")], ["short", "made"]);
    assert!(scratch.path("soft").is_symlink() && scratch.path("dangling").is_symlink());
    assert_eq!(scratch.count("journal"), 0);
}

#[test]
fn writes_a_file_in_a_closed_folder() {
    let scratch = Scratch::with("");
    scratch.save("closed/b", "old").unwrap();
    let set_mode = |mode| fs::set_permissions(scratch.path("closed"), fs::Permissions::from_mode(mode));
    set_mode(0o555).unwrap();
    scratch.save("closed/b", "new").unwrap();
    set_mode(0o755).unwrap();
    assert_eq!(scratch.read("closed/b"), "new");
}

#[test]
fn refuses_what_is_not_a_writable_file() {
    let scratch = Scratch::with("old");
    fs::set_permissions(scratch.path("a"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("loop", scratch.path("loop")).unwrap();
    let _socket = UnixListener::bind(scratch.path("socket")).unwrap();
    for (name, cause) in [("a", "read-only"), ("loop", "loop"), ("socket", "not a file"), ("", "folder")] {
        assert!(scratch.save(name, "new").unwrap_err().to_string().contains(cause), "{name}");
    }
    assert_eq!(scratch.read("a"), "old");
}

#[test]
fn mends_only_a_write_that_was_cut_short() {
    for (old, new, found, mended) in [
        ("aaaa", "bbbbbb", "bbaa", "bbbbbb"),
        ("aaaa", "bbbbbb", "bbbbb", "bbbbbb"),
        ("aaaa", "bb", "bbaa", "bb"),
        ("aaaa", "bbbb", "aaaa", "aaaa"),
        ("aaaa", "bbbb", "bb", "bb"),
        ("aaaa", "bbbb", "mine", "mine"),
    ] {
        let scratch = Scratch::with(found);
        abandon(scratch.note(old, new));
        scratch.mend();
        assert_eq!((scratch.read("a").as_str(), scratch.count("journal")), (mended, 0));
    }
}

#[test]
fn leaves_a_live_write_alone() {
    let scratch = Scratch::with("bbaa");
    let _live = scratch.note("aaaa", "bbbb");
    scratch.mend();
    assert_eq!((scratch.read("a").as_str(), scratch.count("journal")), ("bbaa", 1));
}

#[test]
fn a_note_that_was_cut_short_touches_nothing() {
    let scratch = Scratch::with("bbaa");
    let note = scratch.note("aaaa", "bbbb");
    let (path, content) = (note.path.clone(), fs::read(&note.path).unwrap());
    abandon(note);
    for length in 0..content.len() {
        fs::write(&path, &content[..length]).unwrap();
        scratch.mend();
        assert_eq!((scratch.read("a").as_str(), scratch.count("journal")), ("bbaa", 0));
    }
}

#[test]
fn removes_the_temporary_file_of_a_killed_save() {
    let scratch = Scratch::with("half");
    abandon(Note::write(&scratch.path("journal"), &[to_bytes(&scratch.path("a"))]).unwrap());
    scratch.mend();
    assert_eq!((scratch.count(""), scratch.count("journal")), (1, 0));
}
