//! Prints what the model would get for a log on standard input, read as a terminal's bytes.

use std::io::{self, Read};
use std::sync::Arc;

use belay_output::{Caps, Capture, Secrets, Spills};
use belay_text::Limit;

fn main() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let file = Spills::new(folder.path(), Caps::default()).file(1, "out");
    // Arguments are values to mask.
    let secrets = Arc::new(Secrets::new(std::env::args().skip(1)));
    let mut capture = Capture::new(Limit { characters: 30_000, ..Limit::NONE }, file, secrets);
    let (mut input, mut chunk) = (io::stdin().lock(), [0; 4096]);
    while let length @ 1.. = input.read(&mut chunk)? {
        capture.push_terminal(&chunk[..length]);
    }
    println!("{}", capture.finish().text);
    Ok(())
}
