use std::fs;

use super::project::Project;

#[test]
fn a_rewrite_keeps_the_form_of_the_file() {
    let cases: [(&[u8], &str, &[u8]); 7] = [
        ("\u{feff}city=Köln\n".as_bytes(), "town=Köln\n", "\u{feff}town=Köln\n".as_bytes()),
        (b"\xef\xbb\xbfa", "\u{feff}b", b"\xef\xbb\xbfb"),
        (b"\xff\xfea\0\r\0\n\0", "b\nc\n", b"\xff\xfeb\0\r\0\n\0c\0\r\0\n\0"),
        (b"caf\xe9 cr\xe8me\n", "thé\n", b"th\xe9\n"),
        (b"a\r\nb\nc\r\nd\r\n", "A\nb\nc\nD\n", b"A\r\nb\nc\r\nD\r\n"),
        (b"a\n", "a\r\n", b"a\r\n"),
        (b"a\r\n", "", b""),
    ];
    for (before, content, after) in cases {
        let project = Project::with(&[("a", before)]);
        project.read("a").unwrap();
        project.write("a", content).unwrap();
        assert_eq!(project.bytes("a"), after, "{content:?}");
    }
}

#[test]
fn what_the_model_has_not_read_is_never_overwritten() {
    let project = Project::with(&[("a", b"x=1\n")]);
    assert!(project.write("a", "x=1\ny=2\n").unwrap_err().contains("Read it first"));

    project.read("a").unwrap();
    let modified = fs::metadata(project.path("a")).unwrap().modified().unwrap();
    fs::write(project.path("a"), "x=7\n").unwrap();
    fs::File::options().write(true).open(project.path("a")).unwrap().set_modified(modified).unwrap();
    assert!(project.write("a", "x=1\ny=2\n").unwrap_err().contains("has changed since you read it"));
    assert_eq!(project.bytes("a"), b"x=7\n");

    project.edit("a", "x", "y").unwrap();
    assert!(project.write("a", "y=1\n").unwrap_err().contains("Read it first"));
}

#[test]
fn the_models_own_changes_need_no_new_read() {
    let project = Project::with(&[]);
    assert_eq!(project.write("deep/er/a", "one\ntwo\n").unwrap(), "Created deep/er/a (2 lines).");
    project.edit("deep/er/a", "one", "1").unwrap();
    project.write("./deep/er/a", "three").unwrap();
    assert_eq!(project.bytes("deep/er/a"), b"three");
    assert!(project.write("deep/er/a", "three").unwrap().contains("already has this content"));
    assert!(project.write("deep", "x").unwrap_err().contains("is a folder"));
    assert!(project.write("other/", "x").unwrap_err().contains("names a folder"));
}
