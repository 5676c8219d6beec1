//! Which seated sockets have something to read. It is asked just before a beat, and wakes nobody.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::time::Duration;

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};

/// Rooms that beat together share a lane. Asking about a socket brings it into the cache, which
/// would be wasted if it were read only at another lane's beat.
pub const LANES: usize = 4;
const EVENTS_MAX: usize = 1024;

pub struct Readiness {
    lanes: Vec<Poll>,
    events: Events,
    /// By descriptor.
    news: Vec<News>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    None,
    Some,
    /// No event will follow, so it is read at every beat. An end may lie behind the last frame.
    Final,
}

impl Readiness {
    pub fn new() -> io::Result<Self> {
        let lanes = (0..LANES).map(|_| Poll::new()).collect::<io::Result<_>>()?;
        Ok(Self { lanes, events: Events::with_capacity(EVENTS_MAX), news: Vec::new() })
    }

    /// Lasts until the socket is closed.
    pub fn watch(&mut self, lane: usize, socket: &impl AsRawFd) {
        let descriptor = socket.as_raw_fd();
        let index = index(descriptor);
        self.news.resize(self.news.len().max(index + 1), News::None);
        let registry = self.lanes[lane].registry();
        let watched =
            registry.register(&mut SourceFd(&descriptor), Token(index), Interest::READABLE);
        self.news[index] = if watched.is_ok() { News::Some } else { News::Final };
    }

    pub fn unwatch(&self, lane: usize, socket: &impl AsRawFd) {
        // It fails only if watching did.
        let _ = self.lanes[lane].registry().deregister(&mut SourceFd(&socket.as_raw_fd()));
    }

    pub fn ask(&mut self, lane: usize) {
        while self.lanes[lane].poll(&mut self.events, Some(Duration::ZERO)).is_ok() {
            for event in &self.events {
                let news = &mut self.news[event.token().0];
                let has_ended = event.is_read_closed() || event.is_error();
                *news = (*news).max(if has_ended { News::Final } else { News::Some });
            }
            if self.events.iter().count() < EVENTS_MAX {
                break;
            }
        }
    }

    /// Whether anything has arrived since the last [`Self::take`].
    pub fn has_news(&self, socket: &impl AsRawFd) -> bool {
        self.news[index(socket.as_raw_fd())] != News::None
    }

    pub fn take(&mut self, socket: &impl AsRawFd) -> bool {
        let has_news = self.has_news(socket);
        let news = &mut self.news[index(socket.as_raw_fd())];
        if *news == News::Some {
            *news = News::None;
        }
        has_news
    }
}

fn index(descriptor: RawFd) -> usize {
    usize::try_from(descriptor).expect("an open descriptor is not negative")
}
