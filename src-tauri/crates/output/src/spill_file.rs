//! One output on disk. At its cap the middle is dropped, and the start and the newest part stay.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::Spills;
use crate::line_index::{BLOCK, Dropped, LineIndex, Mark, index_path};
use crate::spills::unless_missing;

/// Leaves room for a start, the note about the middle, and an end.
const SMALLEST_CAP: u64 = 4096;
/// The most that a pager must read to catch up with the index.
const BYTES_PER_INDEX_SAVE: u64 = 8 << 20;

#[derive(Debug)]
pub struct SpillFile {
    spills: Spills,
    path: PathBuf,
    cap: u64,
    file: Option<File>,
    failure: Option<io::Error>,
    index: LineIndex,
    unindexed_bytes: u64,
    /// The size of the whole output, with what was dropped.
    output: Mark,
    /// Where the kept start ends, once the cap has been reached.
    start_end: Option<u64>,
}

impl SpillFile {
    pub(crate) fn new(spills: Spills, path: PathBuf, cap: u64) -> Self {
        Self {
            spills,
            path,
            cap: cap.max(SMALLEST_CAP),
            file: None,
            failure: None,
            index: LineIndex::default(),
            unindexed_bytes: 0,
            output: Mark::default(),
            start_end: None,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn failure(&self) -> Option<&io::Error> {
        self.failure.as_ref()
    }

    pub(crate) fn dropped(&self) -> Option<Dropped> {
        self.index.dropped
    }

    /// A failure is kept for [`Self::failure`], and ends the writing.
    pub(crate) fn append(&mut self, text: &str) {
        if self.failure.is_some() || text.is_empty() {
            return;
        }
        if let Err(error) = self.try_append(text.as_bytes()) {
            // Half a file would pass for the whole, and may be what fills the disk.
            let _ = self.remove();
            self.failure = Some(error);
        }
    }

    fn try_append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => self.create()?,
        };
        for piece in bytes.chunks((self.cap / 4).min(1 << 20) as usize) {
            if self.index.end.offset + piece.len() as u64 > self.cap {
                self.drop_middle(&mut file)?;
            }
            file.write_all(piece)?;
            let breaks_before = self.index.end.breaks;
            self.index.add(piece);
            self.output.offset += piece.len() as u64;
            self.output.breaks += self.index.end.breaks - breaks_before;
        }
        self.file = Some(file);
        self.spills.grew(bytes.len() as u64);
        self.unindexed_bytes += bytes.len() as u64;
        if self.unindexed_bytes >= BYTES_PER_INDEX_SAVE {
            self.save_index()?;
        }
        Ok(())
    }

    fn create(&self) -> io::Result<File> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.path.parent().unwrap_or(&self.path))?;
        self.remove()?;
        self.spills.opened(&self.path);
        create_private(&self.path)
    }

    fn remove(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(index_path(&self.path)))?;
        unless_missing(fs::remove_file(&self.path))
    }

    /// Keeps a quarter of the cap from each end, so each byte is copied less than once on average.
    fn drop_middle(&mut self, file: &mut File) -> io::Result<()> {
        let (length, quarter) = (self.index.end.offset, self.cap / 4);
        let start_end = match self.start_end {
            Some(end) => end,
            None => cut_near(file, quarter, quarter / 4)?.0,
        };
        self.start_end = Some(start_end);
        let (mut from, _) = cut_near(file, length - quarter, quarter / 4)?;

        let breaks = self.index.end.breaks;
        self.index.cover(file, from)?;
        let resume_line = self.output.breaks - (breaks - self.index.end.breaks) + 1;
        let gone = self.output.offset - start_end - (length - from);
        self.index.cover(file, start_end)?;
        let line_end = if cut_near(file, start_end - 1, 1)?.1 { "" } else { "\n" };
        let after_line = self.index.end.breaks + line_end.len() as u64;
        let note = format!(
            "{line_end}[The cap on saved output was reached: {gone} bytes are left out here. \
             The next line is line {resume_line} of the output.]\n"
        );
        self.write_at_end(file, note.as_bytes())?;

        let mut block = vec![0; BLOCK];
        while from < length {
            let block = &mut block[..(length - from).min(BLOCK as u64) as usize];
            file.seek(SeekFrom::Start(from))?;
            file.read_exact(block)?;
            from += block.len() as u64;
            self.write_at_end(file, block)?;
        }
        file.set_len(self.index.end.offset)?;
        let bytes = self.output.offset - self.index.end.offset;
        self.index.dropped = Some(Dropped { after_line, resume_line, bytes });
        self.save_index()
    }

    fn write_at_end(&mut self, file: &mut File, bytes: &[u8]) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.index.end.offset))?;
        self.index.add(bytes);
        file.write_all(bytes)
    }

    fn save_index(&mut self) -> io::Result<()> {
        self.unindexed_bytes = 0;
        // Renamed into place, since a pager may read it at any time.
        let draft = self.path.with_extension("draft");
        unless_missing(fs::remove_file(&draft))?;
        create_private(&draft)?.write_all(self.index.to_text().as_bytes())?;
        fs::rename(draft, index_path(&self.path))
    }
}

impl Drop for SpillFile {
    fn drop(&mut self) {
        if self.file.is_some() || self.failure.is_some() {
            self.spills.closed(&self.path);
        }
    }
}

/// The first line start within `reach` after `offset`, else the first character start; and which it is.
fn cut_near(file: &mut File, offset: u64, reach: u64) -> io::Result<(u64, bool)> {
    let mut near = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(reach.min(BLOCK as u64)).read_to_end(&mut near)?;
    let line_start = memchr::memchr(b'\n', &near).map(|at| at + 1);
    let character_start = near.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count();
    Ok((offset + line_start.unwrap_or(character_start) as u64, line_start.is_some()))
}

/// On Windows the file takes the rights of its folder, which is in the user's profile.
fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create_new(true).open(path)
}
