//! Made-up values, through a real shell's report of its variables.

use std::ffi::OsStr;

use belay_permissions::Effect;
use belay_seeded::cases;

use super::*;

#[tokio::test]
async fn any_value_is_carried_to_the_next_call_as_it_is() {
    const SCRAPS: &str =
        "a¦7¦ ¦=¦\"¦'¦\\¦$¦$'¦`¦\n¦\r¦\t¦\x01¦\x1b¦\x7f¦\u{85}¦海¦\\0¦\ndeclare -x EXTRA=1\n";
    let rig = Rig::new();
    for mut case in cases(15) {
        let values: Vec<_> = (0..20).map(|_| case.text(SCRAPS, 8)).collect();
        let assign = |(at, value): (usize, &String)| {
            format!(" V{at}=$'{}'", String::from_iter(value.bytes().map(|byte| format!("\\{byte:03o}"))))
        };
        let manner = case.scrap("LC_ALL=C¦LC_ALL=C.UTF-8¦set -o posix");
        rig.run(&format!("{manner}; export{}", String::from_iter(values.iter().enumerate().map(assign))))
            .await;

        let effects = rig.bash.bind(&json!({"command": "true"})).unwrap().effects(&rig.context()).await;
        let [Effect::Run(next)] = &effects[..] else { panic!("{effects:?}") };
        for (at, value) in values.iter().enumerate() {
            assert_eq!(next.environment[OsStr::new(&format!("V{at}"))], OsStr::new(value), "{manner}");
        }
        assert!(!next.environment.contains_key(OsStr::new("EXTRA")));
    }
}
