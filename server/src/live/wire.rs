//! The TCP stream under a socket. It never blocks, reads a bounded amount in a turn, and takes each
//! write whole or not at all, so that frames from two writers cannot mix.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};

use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, recv};

/// Holds the one frame that is waiting for the kernel, and bounds the pongs owed to such a client.
pub const BACKLOG_BYTES_MAX: usize = 32 * 1024;
/// What is not read in a turn waits in the kernel, so a flood slows only its sender.
const TURN_BYTES_MAX: usize = 8 * 1024;

pub struct Wire {
    pub stream: TcpStream,
    bytes_left: usize,
    is_drained: bool,
    bytes_read: u64,
    /// What the kernel had no room for.
    backlog: Vec<u8>,
}

impl Wire {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream, bytes_left: 0, is_drained: false, bytes_read: 0, backlog: Vec::new() }
    }

    pub fn begin_turn(&mut self) {
        (self.bytes_left, self.is_drained) = (TURN_BYTES_MAX, false);
    }

    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    /// Over its whole life.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Ends the sending half and discards some input. True once the other side has gone.
    pub fn shut_down(&mut self) -> bool {
        let _ = self.stream.shutdown(Shutdown::Write);
        let mut unread = [0; TURN_BYTES_MAX];
        for _ in 0..8 {
            match self.stream.read(&mut unread) {
                Ok(0) => return true,
                Ok(_) => {}
                Err(error) => return error.kind() != ErrorKind::WouldBlock,
            }
        }
        false
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_drained || self.bytes_left == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let read = recv(&self.stream, &mut *buffer, RecvFlags::empty()).map(|(length, _)| length);
        // A short read has emptied the kernel's buffer, so asking again would waste a system call.
        self.is_drained = !matches!(read, Ok(length) if length == buffer.len());
        self.bytes_left = self.bytes_left.saturating_sub(buffer.len());
        self.bytes_read += read.unwrap_or(0) as u64;
        Ok(read?)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.backlog.len() + bytes.len() > BACKLOG_BYTES_MAX {
            return Err(ErrorKind::WouldBlock.into());
        }
        let sent = if self.backlog.is_empty() { send(&self.stream, bytes)? } else { 0 };
        self.backlog.extend_from_slice(&bytes[sent..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.backlog.is_empty() {
            return Ok(());
        }
        let sent = send(&self.stream, &self.backlog)?;
        self.backlog.drain(..sent);
        if self.backlog.is_empty() { Ok(()) } else { Err(ErrorKind::WouldBlock.into()) }
    }
}

/// Rust programs ignore SIGPIPE. The C library's wrappers would cost a tenth as much as the calls.
fn send(stream: &TcpStream, bytes: &[u8]) -> io::Result<usize> {
    match net::send(stream, bytes, SendFlags::empty()) {
        Err(Errno::AGAIN) => Ok(0),
        sent => Ok(sent?),
    }
}
