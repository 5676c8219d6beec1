//! Counts each address's open connections.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// Past this an address gets only sockets, since one may turn out to be a seated guest's.
const CONNECTIONS_MAX: usize = 1024;
/// Past this many more, each pushes out the oldest of them that has no seat. Refusing the newest
/// would let anyone at the same address keep a player from coming back.
const EXTRA_CONNECTIONS_MAX: usize = 256;

#[derive(Clone, Default)]
pub struct Connections(Arc<Mutex<HashMap<IpAddr, Usage>>>);

#[derive(Default)]
struct Usage {
    open: usize,
    /// The latest of those past the limit, oldest first.
    extra: VecDeque<CancellationToken>,
}

/// Whom a request counts against. It holds one of their connections until every copy is dropped.
#[derive(Clone, Default)]
pub struct Client(Option<Arc<Connection>>);

struct Connection {
    all: Connections,
    address: IpAddr,
    /// For one that is past the limit.
    eviction: Option<CancellationToken>,
}

impl Connections {
    pub fn open(&self, address: IpAddr) -> Client {
        // One subscriber has a whole /64.
        let address = match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let mut usages = self.0.lock();
        let usage = usages.entry(address).or_default();
        usage.open += 1;
        let eviction = (usage.open > CONNECTIONS_MAX).then(CancellationToken::new);
        usage.extra.extend(eviction.clone());
        if usage.extra.len() > EXTRA_CONNECTIONS_MAX {
            usage.extra.pop_front().inspect(|oldest| oldest.cancel());
        }
        Client(Some(Arc::new(Connection { all: self.clone(), address, eviction })))
    }
}

impl Client {
    /// `None` when the limits per address are off.
    pub fn address(&self) -> Option<IpAddr> {
        self.0.as_ref().map(|connection| connection.address)
    }

    pub fn has_too_many_connections(&self) -> bool {
        self.0.as_ref().is_some_and(|connection| connection.eviction.is_some())
    }

    /// Cancelled when the connection must make way. A socket that has a seat does not listen.
    pub fn eviction(&self) -> CancellationToken {
        self.0.as_ref().and_then(|connection| connection.eviction.clone()).unwrap_or_default()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut usages = self.all.0.lock();
        match usages.get_mut(&self.address) {
            Some(usage) if usage.open > 1 => usage.open -= 1,
            _ => drop(usages.remove(&self.address)),
        }
    }
}
