//! Judges a shell command.

use belay_protocol::Mode;

use crate::call::ShellCall;
use crate::judge::{Judge, Objection, Weight};
use crate::rule::Scope;

impl Judge<'_> {
    pub fn command(&mut self, shell: &ShellCall) {
        self.decision.read_only = false;
        self.decision.sandboxed = self.mode == Mode::Auto && !shell.outside_sandbox;
        let guarded =
            self.strictest(|rule| matches!(rule.scope, Scope::Command(_) | Scope::Paths(_))).is_some();
        let weight = if guarded { Weight::Always } else { Weight::PastSandbox };
        let reason = if self.policy.trusted {
            "It runs a command."
        } else {
            "It runs a command in an untrusted folder."
        };
        self.objections.push(Objection::new(weight, reason.into()));
        let named = |scope: &Scope| matches!(scope, Scope::Command(pattern) if crate::pattern::command_matches(pattern, &shell.command));
        let rule = self.strictest(|rule| named(&rule.scope));
        self.objections.extend(rule.map(|rule| Objection::by_rule(rule, "This command")));
    }
}
