//! Git's index, as git writes it for made-up names, and damaged.

use std::collections::BTreeSet;

use belay_seeded::cases;

use super::*;
use crate::git::Repository;

#[test]
fn the_index_gives_what_git_tracks_and_a_damaged_one_comes_to_an_end() {
    for mut case in cases(6) {
        let bench = Bench::new("git init -q");
        let name = |_| PathBuf::from(format!("d{}/f{}", case.text("a¦海¦ ¦/d", 40), case.text("a¦\n¦.", 9)));
        let names: BTreeSet<_> = (0..20).map(name).collect();
        for file in names.iter().map(|name| bench.root.join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        // An entry that is only intended has more flags, which need version 3.
        let (how, version) = [("", 2), ("--intent-to-add", 3), ("", 4)][case.seed % 3];
        bench.shell(&format!("git add {how} . && git update-index --index-version {version}"));

        let (repository, mut found) = (Repository::around(&bench.root).unwrap(), BTreeSet::new());
        repository.tracked(|path, _| found.extend([path.to_owned()])).unwrap();
        assert_eq!(found, names);

        let index = bench.root.join(".git/index");
        let sound = fs::read(&index).unwrap();
        for _ in 0..100 {
            fs::write(&index, case.damage(&sound)).unwrap();
            let mut entries = 0;
            repository.tracked(|_, _| entries += 1).ok();
            assert!(entries <= sound.len() / 62);
        }
    }
}
