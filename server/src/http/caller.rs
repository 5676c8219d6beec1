//! Who makes a call: finding that out, and counting it against their limits.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;

use super::App;
use super::operation::Answered;
use super::problem::{Code, Problem};
use crate::store::Visit;
use crate::token::TokenHash;

/// Who may make a call, and the limit that they are under.
pub trait Caller: Sized + Send {
    const NEEDS_TOKEN: bool = false;

    fn identify(
        app: &App,
        headers: &HeaderMap,
        address: Option<IpAddr>,
    ) -> impl Future<Output = Answered<Self>> + Send;

    fn mover(&self) -> Option<Mover> {
        None
    }
}

pub struct Anyone;

/// Someone asking to become a guest.
pub struct Newcomer;

/// Someone with a well-formed token, which is yet to be looked up.
pub struct Bearer(pub TokenHash);

/// A bearer whose move looks their token up itself, which saves Postgres a statement.
#[derive(Clone, Copy)]
pub struct Mover(pub TokenHash);

impl Caller for Anyone {
    async fn identify(app: &App, _: &HeaderMap, address: Option<IpAddr>) -> Answered<Self> {
        app.limits.count_stranger(address).map(|()| Self)
    }
}

impl Caller for Newcomer {
    async fn identify(app: &App, _: &HeaderMap, address: Option<IpAddr>) -> Answered<Self> {
        app.limits.count_new_guest(address).map(|()| Self)
    }
}

impl Caller for Bearer {
    const NEEDS_TOKEN: bool = true;

    async fn identify(app: &App, headers: &HeaderMap, address: Option<IpAddr>) -> Answered<Self> {
        let Some(token_hash) = bearer(headers) else {
            app.limits.count_stranger(address)?;
            let detail = "send `Authorization: Bearer` and a guest's token of 64 hex digits";
            return Err(Code::Unauthenticated.because(detail));
        };
        app.limits.count_token(token_hash, address).map(|()| Self(token_hash))
    }
}

impl Caller for Visit {
    const NEEDS_TOKEN: bool = true;

    async fn identify(app: &App, headers: &HeaderMap, address: Option<IpAddr>) -> Answered<Self> {
        Bearer::identify(app, headers, address).await?.look_up(app, address).await
    }
}

impl Caller for Mover {
    const NEEDS_TOKEN: bool = true;

    async fn identify(app: &App, headers: &HeaderMap, address: Option<IpAddr>) -> Answered<Self> {
        Ok(Self(Bearer::identify(app, headers, address).await?.0))
    }

    fn mover(&self) -> Option<Mover> {
        Some(*self)
    }
}

impl Mover {
    /// A refused move has neither judged the token nor left its guest present, so that is done now.
    pub async fn conclude(
        self,
        app: &App,
        address: Option<IpAddr>,
        problem: Option<&Problem>,
    ) -> Answered<()> {
        match problem {
            None => app.limits.note_valid(self.0),
            Some(problem) if problem.is(Code::Unavailable) => {}
            Some(_) => drop(Bearer(self.0).look_up(app, address).await?),
        }
        Ok(())
    }
}

impl Bearer {
    pub async fn look_up(self, app: &App, address: Option<IpAddr>) -> Answered<Visit> {
        let Some(visit) = app.store.visit(self.0).await? else {
            app.limits.count_stranger(address)?;
            return Err(Code::Unauthenticated
                .because("the token is not a guest's; it may have been idle too long"));
        };
        app.limits.note_valid(self.0);
        if visit.was_away {
            app.store.rejoin_queue(visit.guest.id).await?;
        }
        Ok(visit)
    }
}

fn bearer(headers: &HeaderMap) -> Option<TokenHash> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    TokenHash::of(token.trim()).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}
