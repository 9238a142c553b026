//! Keys in the operating system's keychain. These calls block, and may wait for the person to unlock it.

use keyring::{Entry, Error};

use crate::{ErrorKind, ProviderError};

const SERVICE: &str = "Belay";

pub fn read(provider: &str) -> Result<Option<String>, ProviderError> {
    match Entry::new(SERVICE, provider).and_then(|entry| entry.get_password()) {
        Ok(key) => Ok(Some(key)),
        Err(Error::NoEntry) => Ok(None),
        Err(error) => Err(explain(error)),
    }
}

pub fn save(provider: &str, key: &str) -> Result<(), ProviderError> {
    Entry::new(SERVICE, provider).and_then(|entry| entry.set_password(key.trim())).map_err(explain)
}

fn explain(error: Error) -> ProviderError {
    let message = match error {
        Error::NoDefaultStore => {
            "This system has no keychain. On Linux, GNOME Keyring, KWallet or KeePassXC provides one.".into()
        }
        error => format!("The keychain cannot be used ({error}). Unlock it and try again."),
    };
    ProviderError::new(ErrorKind::Auth, message)
}
