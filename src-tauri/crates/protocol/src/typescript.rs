//! Writes the protocol as one TypeScript module.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{Error, NumberedEvent, Reply, Request, WindowRequest};

pub fn typescript() -> String {
    let mut found = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    found.visit::<Request>();
    found.visit::<WindowRequest>();
    found.visit::<Reply>();
    found.visit::<NumberedEvent>();
    found.visit::<Error>();
    let declarations: String = found.by_name.into_values().collect();
    format!("// Generated from the protocol crate by `cargo xtask types`.\n{declarations}")
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared = T::output_path().is_some();
        if !is_declared || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let text = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), text);
        T::visit_dependencies(self);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_windows_types_are_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/backend/protocol.ts");
        assert!(std::fs::read_to_string(path).unwrap() == super::typescript(), "run `cargo xtask types`");
    }
}
