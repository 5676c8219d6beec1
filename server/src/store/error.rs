//! What can go wrong in the store, sorted by what the caller should do about it.

use std::sync::LazyLock;
use std::time::Duration;

use deadpool_postgres::{HookError, PoolError};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::record::RulesError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The request is wrong, in words fit for a guest.
    #[error("{1}")]
    Refused(Refusal, String),
    /// Trying again may work. A write may have committed all the same.
    #[error("Postgres is unavailable: {0}")]
    Unavailable(String),
    /// The data is at fault, and will be on every try.
    #[error("bad data: {0}")]
    Data(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Invalid,
    NotFound,
    AlreadyInRoom,
    RoomFull,
    WrongStatus,
    AtCapacity,
    RateLimited,
}

impl Refusal {
    pub fn because(self, detail: impl ToString) -> StoreError {
        StoreError::Refused(self, detail.to_string())
    }
}

impl StoreError {
    /// The same for a room that is someone else's, has expired or never was.
    pub fn no_such_room() -> Self {
        Refusal::NotFound.because("no such room")
    }

    /// Logs a failure that is being retried or hidden from a guest. An outage fails everything at
    /// once, so its cause is logged only now and then.
    pub fn report(&self) {
        static OUTAGES: LazyLock<DefaultDirectRateLimiter> = LazyLock::new(|| {
            RateLimiter::direct(Quota::with_period(Duration::from_secs(5)).expect("it is not zero"))
        });
        match self {
            Self::Unavailable(_) if OUTAGES.check().is_ok() => tracing::warn!("{self}"),
            Self::Unavailable(_) | Self::Refused(..) => {}
            Self::Data(_) => tracing::error!("{self}"),
        }
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(cause) = error.as_db_error() else {
            return Self::Unavailable(format!("{:#}", anyhow::Error::new(error)));
        };
        // The detail is left out, since it quotes the values in the row.
        let message = cause.message().to_owned();
        let refusal = match cause.code().code() {
            "RS001" => Refusal::NotFound,
            "RS002" => Refusal::AlreadyInRoom,
            "RS003" => Refusal::RoomFull,
            "RS004" => Refusal::WrongStatus,
            "RS005" => Refusal::AtCapacity,
            "RS006" => Refusal::RateLimited,
            // Bad values, broken constraints, limits passed, and exceptions raised by triggers.
            code if ["22", "23", "54", "P0"].contains(&&code[..2]) => return Self::Data(message),
            _ => return Self::Unavailable(message),
        };
        Self::Refused(refusal, message)
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => {
                error.into()
            }
            other => Self::Unavailable(other.to_string()),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Data(error.to_string())
    }
}

impl From<RulesError> for StoreError {
    fn from(error: RulesError) -> Self {
        Self::Data(error.to_string())
    }
}
