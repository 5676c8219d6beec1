//! A WebSocket that never blocks, with small buffers and a bound on each turn's reading.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsRawFd, RawFd};

use ringside_room::{Close, CloseCode, FRAME_BYTES_MAX, Transmit};
use socket2::SockRef;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, Utf8Bytes, WebSocket};

const MESSAGE_BYTES_MAX: usize = 2 * FRAME_BYTES_MAX;
/// tungstenite zeroes this much before each read.
const READ_BUFFER_BYTES: usize = 512;
/// Left to grow, the kernel's buffer would queue minutes of snapshots for a client that stalls.
const SEND_BUFFER_BYTES: usize = 8 * 1024;
/// Holds the one frame that is waiting for the kernel, and bounds the pongs owed to such a client.
const BACKLOG_BYTES_MAX: usize = 32 * 1024;
/// What is not read in a turn waits in the kernel, so a flood slows only its sender.
const TURN_BYTES_MAX: usize = 8 * 1024;
const TURN_MESSAGES_MAX: u32 = 64;

pub struct Socket {
    websocket: WebSocket<Wire>,
    messages_left: u32,
    /// Whether a frame is still waiting for room in the kernel.
    has_backlog: bool,
    _held: Box<dyn Send + Sync>,
}

pub enum Incoming {
    Text(Utf8Bytes),
    /// A ping or a pong.
    Control,
    /// The socket is of no more use, and is owed this close if the client is at fault.
    End(Option<Close>),
}

struct Wire {
    stream: TcpStream,
    bytes_left: usize,
}

impl Socket {
    /// Takes an upgraded, non-blocking stream and the bytes already read from it. `held` is
    /// dropped with the socket.
    pub fn new(stream: TcpStream, read: Vec<u8>, held: Box<dyn Send + Sync>) -> io::Result<Self> {
        SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES)?;
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(BACKLOG_BYTES_MAX)
            .max_frame_size(Some(MESSAGE_BYTES_MAX))
            .max_message_size(Some(MESSAGE_BYTES_MAX));
        let wire = Wire { stream, bytes_left: 0 };
        let websocket = WebSocket::from_partially_read(wire, read, Role::Server, Some(config));
        Ok(Self { websocket, messages_left: 0, has_backlog: false, _held: held })
    }

    /// Allows another turn of [`Self::receive`].
    pub fn begin_turn(&mut self) {
        self.websocket.get_mut().bytes_left = TURN_BYTES_MAX;
        self.messages_left = TURN_MESSAGES_MAX;
    }

    /// `None` when there is nothing more in this turn.
    pub fn receive(&mut self) -> Option<Incoming> {
        self.messages_left = self.messages_left.checked_sub(1)?;
        let fault = |code: CloseCode, reason: &str| Incoming::End(Some(code.because(reason)));
        Some(match self.websocket.read() {
            Ok(Message::Text(text)) => Incoming::Text(text),
            Ok(Message::Ping(_) | Message::Pong(_)) => Incoming::Control,
            Ok(Message::Binary(_) | Message::Frame(_)) => {
                fault(CloseCode::Malformed, "frames must be text")
            }
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return None,
            Err(Error::Capacity(_)) => fault(CloseCode::TooLarge, "a message holds at most 2 KiB"),
            Ok(Message::Close(_))
            | Err(Error::Io(_) | Error::ConnectionClosed | Error::AlreadyClosed)
            | Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => {
                Incoming::End(None)
            }
            Err(error) => fault(CloseCode::Malformed, &error.to_string()),
        })
    }

    /// Tries to clear the backlog, and tells whether some is left.
    pub fn is_congested(&mut self) -> bool {
        if self.has_backlog {
            self.has_backlog = would_block(self.websocket.flush());
        }
        self.has_backlog
    }

    /// A broken connection is not reported here: the next read finds it.
    pub fn send(&mut self, transmit: Transmit) {
        self.has_backlog = would_block(self.websocket.write(match transmit {
            Transmit::Snapshot(json) => {
                Message::Frame(Frame::message(json, OpCode::Data(Data::Text), true))
            }
            Transmit::Ping => Message::Ping(Bytes::new()),
            Transmit::Close(Close { code, reason }) => Message::Close(Some(CloseFrame {
                code: (code as u16).into(),
                reason: reason.into(),
            })),
        }));
    }

    /// One step of closing gently; true once the client has gone. Dropping a socket with input
    /// unread would reset the connection, and could destroy the close frame on its way.
    pub fn linger(&mut self) -> bool {
        if would_block(self.websocket.flush()) {
            return false;
        }
        let stream = &mut self.websocket.get_mut().stream;
        let _ = stream.shutdown(Shutdown::Write);
        match stream.read(&mut [0; 8 * TURN_BYTES_MAX]) {
            Ok(length) => length == 0,
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        }
    }
}

fn would_block(outcome: tungstenite::Result<()>) -> bool {
    match outcome {
        Err(Error::Io(error)) => error.kind() == ErrorKind::WouldBlock,
        outcome => matches!(outcome, Err(Error::WriteBufferFull(_))),
    }
}

impl AsRawFd for Socket {
    fn as_raw_fd(&self) -> RawFd {
        self.websocket.get_ref().stream.as_raw_fd()
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_left == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let length = self.stream.read(buffer)?;
        // A short read has emptied the kernel's buffer, so asking again would waste a system call.
        let is_drained = length < buffer.len();
        self.bytes_left = if is_drained { 0 } else { self.bytes_left.saturating_sub(length) };
        Ok(length)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
