//! Opens many files for reading, most of them beside the one before.

use std::fs::File;
use std::io;
use std::path::Path;

/// On Unix it holds the last folder open, which spares the system the walk down to each file.
#[derive(Default)]
pub struct Opener {
    #[cfg(unix)]
    folder: Option<(std::ffi::OsString, File)>,
}

impl Opener {
    #[cfg(unix)]
    pub fn open(&mut self, path: &Path) -> io::Result<File> {
        use rustix::fs::{Mode, OFlags, openat};

        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return File::open(path) };
        if self.folder.as_ref().is_none_or(|(held, _)| held != parent.as_os_str()) {
            self.folder = File::open(parent).ok().map(|folder| (parent.into(), folder));
        }
        match &self.folder {
            Some((_, folder)) => {
                Ok(openat(folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?.into())
            }
            // A folder may let its files be opened, but not itself.
            None => File::open(path),
        }
    }

    #[cfg(windows)]
    pub fn open(&mut self, path: &Path) -> io::Result<File> {
        File::open(path)
    }
}
