//! Frames a socket's messages with tungstenite, whose state a thread's sockets share.
//!
//! Between two whole messages that state is empty, so a socket borrows it for a turn and finds it
//! in the cache. One that leaves half a frame in it keeps it until the rest comes. After anything
//! unusual, such as a ping or a fragment, it keeps it for good.

use std::cell::{Cell, RefCell};
use std::io::{ErrorKind, Write};

use ringside_room::FRAME_BYTES_MAX;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::frame::{Frame, FrameHeader};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Bytes, Error, Message, Result};

use super::wire::{BACKLOG_BYTES_MAX, Wire};

const MESSAGE_BYTES_MAX: usize = 2 * FRAME_BYTES_MAX;
/// tungstenite zeroes this much before each read.
const READ_BUFFER_BYTES: usize = 256;

thread_local! {
    /// A server's, and empty.
    static SPARE: Cell<Option<Box<WebSocketContext>>> = const { Cell::new(None) };
    static SNAPSHOT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub struct Framing {
    pub wire: Wire,
    context: Option<Box<WebSocketContext>>,
    /// The fewest bytes that can have carried the messages read so far. When the wire has given no
    /// more than that, none can be left in the context. `None` if it must be kept for good.
    bytes_returned: Option<u64>,
}

impl Framing {
    /// `early` is what was read from the stream along with its handshake.
    pub fn new(wire: Wire, role: Role, early: &[u8]) -> Self {
        let context = (role == Role::Client || !early.is_empty()).then(|| context(role, early));
        Self { wire, bytes_returned: context.is_none().then_some(0), context }
    }

    /// `None` when there is nothing more in the wire's turn.
    pub fn read(&mut self) -> Option<Result<Message>> {
        if self.context.is_none() && self.wire.is_drained() {
            return None;
        }
        let outcome = borrow(&mut self.context).read(&mut self.wire);
        let bytes = match &outcome {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                self.give_back(Some(0));
                return None;
            }
            Ok(message @ (Message::Text(_) | Message::Binary(_) | Message::Pong(_))) => {
                Some(shortest_frame(message.len()))
            }
            // After these it owes an answer, or is closing.
            Ok(Message::Ping(_) | Message::Close(_) | Message::Frame(_)) | Err(_) => None,
        };
        self.give_back(bytes);
        Some(outcome)
    }

    /// A broken connection is not reported here: the next read finds it.
    pub fn write(&mut self, message: Message) {
        let is_close = message.is_close();
        let is_written = borrow(&mut self.context).write(&mut self.wire, message).is_ok();
        self.give_back((is_written && !is_close).then_some(0));
    }

    /// As [`Self::write`], for a server's text that is known to be valid.
    pub fn write_snapshot(&mut self, json: Bytes) {
        let header = FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() };
        let written = SNAPSHOT.with_borrow_mut(|bytes| {
            bytes.clear();
            header.format(json.len() as u64, bytes).expect("a vector takes any bytes");
            bytes.extend_from_slice(&json);
            self.wire.write(bytes)
        });
        // It may be the one with the result, and the context holds what the wire has no room for.
        if written.is_err() {
            self.write(Message::Frame(Frame::from_payload(header, json)));
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.context {
            Some(context) => context.flush(&mut self.wire),
            None => Ok(self.wire.flush()?),
        }
    }

    /// Counts more bytes as returned, and lets go of the context if it is then empty.
    fn give_back(&mut self, bytes: Option<u64>) {
        self.bytes_returned = self.bytes_returned.zip(bytes).map(|(before, more)| before + more);
        if self.bytes_returned == Some(self.wire.bytes_read()) {
            SPARE.set(self.context.take());
        }
    }
}

fn borrow(own: &mut Option<Box<WebSocketContext>>) -> &mut WebSocketContext {
    own.get_or_insert_with(|| SPARE.take().unwrap_or_else(|| context(Role::Server, &[])))
}

fn context(role: Role, early: &[u8]) -> Box<WebSocketContext> {
    let (read_bytes, message_bytes_max) = match role {
        Role::Server => (READ_BUFFER_BYTES, MESSAGE_BYTES_MAX),
        Role::Client => (MESSAGE_BYTES_MAX, BACKLOG_BYTES_MAX),
    };
    let config = WebSocketConfig::default()
        .read_buffer_size(read_bytes)
        .write_buffer_size(0)
        .max_write_buffer_size(BACKLOG_BYTES_MAX)
        .max_frame_size(Some(message_bytes_max))
        .max_message_size(Some(message_bytes_max));
    Box::new(WebSocketContext::from_partially_read(early.to_vec(), role, Some(config)))
}

/// Of a client's, which has a mask.
fn shortest_frame(payload_bytes: usize) -> u64 {
    let header = FrameHeader { mask: Some([0; 4]), ..FrameHeader::default() };
    (header.len(payload_bytes as u64) + payload_bytes) as u64
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;
    use std::io::Read;
    use std::net::{TcpListener, TcpStream};
    use std::time::{Duration, Instant};

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(20);

    /// A client, and the server's end of its connection.
    struct Pair {
        client: TcpStream,
        framing: Framing,
        sent: u64,
    }

    impl Pair {
        fn new() -> Self {
            Self::after(&[])
        }

        fn after(early: &[u8]) -> Self {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            client.set_nodelay(true).unwrap();
            client.set_read_timeout(Some(PATIENCE)).unwrap();
            let (stream, _) = listener.accept().unwrap();
            stream.set_nonblocking(true).unwrap();
            Self { client, framing: Framing::new(Wire::new(stream), Role::Server, early), sent: 0 }
        }

        /// Returns the messages that these bytes complete.
        fn send(&mut self, bytes: &[u8]) -> Vec<Result<Message>> {
            self.client.write_all(bytes).unwrap();
            self.sent += bytes.len() as u64;
            let (mut messages, started) = (Vec::new(), Instant::now());
            while self.framing.wire.bytes_read() < self.sent {
                assert!(started.elapsed() < PATIENCE, "the bytes were not read");
                self.framing.wire.begin_turn();
                while let Some(message) = self.framing.read() {
                    let is_last = !matches!(message, Ok(ref message) if !message.is_close());
                    messages.push(message);
                    if is_last {
                        return messages;
                    }
                }
            }
            messages
        }

        fn next_bytes(&mut self) -> [u8; 2] {
            let mut bytes = [0; 2];
            self.client.read_exact(&mut bytes).unwrap();
            bytes
        }

        /// Whether it can talk, and is sent nothing that was meant for another.
        fn is_undisturbed(&mut self) -> bool {
            let is_heard = self.says("still here");
            self.framing.write(Message::Ping(Bytes::new()));
            is_heard && self.next_bytes() == [0x89, 0]
        }

        fn says(&mut self, text: &str) -> bool {
            matches!(&self.send(&whole(text))[..], [Ok(Message::Text(heard))] if *heard == text)
        }
    }

    fn masked(mut frame: Frame) -> Vec<u8> {
        frame.header_mut().mask = Some([1, 2, 3, 4]);
        let mut bytes = Vec::new();
        frame.format(&mut bytes).unwrap();
        bytes
    }

    fn fragment(text: &str, kind: Data, is_final: bool) -> Vec<u8> {
        masked(Frame::message(text.to_owned(), OpCode::Data(kind), is_final))
    }

    fn whole(text: &str) -> Vec<u8> {
        fragment(text, Data::Text, true)
    }

    #[test]
    fn however_their_bytes_are_cut_and_mixed_sockets_get_their_own_messages() {
        for seed in 0..40 {
            let mut dice = fastrand::Rng::with_seed(seed);
            let mut seats = [0, 1, 2].map(|seat| {
                let (mut bytes, mut messages) = (Vec::new(), VecDeque::new());
                for number in 0..20 {
                    let text = format!("{seat} {number} {}", "x".repeat(dice.usize(..300)));
                    let (head, tail) = text.split_at(dice.usize(..=text.len()));
                    // Seat 0 sends what a browser does.
                    match dice.u8(..if seat == 0 { 8 } else { 10 }) {
                        0 => {
                            bytes.extend(masked(Frame::pong(Bytes::new())));
                            messages.push_back(Message::Pong(Bytes::new()));
                            continue;
                        }
                        8 => {
                            bytes.extend(fragment(head, Data::Text, false));
                            bytes.extend(masked(Frame::ping("?")));
                            messages.push_back(Message::Ping("?".into()));
                            bytes.extend(fragment(tail, Data::Continue, true));
                        }
                        9 => {
                            bytes.extend(fragment(head, Data::Text, false));
                            bytes.extend(masked(Frame::pong(Bytes::new())));
                            messages.push_back(Message::Pong(Bytes::new()));
                            bytes.extend(fragment(tail, Data::Continue, true));
                        }
                        _ => bytes.extend(whole(&text)),
                    }
                    messages.push_back(text.into());
                }
                (Pair::new(), bytes, messages)
            });
            while seats.iter().any(|(_, bytes, _)| !bytes.is_empty()) {
                let (pair, bytes, messages) = &mut seats[dice.usize(..3)];
                let count = (1 << dice.u32(..10)).min(bytes.len());
                for message in pair.send(bytes.drain(..count).as_slice()) {
                    assert_eq!(message.ok(), messages.pop_front(), "seed {seed}");
                }
                pair.framing.write(Message::Ping(Bytes::new()));
            }
            assert!(seats.iter().all(|(_, _, messages)| messages.is_empty()), "seed {seed}");
            assert!(seats[0].0.framing.context.is_none(), "seed {seed}");
        }
    }

    #[test]
    fn one_sockets_close_or_fault_is_not_anothers() {
        let mut bystander = Pair::new();
        let too_long = whole(&"x".repeat(MESSAGE_BYTES_MAX + 1));
        for ending in [masked(Frame::close(None)), too_long, vec![0x81, 0], vec![0xff; 20]] {
            let mut pair = Pair::new();
            assert!(pair.says("first"));
            assert!(matches!(pair.send(&ending)[..], [Err(_) | Ok(Message::Close(_))]));
            assert!(bystander.is_undisturbed());
        }
        let mut closed = Pair::new();
        closed.framing.write(Message::Close(None));
        assert!(bystander.is_undisturbed());
        assert_eq!(closed.next_bytes(), [0x88, 0]);
    }

    #[test]
    fn a_pong_goes_to_the_socket_that_pinged() {
        let (mut pinger, mut bystander) = (Pair::new(), Pair::new());
        pinger.client.write_all(&masked(Frame::ping("?"))).unwrap();
        let mut reads = (0..1_000_000).filter_map(|_| {
            pinger.framing.wire.begin_turn();
            pinger.framing.read()
        });
        assert!(reads.next().unwrap().unwrap().is_ping());
        assert!(bystander.is_undisturbed());
        pinger.framing.flush().unwrap();
        assert_eq!(pinger.next_bytes(), [0x8a, 1]);
    }

    #[test]
    fn what_came_with_the_handshake_stays_with_its_socket() {
        let frame = whole("hello");
        let (mut hasty, mut bystander) = (Pair::after(&frame[..8]), Pair::new());
        assert!(hasty.framing.read().is_none());
        assert!(bystander.is_undisturbed());
        assert!(matches!(&hasty.send(&frame[8..])[..], [Ok(Message::Text(it))] if *it == "hello"));
    }

    #[test]
    fn a_snapshot_that_a_full_socket_has_no_room_for_waits_for_it_alone() {
        let (mut full, mut bystander) = (Pair::new(), Pair::new());
        let mut unread = 0;
        for size in [4096, 1] {
            while let Ok(count) = full.framing.wire.write(&vec![0; size]) {
                unread += count;
            }
        }
        full.framing.write_snapshot("{}".into());
        assert!(bystander.is_undisturbed());
        while unread > 0 {
            let _ = full.framing.wire.flush();
            unread -= full.client.read(&mut vec![0; unread.min(1 << 16)]).unwrap();
        }
        full.framing.flush().unwrap();
        assert_eq!([full.next_bytes(), full.next_bytes()], [[0x81, 2], *b"{}"]);
    }
}
