//! Which origins and hosts the server answers to.

use std::net::SocketAddr;
use std::str::FromStr;

use hyper::Uri;
use hyper::header::{HOST, HeaderMap, HeaderValue, ORIGIN};
use hyper::http::uri::Authority;

use super::problem::{Code, Problem};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    is_https: bool,
    host: String,
    port: u16,
}

pub struct Origins(Vec<Origin>);

impl Origin {
    fn at(is_https: bool, authority: &Authority) -> Option<Self> {
        // What follows the host must be a port and nothing else.
        let port = match authority.as_str().strip_prefix(authority.host())? {
            "" if is_https => 443,
            "" => 80,
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        Some(Self { is_https, host: authority.host().to_ascii_lowercase(), port })
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let uri: Uri = text.trim().to_ascii_lowercase().parse().ok()?;
            let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
            let authority = uri.authority().filter(|authority| !authority.host().contains('*'))?;
            Self::at(scheme == "https", authority)
                .filter(|_| uri.path() == "/" && uri.query().is_none())
        };
        parse().ok_or("an origin is a scheme, a host and perhaps a port, as in https://example.com")
    }
}

impl Origins {
    /// With none `given`, allows `localhost` and each address that `listening` stands for.
    pub fn new(given: Vec<Origin>, listening: SocketAddr) -> std::io::Result<Self> {
        if !given.is_empty() {
            return Ok(Self(given));
        }
        let mut addresses = vec![listening.ip()];
        if listening.ip().is_unspecified() {
            addresses.extend(if_addrs::get_if_addrs()?.iter().map(if_addrs::Interface::ip));
        }
        let port = listening.port();
        let hosts = addresses.into_iter().map(|ip| SocketAddr::new(ip, port).to_string());
        let hosts = hosts.chain([format!("localhost:{port}")]);
        Ok(Self(hosts.filter_map(|host| format!("http://{host}").parse().ok()).collect()))
    }

    /// Returns the request's `Origin`, if it has one.
    pub fn check(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Problem> {
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        // A proxy may add or strip the default port, which depends on the scheme.
        let is_ours =
            |host| self.0.iter().any(|o| Origin::at(o.is_https, &host).as_ref() == Some(o));
        if !host.is_some_and(is_ours) {
            return Err(Code::Origin.because("this Host belongs to no origin given in --origin"));
        }
        let is_allowed = |origin: &HeaderValue| {
            let origin = origin.to_str().ok().filter(|text| !text.ends_with('/'));
            origin.and_then(|text| text.parse().ok()).is_some_and(|origin| self.0.contains(&origin))
        };
        if !headers.get_all(ORIGIN).iter().all(is_allowed) {
            return Err(Code::Origin.because("this Origin is not one given in --origin"));
        }
        Ok(headers.get(ORIGIN).cloned())
    }
}
