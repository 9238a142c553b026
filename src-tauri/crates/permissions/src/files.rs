//! Judges reading and writing one path.

use std::path::Path;

use belay_protocol::Mode;

use crate::judge::{Judge, Objection, Weight};
use crate::paths::{Located, slashed};
use crate::rule::Access;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Content,
    /// Names, sizes and dates.
    Names,
}

impl Judge<'_> {
    pub fn read(&mut self, path: &Located, reading: Reading) -> Option<Objection> {
        let policy = self.policy;
        if let Some(objection) = self.held_by_rule(Access::Read, path) {
            return Some(objection);
        }
        let is_secret = |path: &&Path| match reading {
            Reading::Content => policy.is_secret(path),
            Reading::Names => policy.in_secret_place(path),
        };
        let unrevealed = |path: &&Path| self.allowing(|rule| policy.reveals(rule, path)).is_none();
        if let Some(secret) = path.both().into_iter().filter(is_secret).find(unrevealed) {
            let reason = format!("It reads {}, which may hold secrets.", policy.show(secret));
            return Some(Objection::new(Weight::Secret, reason).remedy(self.path_rule("Read", secret)));
        }
        if policy.is_inside(&path.real)
            || policy.outputs.holds(&path.real)
            || self.path_allowed(Access::Read, path)
        {
            return None;
        }
        let reason = format!("It reads {}, outside the project.", policy.show(&path.real));
        Some(Objection::new(Weight::Default, reason).remedy(self.path_rule("Read", &path.real)))
    }

    /// `is_edit` is false for what a program writes, which `edits` mode does not cover.
    pub fn write(&mut self, path: &Located, is_edit: bool) -> Option<Objection> {
        let policy = self.policy;
        let inside = policy.is_inside(&path.real);
        self.decision.read_only = false;
        self.decision.writes_outside |= !policy.project.holds(&path.real);
        if let Some(objection) = self.held_by_rule(Access::Write, path) {
            return Some(objection);
        }
        if let Some(protected) = path.both().into_iter().find(|path| policy.is_protected(path)) {
            let reason =
                format!("It changes {}, which controls what programs run or may do.", policy.show(protected));
            return Some(Objection::new(Weight::Always, reason));
        }
        if self.path_allowed(Access::Write, path) {
            return None;
        }
        if inside && is_edit && matches!(self.mode, Mode::Edits | Mode::Auto) {
            self.decision.reason = "Edits inside the project run in this mode.".into();
            return None;
        }
        let place = if inside { "" } else { ", outside the project" };
        let reason = format!("It changes {}{place}.", policy.show(&path.real));
        Some(Objection::new(Weight::Default, reason).remedy(self.path_rule("Edit", &path.real)))
    }

    pub fn held_by_rule(&self, access: Access, path: &Located) -> Option<Objection> {
        let rule = self.strictest(|rule| path.both().iter().any(|path| rule.covers_path(access, path)))?;
        let verb = if access == Access::Read { "Reading" } else { "Changing" };
        Some(Objection::by_rule(rule, &format!("{verb} {}", self.policy.show(&path.named))))
    }

    fn path_allowed(&mut self, access: Access, path: &Located) -> bool {
        let rule_for = |path: &Path| self.allowing(|rule| rule.covers_path(access, path));
        let link_allowed =
            rule_for(&path.named).is_some() || (access == Access::Read && self.policy.is_inside(&path.named));
        let rule = rule_for(&path.real).filter(|_| link_allowed);
        rule.inspect(|rule| self.allowed_by(rule)).is_some()
    }

    /// A rule for this path and no other.
    fn path_rule(&self, tool: &str, path: &Path) -> Option<String> {
        let holds_home = self.policy.home.as_ref().is_some_and(|home| home.real.starts_with(path));
        if holds_home || self.policy.project.real.starts_with(path) {
            return None;
        }
        let text = match self.policy.project.strip(path) {
            Some(rest) => format!("./{}", slashed(rest)),
            None if cfg!(windows) => format!("//{}", slashed(path).replacen(':', "", 1)),
            None => format!("/{}", slashed(path)),
        };
        let plain = path.to_str().is_some() && !text.contains(['{', '\n']) && text.trim() == text;
        plain.then(|| format!("{tool}({})", glob::Pattern::escape(&text)))
    }
}
