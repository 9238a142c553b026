//! Programs that change files. They always need approval; this finds which files, for the path rules and for undo.

use std::path::Path;

use super::options::Parsed;
use super::{Program, Run};
use crate::shell::state::Argument;
use crate::shell::sweep::Sweep;
use crate::shell::{Act, Analyser, Step};

const MAX_NAMED: usize = 3;

pub(super) fn warn_of_removal(program: &Program, parsed: &Parsed, step: &mut Step) {
    if program.words("operands").any(|role| role.starts_with("remove")) && !parsed.operands.is_empty() {
        let shown = parsed.operands.iter().take(MAX_NAMED).map(|operand| operand.known().unwrap_or("files"));
        let mut names = shown.collect::<Vec<_>>().join(", ");
        if parsed.operands.len() > MAX_NAMED {
            names.push_str(&format!(" and {} more", parsed.operands.len() - MAX_NAMED));
        }
        let inside = if parsed.has("-rR --recursive") { ", with everything inside" } else { "" };
        step.warnings.push(format!("Deletes {names}{inside}."));
    }
}

impl Analyser<'_> {
    /// `cp`, `mv`, `ln` and their like: the last operand is the target, or the folder to put things in.
    pub(super) fn copy(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let (target, sources) =
            match (parsed.values("-t --target-directory").last(), parsed.operands.split_last()) {
                (Some(folder), _) => (folder, parsed.operands.as_slice()),
                (None, Some(split)) => split,
                (None, None) => return,
            };
        let into_folder =
            target.known().is_some_and(|name| step.folder.join(name).is_dir()) && !parsed.has("-T");
        for source in sources {
            // A copy or a link under another name would be read unasked afterwards.
            self.search_operand(source, &Sweep::default(), step);
            if run.program.name == "mv" {
                let destroyed = step.destroys.len();
                self.remove(source, step);
                step.destroys.truncate(destroyed);
            }
            match source.known().and_then(|name| Path::new(name).file_name()).filter(|_| into_folder) {
                Some(name) => step.overwrite(&format!("{}/{}", target.text, name.to_string_lossy())),
                None => self.role("overwrite", target, step),
            }
        }
    }

    /// `dd of=file` and `perl -i`.
    pub(super) fn in_place(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        for operand in &parsed.operands {
            match operand.known().and_then(|text| text.split_once('=')) {
                Some(("if", name)) if run.code() == "dd" => step.act(Act::Read, name),
                Some(("of", name)) if run.code() == "dd" => {
                    self.role("overwrite", &Argument::exact(name), step)
                }
                _ if parsed.has("-i") => self.role("overwrite", operand, step),
                _ => self.mention(std::slice::from_ref(operand), step),
            }
        }
    }
}
