//! Where Belay keeps its own files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use belay_os::launch::Environment;
use belay_permissions::Places;

use crate::{Result, storage};

pub(crate) struct Folders {
    pub data: PathBuf,
    config: PathBuf,
    home: Option<PathBuf>,
}

impl Folders {
    /// The system's usual folders, or else `BELAY_HOME` for everything.
    pub fn find(environment: &Environment) -> Result<Self> {
        let system = directories::BaseDirs::new();
        let variable =
            |name: &str| environment.get(OsStr::new(name)).filter(|path| !path.is_empty()).map(PathBuf::from);
        let home = variable("HOME").or_else(|| Some(system.as_ref()?.home_dir().to_owned()));
        let (data, config) = match (variable("BELAY_HOME"), &system) {
            (Some(all), _) => (all.clone(), all),
            (None, Some(system)) => {
                (system.data_local_dir().join("belay"), system.config_dir().join("belay"))
            }
            (None, None) => {
                return Err(storage("There is no home folder. Set BELAY_HOME to a folder for Belay's data."));
            }
        };
        let unusable = |error| {
            let cure = "Make it writable, or set BELAY_HOME to another folder.";
            storage(format!("Belay cannot use its data folder {}: {error}. {cure}", data.display()))
        };
        for folder in ["locks", "database"] {
            create_private(&data.join(folder)).map_err(unusable)?;
        }
        std::fs::File::create(data.join("locks/writable")).map_err(unusable)?;
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        Ok(Self { data: real(&data), config: real(&config), home: home.as_deref().map(real) })
    }

    pub fn user_settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    pub fn outputs(&self) -> PathBuf {
        self.data.join("outputs")
    }

    pub fn places(&self, project: PathBuf) -> Places {
        let mut private = vec![self.data.clone(), self.config.clone()];
        private.dedup();
        Places {
            project,
            home: self.home.clone(),
            user_settings: self.user_settings(),
            private,
            outputs: self.outputs(),
        }
    }
}

/// A folder of a front end's own, inside the data folder.
pub fn own_folder(environment: &Environment, name: &str) -> Result<PathBuf> {
    let folder = Folders::find(environment)?.data.join(name);
    create_private(&folder).map_err(storage)?;
    Ok(folder)
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
