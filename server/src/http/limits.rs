//! Limits per address and per guest, on this node.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use hyper::HeaderMap;
use ipnet::IpNet;
use parking_lot::Mutex;

use super::problem::{Code, Problem};
use crate::token::TokenHash;

/// Past this an address gets only sockets, since one may turn out to be a seated guest's.
const CONNECTIONS_MAX: usize = 1024;
/// Past this its connections are closed unread.
const CONNECTIONS_HARD_MAX: usize = 2 * CONNECTIONS_MAX;
const FORGET_PERIOD: Duration = Duration::from_secs(10);

type Counts = Arc<Mutex<HashMap<IpAddr, usize>>>;

pub struct Limits {
    by_address: bool,
    trusted_proxies: Vec<IpNet>,
    connections: Counts,
    new_guests: DefaultKeyedRateLimiter<IpAddr>,
    strangers: DefaultKeyedRateLimiter<IpAddr>,
    guests: DefaultKeyedRateLimiter<TokenHash>,
}

/// The other end of a connection.
#[derive(Clone)]
pub enum Peer {
    Direct(Client),
    /// Its clients are counted request by request.
    Proxy(IpAddr),
}

/// Whom a request counts against. It holds one of their connections until every copy is dropped.
#[derive(Clone, Default)]
pub struct Client {
    /// `None` when the limits per address are off.
    pub address: Option<IpAddr>,
    connection: Option<Arc<Connection>>,
}

struct Connection {
    counts: Counts,
    address: IpAddr,
    /// How many the address had, counting this one, when it opened.
    number: usize,
}

impl Limits {
    pub fn new(by_address: bool, trusted_proxies: Vec<IpNet>) -> Self {
        let count = |number| NonZeroU32::new(number).expect("limits are above zero");
        Self {
            by_address,
            trusted_proxies,
            connections: Counts::default(),
            new_guests: RateLimiter::keyed(Quota::per_hour(count(600)).allow_burst(count(200))),
            strangers: RateLimiter::keyed(Quota::per_second(count(100))),
            guests: RateLimiter::keyed(Quota::per_second(count(20)).allow_burst(count(60))),
        }
    }

    /// `None` if the connection should be closed at once.
    pub fn connect(&self, address: IpAddr) -> Option<Peer> {
        let address = address.to_canonical();
        if self.is_trusted(address) {
            return Some(Peer::Proxy(address));
        }
        let client = self.count_connection(address);
        (client.connections() <= CONNECTIONS_HARD_MAX).then_some(Peer::Direct(client))
    }

    pub fn client(&self, peer: &Peer, headers: &HeaderMap) -> Client {
        let mut address = match peer {
            Peer::Direct(client) => return client.clone(),
            Peer::Proxy(address) => *address,
        };
        // Each proxy adds to the right, so all left of the first stranger is that stranger's word.
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        for hop in lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')) {
            let hop = std::str::from_utf8(hop).unwrap_or_default().trim();
            match hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())) {
                Ok(hop) if self.is_trusted(address) => address = IpAddr::to_canonical(&hop),
                _ => break,
            }
        }
        self.count_connection(address)
    }

    pub fn count_new_guest(&self, address: Option<IpAddr>) -> Result<(), Problem> {
        count(&self.new_guests, address, "your address has made too many guests")
    }

    /// Counts a request that has no valid token.
    pub fn count_stranger(&self, address: Option<IpAddr>) -> Result<(), Problem> {
        count(&self.strangers, address, "over 100 requests a second with no valid token")
    }

    pub fn count_guest(&self, token_hash: TokenHash) -> Result<(), Problem> {
        count(&self.guests, Some(token_hash), "over 20 requests a second from this guest")
    }

    /// Runs for good, dropping the counts of those who are back at their full allowance.
    pub async fn forget_the_quiet(&self) {
        loop {
            tokio::time::sleep(FORGET_PERIOD).await;
            self.new_guests.retain_recent();
            self.strangers.retain_recent();
            self.guests.retain_recent();
        }
    }

    fn is_trusted(&self, address: IpAddr) -> bool {
        self.trusted_proxies.iter().any(|proxies| proxies.contains(&address))
    }

    fn count_connection(&self, address: IpAddr) -> Client {
        if !self.by_address {
            return Client::default();
        }
        // One subscriber has a whole /64.
        let address = match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let mut counts = self.connections.lock();
        let number = counts.entry(address).or_default();
        *number += 1;
        let connection = Connection { counts: self.connections.clone(), address, number: *number };
        Client { address: Some(address), connection: Some(Arc::new(connection)) }
    }
}

impl Client {
    pub fn has_too_many_connections(&self) -> bool {
        self.connections() > CONNECTIONS_MAX
    }

    fn connections(&self) -> usize {
        self.connection.as_ref().map_or(0, |connection| connection.number)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut counts = self.counts.lock();
        match counts.get_mut(&self.address) {
            Some(number) if *number > 1 => *number -= 1,
            _ => drop(counts.remove(&self.address)),
        }
    }
}

fn count<Key: Hash + Eq + Clone>(
    limiter: &DefaultKeyedRateLimiter<Key>,
    key: Option<Key>,
    detail: &str,
) -> Result<(), Problem> {
    key.map_or(Ok(()), |key| limiter.check_key(&key)).map_err(|refusal| {
        Code::RateLimited.because(detail).retry_after(refusal.wait_time_from(limiter.clock().now()))
    })
}
