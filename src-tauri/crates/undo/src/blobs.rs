//! File content, stored once by its hash: small in the database, large in files beside it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use blake3::{Hash, Hasher};
use rusqlite::Connection;
use tempfile::{NamedTempFile, TempPath};

use crate::database::{self, Statements};
use crate::disk::{self, Kind, Stat};
use crate::history::Store;
use crate::version::{Version, Why};
use crate::{Error, Result};

/// Larger content is streamed, so that no file is ever whole in memory while it is copied.
const SMALL_BYTES: usize = 128 * 1024;
const LEVEL: i32 = 1;

/// Compressed content on its way into the store.
pub struct Blob {
    hash: Hash,
    pub bytes: u64,
    body: Body,
}

enum Body {
    Small(Vec<u8>),
    Large(TempPath),
}

/// What a path holds, and the content to store with it.
pub type Capture = (Version, Option<Blob>);

impl Store {
    /// With `copy` off, the content is only hashed.
    pub fn capture(&self, path: &Path, stat: &Stat, copy: bool) -> Result<Capture> {
        let unkept = |why| (Version::Unkept { why, stamp: stat.stamp }, None);
        let read = match stat.kind {
            Kind::Folder => Ok((Version::Folder { mode: stat.mode }, None)),
            Kind::Special => Ok((Version::Unkept { why: Why::Special, stamp: stat.identity }, None)),
            Kind::Link => fs::read_link(path).map(|target| (Version::Link { target }, None)),
            Kind::File if stat.size > self.limits.file_bytes => Ok(unkept(Why::Large)),
            Kind::File => match disk::open(path) {
                Ok(file) => self.capture_file(file, stat, copy)?,
                Err(error) => Err(error),
            },
        };
        Ok(match read {
            Ok(capture) => capture,
            Err(error) if disk::is_missing(&error) => (Version::Absent, None),
            Err(_) => unkept(Why::Unreadable),
        })
    }

    /// Captures a path that no walk has led to, so that its folders may not be what they were.
    pub fn capture_path(&self, path: &Path, copy: bool) -> Result<Capture> {
        match disk::stat_exactly(path) {
            Ok(Some(stat)) => self.capture(path, &stat, copy),
            Ok(None) => Ok((Version::Absent, None)),
            Err(_) => Ok((Version::Unkept { why: Why::Unreadable, stamp: 0 }, None)),
        }
    }

    /// The outer error is the store's, the inner one the file's.
    fn capture_file(&self, file: File, stat: &Stat, copy: bool) -> Result<io::Result<Capture>> {
        let mut file = file.take(self.limits.file_bytes.saturating_add(1));
        let mut piece = Vec::with_capacity(SMALL_BYTES.min(stat.size as usize + 1));
        let mut hasher = Hasher::new();
        let mut large = None;
        loop {
            piece.clear();
            if let Err(error) = file.by_ref().take(SMALL_BYTES as u64).read_to_end(&mut piece) {
                return Ok(Err(error));
            }
            hasher.update(&piece);
            let is_last = piece.len() < SMALL_BYTES;
            if copy && !is_last && large.is_none() {
                let temporary = NamedTempFile::new_in(database::scratch(&self.folder, self.slot()?))?;
                large = Some(zstd::Encoder::new(temporary, LEVEL)?);
            }
            if let Some(encoder) = &mut large {
                encoder.write_all(&piece)?;
            }
            if is_last {
                break;
            }
        }
        let (hash, size) = (hasher.finalize(), hasher.count());
        if size > self.limits.file_bytes {
            return Ok(Ok((Version::Unkept { why: Why::Large, stamp: stat.stamp }, None)));
        }
        let blob = match large {
            Some(encoder) => {
                let (file, path) = encoder.finish()?.into_parts();
                Some(Blob { hash, bytes: file.metadata()?.len(), body: Body::Large(path) })
            }
            None if copy => {
                let mut data = zstd::bulk::compress(&piece, LEVEL)?;
                data.shrink_to_fit();
                Some(Blob { hash, bytes: data.len() as u64, body: Body::Small(data) })
            }
            None => None,
        };
        Ok(Ok((Version::File { mode: stat.mode, hash, size }, blob)))
    }

    /// Call this in the transaction that names the blob, or a sweep may come between the two.
    pub fn keep(&self, sql: &Connection, blob: Option<Blob>) -> Result<()> {
        let Some(Blob { hash, bytes, body }) = blob else { return Ok(()) };
        let data = match body {
            Body::Small(data) => Some(data),
            Body::Large(temporary) => {
                let path = self.large_path(&hash);
                if !fs::metadata(&path).is_ok_and(|stored| stored.len() == bytes) {
                    temporary.persist(path).map_err(io::Error::from)?;
                }
                None
            }
        };
        let insert = "INSERT OR IGNORE INTO blobs (hash, bytes, data) VALUES (?, ?, ?)";
        if sql.run(insert, (hash.as_bytes(), bytes as i64, data))? > 0 {
            self.added.fetch_add(bytes, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Checked against its hash, so that a damaged copy is never written over a file.
    pub fn load(&self, hash: &Hash, size: u64) -> Result<Vec<u8>> {
        let select = "SELECT data FROM blobs WHERE hash = ?";
        let stored =
            self.read(|sql| sql.row(select, [hash.as_bytes()], |row| row.get::<_, Option<Vec<u8>>>(0)))?;
        let data = match stored.ok_or(Error::NoLongerKept)? {
            Some(data) => data,
            None => fs::read(self.large_path(hash))?,
        };
        let bytes = zstd::bulk::decompress(&data, size as usize).ok();
        bytes.filter(|bytes| blake3::hash(bytes) == *hash).ok_or(Error::NoLongerKept)
    }

    pub fn large_path(&self, hash: &Hash) -> PathBuf {
        self.folder.join("large").join(hash.to_hex().as_str())
    }
}
