//! Builds this system's installers, with the `belay` command inside.

use std::path::Path;

use crate::shell::{Result, command, root, run, target};

pub const BUILD: &str = "cargo build --release --locked --package belay --package belay-desktop";
const COMPLETIONS: [(&str, &str); 3] = [("bash", "belay"), ("zsh", "_belay"), ("fish", "belay.fish")];

pub fn package() -> Result {
    run(&mut command(BUILD))?;
    stage_command()?;
    let bundles = if cfg!(windows) {
        "nsis"
    } else if cfg!(target_os = "macos") {
        "dmg"
    } else {
        "deb,rpm"
    };
    run(&mut command(&format!(
        "npm exec --yes -- @tauri-apps/cli@2 bundle --config packaging/bundle.json --bundles {bundles}"
    )))?;

    let bundled = target().join("release/bundle");
    if cfg!(target_os = "linux") {
        for file in std::fs::read_dir(bundled.join("deb"))? {
            let file = file?.path();
            if file.extension().is_some_and(|extension| extension == "deb") {
                recompress(&file)?;
            }
        }
    }
    eprintln!("The installers are in {}.", bundled.display());
    Ok(())
}

/// Puts the command and its completions where packaging/bundle.json looks for them.
fn stage_command() -> Result {
    let (staged, suffix) = (root().join("target/package"), std::env::consts::EXE_SUFFIX);
    std::fs::create_dir_all(&staged)?;
    let belay = target().join(format!("release/belay{suffix}"));
    let host = String::from_utf8(command("rustc --print host-tuple").output()?.stdout)?;
    std::fs::copy(&belay, staged.join(format!("belay-{}{suffix}", host.trim())))?;
    COMPLETIONS.into_iter().try_for_each(|(shell, name)| {
        run(std::process::Command::new(&belay)
            .args(["completions", shell])
            .stdout(std::fs::File::create(staged.join(name))?))
    })
}

/// Tauri uses gzip. The two programs share most of their code, which only a large window can find.
fn recompress(deb: &Path) -> Result {
    if !crate::shell::is_on_path("dpkg-deb") {
        return Ok(());
    }
    let unpacked = deb.with_extension("unpacked");
    run(command("dpkg-deb --raw-extract").arg(deb).arg(&unpacked))?;
    run(command("dpkg-deb --root-owner-group --threads-max=1 -Zxz -z9 --build").arg(&unpacked).arg(deb))?;
    Ok(std::fs::remove_dir_all(unpacked)?)
}
