use super::*;

#[test]
fn the_profile_follows_the_plan_and_holds_no_path() {
    let world = World::laid_out("home/\") (allow default", "home/data");
    world.outside("git init -q; mkdir ~/.ssh; touch .env");
    let walls = world.sandbox.walls_for(world.grants.clone(), world.hides.clone());
    let plan = crate::plan::Planner::default().plan(&walls).unwrap();
    let mut launch = world.launch("echo \"$DYLD_INSERT_LIBRARIES $TMPDIR\"");
    launch.environment.insert("DYLD_INSERT_LIBRARIES".into(), "a 'b'".into());
    let launch = crate::seatbelt::wrap(&plan, &[3000], Path::new("/temp"), launch);

    let arguments: Vec<_> = launch.arguments.iter().map(|argument| argument.to_str().unwrap()).collect();
    let mut profile = arguments[1].to_string();
    assert!(profile.starts_with("(version 1)\n(deny default)\n") && !profile.contains("allow default"));
    assert_eq!(profile.matches('(').count(), profile.matches(')').count());
    for (name, path) in arguments.iter().filter_map(|argument| argument.strip_prefix("-D")?.split_once('=')) {
        let path = path
            .replace(world.project.to_str().unwrap(), "PROJECT")
            .replace(world.home.to_str().unwrap(), "~");
        profile = profile.replace(&format!("(param \"{name}\")"), &path);
    }
    let mut rest = profile.as_str();
    for rule in [
        "(allow file-read-data file-read-xattr file-write* (subpath PROJECT))",
        "(deny file-read-data file-read-xattr file-write* (subpath ~/.ssh))",
        "(deny file-read-data file-read-xattr file-write* (subpath ~/data))",
        "(allow file-read-data file-read-xattr (subpath ~/data/spills))",
        "(deny file-read-data file-read-xattr file-write* (literal PROJECT/.env))",
        "(deny file-write* (subpath PROJECT/.belay))",
        "(deny file-write* (subpath PROJECT/.git/config))",
        "(deny file-write* (subpath PROJECT/.git/hooks))",
        "(deny file-write* (literal PROJECT/.git))",
        "(allow network-outbound (remote tcp \"localhost:3000\"))",
    ] {
        rest = rest
            .split_once(rule)
            .unwrap_or_else(|| panic!("{rule} is missing or out of order in {profile}"))
            .1;
    }

    assert!(launch.environment.keys().all(|name| name.to_str().unwrap().starts_with("BELAY_")));
    let inner = &arguments[arguments.iter().position(|argument| *argument == "--").unwrap() + 1..];
    let output =
        Command::new(inner[0]).args(&inner[1..]).env_clear().envs(&launch.environment).output().unwrap();
    assert_eq!(output.stdout, b"a 'b' /temp\n");
}
