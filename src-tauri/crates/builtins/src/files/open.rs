//! Opens only what is a plain file, and says why when it cannot.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use belay_tools::{Context, ToolError};

use super::locate::{missing, real_path};
use super::{list_some, may_name};

/// A file up to this size is held whole. A larger one is streamed, and cannot be changed.
pub const LARGEST_HELD: u64 = 32_000_000;
/// How much of a streamed file decides its kind and encoding.
pub const START: u64 = 256 * 1024;

/// The file and its size. Opening a pipe would wait for a writer, so the kind is checked first.
pub fn open(path: &Path, context: &Context) -> Result<(File, u64), ToolError> {
    let metadata = fs::metadata(path).map_err(|error| explain(&error, path, context))?;
    let name = context.display(path);
    if metadata.is_dir() {
        return Err(format!("{name} is a folder, not a file. It holds: {}", entries(path, context)).into());
    }
    if !metadata.is_file() {
        return Err(format!("{name} is a pipe, socket or device, not a file.").into());
    }
    Ok((File::open(path).map_err(|error| explain(&error, path, context))?, metadata.len()))
}

pub fn explain(error: &io::Error, path: &Path, context: &Context) -> ToolError {
    match error.kind() {
        ErrorKind::NotFound => missing(path, context),
        _ => format!("Cannot read {}: {error}.", context.display(path)).into(),
    }
}

fn entries(folder: &Path, context: &Context) -> String {
    let name = |entry: fs::DirEntry| {
        let slash = if entry.file_type().is_ok_and(|kind| kind.is_dir()) { "/" } else { "" };
        format!("{}{slash}", entry.file_name().to_string_lossy())
    };
    let entries = fs::read_dir(real_path(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter(|entry| may_name(&entry.path(), context)).map(name).collect();
    names.sort();
    if names.is_empty() { "nothing".to_owned() } else { list_some(names.iter(), 60) }
}

/// Reads at most `most` bytes, where about `size` are expected.
pub fn read_start(file: &File, size: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size.min(most) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A reader that fails once `stop` holds, so that a huge file cannot outlast the person's Stop.
pub struct Until<R, F> {
    pub reader: R,
    pub stop: F,
}

impl<R: Read, F: Fn() -> bool> Read for Until<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.stop)() { Err(io::Error::other("stopped")) } else { self.reader.read(buffer) }
    }
}
