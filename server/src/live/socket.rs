//! A WebSocket that never blocks, with small buffers and a bound on each turn's reading.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use ringside_room::{Close, CloseCode, Transmit};
use socket2::SockRef;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::coding;
use tungstenite::protocol::{CloseFrame, Role};
use tungstenite::{Bytes, Error, Message, Utf8Bytes};

use super::framing::Framing;
use super::wire::Wire;
use crate::metrics::{Counted, METRICS};

/// A forwarding node sends something this often.
pub const PULSE_PERIOD: Duration = Duration::from_millis(250);
/// Until then play goes on without the seat, so this is far shorter than a client's silence may be.
const PULSE_WAIT_MAX: Duration = Duration::from_millis(750);
/// Left to grow, the kernel's buffer would queue minutes of snapshots for a client that stalls.
const SEND_BUFFER_BYTES: usize = 8 * 1024;
const TURN_MESSAGES_MAX: u32 = 64;

pub struct Socket {
    framing: Framing,
    messages_left: u32,
    is_drained: bool,
    far: Far,
    pub opened_at: Instant,
    /// Of a forwarder, in the room's beats, so that our own stall is not taken for it.
    silence: Duration,
    /// Cleared when a forwarder shows that it is running.
    pub owes_word: bool,
    seated: Option<Counted>,
    _held: Box<dyn Send + Sync>,
}

/// Who is at the other end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Far {
    Client,
    /// A node that has the client.
    Forwarder,
    /// The node that hosts a forwarded client's room.
    Owner,
}

pub enum Incoming {
    Text(Utf8Bytes),
    /// A ping or a pong.
    Control,
    /// The socket is of no more use, and is owed this close if the client is at fault.
    End(Option<Close>),
    /// The forwarder has gone, and the client is not to blame.
    CutOff,
}

impl Socket {
    /// Takes the bare stream from hyper. `held` is dropped with the socket.
    pub async fn upgraded(
        upgrade: OnUpgrade,
        far: Far,
        held: Box<dyn Send + Sync>,
    ) -> anyhow::Result<Self> {
        let parts = upgrade.await?.downcast::<TokioIo<tokio::net::TcpStream>>();
        let parts = parts.map_err(|_| anyhow!("the connection is not plain TCP"))?;
        let stream = parts.io.into_inner().into_std()?;
        SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES)?;
        // A room has its own rules for a client that stops reading.
        #[cfg(target_os = "linux")]
        SockRef::from(&stream).set_tcp_user_timeout(None)?;

        let role = if far == Far::Owner { Role::Client } else { Role::Server };
        Ok(Self {
            framing: Framing::new(Wire::new(stream), role, &parts.read_buf),
            messages_left: 0,
            is_drained: false,
            far,
            opened_at: Instant::now(),
            silence: Duration::ZERO,
            owes_word: false,
            seated: None,
            _held: held,
        })
    }

    /// For a socket that is with no shard, and so is waited on with [`readable`].
    pub fn watched(self) -> io::Result<AsyncFd<Self>> {
        // SAFETY: a `Socket` owns its descriptor, and neither closes nor replaces it while it lives.
        #[allow(unsafe_code)]
        Ok(unsafe { AsyncFd::register_with_interest(self, Interest::READABLE) }?)
    }

    pub fn far(&self) -> Far {
        self.far
    }

    /// Call when it has reached its room.
    pub fn seat(&mut self) {
        self.seated = Some(METRICS.seated_socket());
        if self.far == Far::Forwarder {
            self.write(Message::Binary(Bytes::new()));
        }
    }

    /// Allows another turn of [`Self::receive`] or [`Self::read`].
    pub fn begin_turn(&mut self) {
        self.framing.wire.begin_turn();
        (self.messages_left, self.is_drained) = (TURN_MESSAGES_MAX, false);
    }

    /// As [`Self::begin_turn`], for a seated socket, once in each of its room's beats.
    pub fn begin_beat(&mut self, beat: Duration, has_news: bool) {
        self.silence += beat;
        if has_news || !self.is_drained {
            self.begin_turn();
        }
    }

    /// Whether the last turn took all that had arrived.
    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    /// `None` when there is nothing more in this turn.
    pub fn read(&mut self) -> Option<tungstenite::Result<Message>> {
        self.messages_left = self.messages_left.checked_sub(1)?;
        let outcome = self.framing.read();
        if outcome.is_none() {
            (self.messages_left, self.is_drained) = (0, self.framing.wire.is_drained());
        }
        outcome
    }

    /// What a client has sent; `None` when there is nothing more in this turn.
    pub fn receive(&mut self) -> Option<Incoming> {
        if self.far == Far::Forwarder {
            return self.receive_forwarded();
        }
        let fault = |code: CloseCode, reason: &str| Incoming::End(Some(code.because(reason)));
        Some(match self.read()? {
            Ok(Message::Text(text)) => Incoming::Text(text),
            Ok(Message::Ping(_) | Message::Pong(_)) => Incoming::Control,
            Ok(Message::Binary(_) | Message::Frame(_)) => {
                fault(CloseCode::Malformed, "frames must be text")
            }
            Err(Error::Capacity(_)) => fault(CloseCode::TooLarge, "a message holds at most 2 KiB"),
            Ok(Message::Close(_))
            | Err(Error::Io(_) | Error::ConnectionClosed | Error::AlreadyClosed)
            | Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => {
                Incoming::End(None)
            }
            Err(error) => fault(CloseCode::Malformed, &error.to_string()),
        })
    }

    fn receive_forwarded(&mut self) -> Option<Incoming> {
        loop {
            let Some(message) = self.read() else {
                return (self.silence > PULSE_WAIT_MAX).then_some(Incoming::CutOff);
            };
            self.silence = Duration::ZERO;
            self.owes_word &=
                !matches!(message, Ok(Message::Text(_) | Message::Binary(_) | Message::Pong(_)));
            return Some(match message {
                Ok(Message::Text(text)) => Incoming::Text(text),
                Ok(Message::Binary(_)) => Incoming::Control,
                Ok(Message::Pong(_)) => continue,
                Ok(Message::Close(Some(CloseFrame {
                    code: coding::CloseCode::Normal, ..
                }))) => Incoming::End(None),
                _ => Incoming::CutOff,
            });
        }
    }

    /// Tries to clear the backlog, and tells whether some is left.
    pub fn is_congested(&mut self) -> bool {
        self.framing.wire.flush().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    pub fn send(&mut self, transmit: Transmit) {
        match transmit {
            Transmit::Snapshot(json) => self.framing.write_snapshot(json),
            Transmit::Ping => self.write(Message::Ping(Bytes::new())),
            Transmit::Close(close) => self.close(close),
        }
    }

    pub fn close(&mut self, Close { code, reason }: Close) {
        if self.far != Far::Owner {
            METRICS.note_close(code);
        }
        self.seated = None;
        self.write(Message::Close(Some(CloseFrame {
            code: (code as u16).into(),
            reason: reason.into(),
        })));
    }

    /// A broken connection is not reported here: the next read finds it.
    pub fn write(&mut self, message: Message) {
        self.framing.write(message);
    }

    /// One step of closing gently; true once the client has gone. Dropping a socket with input
    /// unread would reset the connection, and could destroy the close frame on its way.
    pub fn linger(&mut self) -> bool {
        match self.framing.flush() {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => false,
            _ => self.framing.wire.shut_down(),
        }
    }
}

/// Waits until a socket may have something new.
pub async fn readable(socket: &AsyncFd<Socket>) {
    if let Ok(mut ready) = socket.readable().await {
        ready.clear_ready();
    }
    // A closed socket stays readable, and a timeout must get its turn.
    tokio::task::coop::consume_budget().await;
}

impl AsRawFd for Socket {
    fn as_raw_fd(&self) -> RawFd {
        self.framing.wire.stream.as_raw_fd()
    }
}
