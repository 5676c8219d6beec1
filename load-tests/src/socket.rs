//! A seat's WebSocket.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::{Api, PATIENCE};

const READ_BUFFER_BYTES: usize = 2048;
/// What a browser reports for a connection that ends without a close frame.
pub(crate) const ABNORMAL_CLOSE: u16 = 1006;

/// Pings are answered only while it is read, so the server drops one left alone for 3 s.
/// [`Self::idle`] keeps it alive.
pub struct Socket {
    /// For fragments, pings and bytes that are no frame.
    pub stream: WebSocketStream<TcpStream>,
    /// The last `seq` that [`Self::input`] sent. After a reconnect, set it to the old socket's.
    pub seq: u64,
    last: Utf8Bytes,
}

/// How a socket ended.
#[derive(Clone, Debug)]
pub struct Closed {
    pub code: u16,
    pub reason: String,
    /// The last snapshot, or null.
    pub last: Value,
}

impl Socket {
    /// Connects from the server's own origin, and sends nothing.
    pub async fn open(api: &Api) -> Result<Self> {
        Self::open_with(api, &[("origin", &api.origin())]).await
    }

    /// Connects with these headers and no other `Origin`. A refusal downcasts to
    /// `tungstenite::Error::Http`.
    pub async fn open_with(api: &Api, headers: &[(&'static str, &str)]) -> Result<Self> {
        Self::open_at(api, "/boxing/ws", headers).await
    }

    /// As [`Self::open_with`], for any socket's path under `/api/multiplayer`.
    pub async fn open_at(api: &Api, path: &str, headers: &[(&'static str, &str)]) -> Result<Self> {
        let url = format!("ws://{}/api/multiplayer{path}{}", api.address, api.socket_query);
        let mut request = url.into_client_request()?;
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse()?);
        }
        let socket = if api.address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        if let Some(source) = api.source {
            socket.bind((source, 0).into())?;
        }
        if let Some(bytes) = api.receive_buffer_bytes {
            socket.set_recv_buffer_size(bytes)?;
        }
        let connection = socket.connect(api.address).await?;
        connection.set_nodelay(true)?;
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let upgrade = client_async_with_config(request, connection, Some(config));
        let (stream, _) = timeout(PATIENCE, upgrade).await.context("no upgrade came")??;
        Ok(Self { stream, seq: 0, last: Utf8Bytes::default() })
    }

    /// Sends a string as text, bytes as binary, or any [`Message`].
    pub async fn send(&mut self, frame: impl Into<Message>) -> Result<()> {
        Ok(self.stream.send(frame.into()).await?)
    }

    pub async fn hello(&mut self, room: &str, token: &str) -> Result<()> {
        self.send(json!({ "type": "hello", "room": room, "token": token }).to_string()).await
    }

    /// Sends these fields, such as `{"strike": "jab"}`, over neutral controls. Returns the `seq`.
    pub async fn input(&mut self, fields: Value) -> Result<u64> {
        let mut input = json!({ "move": 0, "guard": "none", "strike": null, "slip": false });
        for (name, value) in fields.as_object().context("the fields are not an object")? {
            input[name] = value.clone();
        }
        self.seq += 1;
        self.send(json!({ "type": "input", "seq": self.seq, "input": input }).to_string()).await?;
        Ok(self.seq)
    }

    /// The next text frame, unparsed and with no deadline. Safe to cancel.
    pub async fn text(&mut self) -> Result<Utf8Bytes, Closed> {
        let (code, reason) = loop {
            match self.stream.next().await {
                Some(Ok(Message::Text(text))) => {
                    self.last = text.clone();
                    return Ok(text);
                }
                Some(Ok(Message::Close(Some(close)))) => {
                    // Sends the reply, which tungstenite has queued.
                    let _ = self.stream.flush().now_or_never();
                    break (close.code.into(), close.reason.to_string());
                }
                Some(Ok(_)) => {}
                Some(Err(error)) => break (ABNORMAL_CLOSE, error.to_string()),
                None => break (ABNORMAL_CLOSE, String::new()),
            }
        };
        Err(Closed { code, reason, last: serde_json::from_str(&self.last).unwrap_or_default() })
    }

    /// The oldest snapshot not yet read.
    pub async fn snapshot(&mut self) -> Result<Value> {
        self.until(|_| true).await
    }

    /// Reads up to the first snapshot that is `wanted`. A close is an error: a [`Closed`].
    pub async fn until(&mut self, wanted: impl FnMut(&Value) -> bool) -> Result<Value> {
        self.until_within(PATIENCE, wanted).await
    }

    pub async fn until_within(
        &mut self,
        limit: Duration,
        mut wanted: impl FnMut(&Value) -> bool,
    ) -> Result<Value> {
        let search = async {
            loop {
                let snapshot = serde_json::from_str(&self.text().await?)?;
                if wanted(&snapshot) {
                    return Ok(snapshot);
                }
            }
        };
        let found = timeout(limit, search).await;
        found.with_context(|| format!("no such snapshot in {limit:?}; the last: {}", self.last))?
    }

    /// Reads to the end, for at most [`PATIENCE`].
    pub async fn closed(&mut self) -> Result<Closed> {
        let closed = timeout(PATIENCE, self.idle()).await;
        closed.with_context(|| format!("the socket stayed open; the last snapshot: {}", self.last))
    }

    /// Reads to the end, however long it takes: select on it, or spawn it, to keep a seat connected.
    pub async fn idle(&mut self) -> Closed {
        loop {
            if let Err(closed) = self.text().await {
                return closed;
            }
        }
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { code, reason, last } = self;
        write!(formatter, "closed with {code} {reason:?}; the result: {}", last["room"]["result"])
    }
}

impl std::error::Error for Closed {}
