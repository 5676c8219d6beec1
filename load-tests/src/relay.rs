//! A link on loopback that can be cut, frozen or made to lie.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

const BUFFER_BYTES: usize = 16 * 1024;

/// Dropping it ends its connections.
pub struct Relay {
    pub address: SocketAddr,
    state: watch::Sender<State>,
    _accepting: JoinSet<()>,
}

#[derive(Clone)]
pub enum Upstream {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Open,
    /// Connections stay open, and their bytes wait.
    Frozen,
    /// Connections end, and so does each new one.
    Closed,
}

#[derive(Default)]
struct State {
    upstream: Option<Upstream>,
    flow: Flow,
    cuts: u64,
}

impl Relay {
    pub async fn to(upstream: Upstream) -> Result<Self> {
        let relay = Self::listen().await?;
        relay.lead_to(upstream);
        Ok(relay)
    }

    /// It ends each connection until [`Self::lead_to`] is called.
    pub async fn listen() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let (state, watched) = watch::channel(State::default());
        let mut accepting = JoinSet::new();
        accepting.spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(serve(near, watched.clone()));
            }
        });
        Ok(Self { address, state, _accepting: accepting })
    }

    pub fn lead_to(&self, upstream: Upstream) {
        self.state.send_modify(|state| state.upstream = Some(upstream));
    }

    pub fn set(&self, flow: Flow) {
        self.state.send_modify(|state| state.flow = flow);
    }

    /// Ends the connections that are open now.
    pub fn cut(&self) {
        self.state.send_modify(|state| state.cuts += 1);
    }
}

async fn serve(near: TcpStream, state: watch::Receiver<State>) -> io::Result<()> {
    near.set_nodelay(true)?;
    let upstream = state.borrow().upstream.clone();
    match upstream {
        Some(Upstream::Tcp(address)) => {
            let far = TcpStream::connect(address).await?;
            far.set_nodelay(true)?;
            join(near, far, state).await
        }
        Some(Upstream::Unix(path)) => join(near, UnixStream::connect(path).await?, state).await,
        None => Ok(()),
    }
}

async fn join(
    near: TcpStream,
    far: impl AsyncRead + AsyncWrite,
    mut state: watch::Receiver<State>,
) -> io::Result<()> {
    let ((from_near, to_near), (from_far, to_far)) = (near.into_split(), tokio::io::split(far));
    let (up, down) =
        (pump(from_near, to_far, state.clone()), pump(from_far, to_near, state.clone()));
    let cuts = state.borrow().cuts;
    tokio::select! {
        biased;
        _ = state.wait_for(|state| state.cuts != cuts || state.flow == Flow::Closed) => Ok(()),
        ended = async { tokio::try_join!(up, down) } => ended.map(drop),
    }
}

async fn pump(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    mut state: watch::Receiver<State>,
) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        // A frozen link hides the end of a connection too, however it ended.
        let length = from.read(&mut buffer).await;
        let open = state.wait_for(|state| state.flow == Flow::Open);
        drop(open.await.map_err(io::Error::other)?);
        let bytes = &buffer[..length?];
        if bytes.is_empty() {
            return to.shutdown().await;
        }
        to.write_all(bytes).await?;
    }
}
