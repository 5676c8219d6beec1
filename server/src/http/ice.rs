//! The STUN and TURN servers that peer-hosted arenas may use.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use schemars::JsonSchema;
use serde::Serialize;
use sha1::Sha1;

/// A relay checks them when a link is made, and a page asks again for each new link.
const CREDENTIALS_LIFE: Duration = Duration::from_secs(3600);

pub struct Ice {
    urls: Vec<String>,
    turn_secret: String,
}

/// As `RTCPeerConnection` takes it.
#[derive(Serialize, JsonSchema)]
pub struct IceServer {
    urls: String,
    #[serde(flatten)]
    login: Option<Login>,
}

#[derive(Serialize, JsonSchema)]
struct Login {
    username: String,
    credential: String,
}

impl Ice {
    pub fn new(urls: Vec<String>, turn_secret: Option<String>) -> Result<Self> {
        let turn_secret = turn_secret.unwrap_or_default().trim().to_owned();
        ensure!(
            !turn_secret.is_empty() || !urls.iter().any(|url| is_relay(url)),
            "a TURN --ice-server needs --turn-secret, the relay's static-auth-secret"
        );
        Ok(Self { urls, turn_secret })
    }

    pub fn parse_url(text: &str) -> Result<String, &'static str> {
        let (scheme, rest) = text.trim().split_once(':').unwrap_or_default();
        let (scheme, rest) = (scheme.to_ascii_lowercase(), rest.trim_start_matches("//"));
        let is_valid = ["stun", "stuns", "turn", "turns"].contains(&scheme.as_str())
            && !rest.is_empty()
            && !rest.contains(['@', '/', ' ']);
        is_valid
            .then(|| format!("{scheme}:{rest}"))
            .ok_or("give stun:HOST[:PORT] or turn:HOST[:PORT], with no user or password")
    }

    pub fn is_configured(&self) -> bool {
        !self.urls.is_empty()
    }

    pub fn servers_for(&self, actor: &str) -> Vec<IceServer> {
        let server = |url: &String| IceServer {
            urls: url.clone(),
            login: is_relay(url).then(|| self.login(actor)),
        };
        self.urls.iter().map(server).collect()
    }

    /// The TURN REST scheme: the name holds the expiry, and the password is its HMAC.
    fn login(&self, actor: &str) -> Login {
        let expiry = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + CREDENTIALS_LIFE;
        let username = format!("{}:{}", expiry.as_secs(), &actor[..16]);
        let mac = Hmac::<Sha1>::new_from_slice(self.turn_secret.as_bytes());
        let mac = mac.expect("HMAC takes a key of any length").chain_update(&username);
        Login { credential: BASE64_STANDARD.encode(mac.finalize().into_bytes()), username }
    }
}

fn is_relay(url: &str) -> bool {
    url.starts_with("turn")
}
