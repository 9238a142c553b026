//! Why a model could not answer.

use belay_protocol::{Error, ErrorCode};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The settings are wrong: the address, the model, a certificate.
    Setup,
    /// The key is missing or refused.
    Auth,
    /// The request is larger than the model's context: compact.
    Overflow,
    /// The server cannot be reached.
    Offline,
    /// The account is out of credit or over a spending limit.
    Quota,
    RateLimit,
    /// The server failed or is overloaded.
    Server,
    /// The reply broke off, stalled or made no sense.
    Broken,
    /// The server refused the request for another reason.
    Rejected,
}

/// The message names the cause and the cure, and holds no key.
#[derive(Debug, Clone, PartialEq)]
pub struct ProviderError {
    pub kind: ErrorKind,
    pub message: String,
}

impl ProviderError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn setup(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Setup, message)
    }
}

impl std::fmt::Display for ProviderError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ProviderError {}

impl From<ProviderError> for Error {
    fn from(error: ProviderError) -> Self {
        let setup = matches!(error.kind, ErrorKind::Setup | ErrorKind::Auth);
        Error::new(if setup { ErrorCode::Setup } else { ErrorCode::Provider }, error.message)
    }
}
