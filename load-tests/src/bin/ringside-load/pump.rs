//! Threads that own the sockets in play, and poll them. With no task, timer or wake-up per frame,
//! the generator costs less than the server, and a server's `send` has nobody to wake.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::ErrorKind;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags, EpollTimeout};
use ringside_load::tungstenite::protocol::{self, WebSocketConfig};
use ringside_load::tungstenite::{Error, Message, WebSocket};
use tokio::sync::oneshot;

use crate::line::Line;
use crate::tally::{Heard, Progress, Tally, Watch};
use crate::wire::Wire;

const REST: Duration = Duration::from_millis(1);
const READ_BUFFER_BYTES: usize = 2048;

/// What one socket says, and what it makes of the answers.
pub trait Role: Any + Send {
    /// Called once a period, whatever the server does: frames sent in answer to snapshots would
    /// ease off as it slowed.
    fn speak(&mut self) -> Option<Message>;
    /// `None` for a frame that is no snapshot.
    fn hear(&mut self, frame: &[u8]) -> Result<Option<Heard>>;
}

/// One for each of the generator's cores. They end when this is dropped.
pub struct Pumps {
    period: Duration,
    pumps: Vec<(Sender<Link>, Arc<Mutex<Tally>>)>,
}

struct Link {
    socket: WebSocket<Wire>,
    role: Box<dyn Role>,
    watch: Watch,
    first_frame_at: Instant,
    done: oneshot::Sender<Result<(Box<dyn Role>, Progress)>>,
}

impl Pumps {
    pub fn start(period: Duration, is_uneven: bool) -> Result<Self> {
        let start = |_| {
            let (sender, inbox) = channel();
            let tally = Arc::<Mutex<Tally>>::default();
            let pump = Pump {
                period,
                uneven: is_uneven.then(|| Rng::with_seed(0)),
                epoll: Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?,
                links: HashMap::new(),
                schedule: BinaryHeap::new(),
                links_seen: 0,
            };
            let shared = tally.clone();
            thread::spawn(move || pump.run(&inbox, &shared));
            Ok((sender, tally))
        };
        let cores = thread::available_parallelism()?.get();
        Ok(Self { period, pumps: (0..cores).map(start).collect::<Result<_>>()? })
    }

    /// Greets at once, and plays until the server closes with 1000. Dropping the future cuts the
    /// connection.
    pub fn play<R: Role>(
        &self,
        Line { stream, greeting }: Line,
        role: R,
        dice: &mut Rng,
    ) -> Result<impl Future<Output = Result<(R, Progress)>> + use<R>> {
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let (wire, side) = (Wire::new(stream)?, protocol::Role::Client);
        let mut socket = WebSocket::from_raw_socket(wire, side, Some(config));
        socket.send(greeting)?;
        let (done, ending) = oneshot::channel();
        let first_frame_at = Instant::now() + self.period.mul_f64(dice.f64());
        let link =
            Link { socket, role: Box::new(role), watch: Watch::default(), first_frame_at, done };
        // If its pump has failed, the future says so.
        let _ = self.pumps[dice.usize(..self.pumps.len())].0.send(link);
        Ok(async {
            let (role, progress): (Box<dyn Role>, _) = ending.await.context("a pump failed")??;
            Ok((*(role as Box<dyn Any>).downcast().expect("it is the role given"), progress))
        })
    }

    /// All that has been seen since the last call.
    pub fn take_tally(&self) -> Tally {
        let mut sum = Tally::default();
        for (_, tally) in &self.pumps {
            sum += &std::mem::take(&mut *tally.lock().expect("a pump does not panic"));
        }
        sum
    }
}

struct Pump {
    period: Duration,
    /// Varies the gaps between a link's frames.
    uneven: Option<Rng>,
    epoll: Epoll,
    links: HashMap<u64, Link>,
    /// When each link next speaks.
    schedule: BinaryHeap<Reverse<(Instant, u64)>>,
    links_seen: u64,
}

impl Pump {
    fn run(mut self, inbox: &Receiver<Link>, tally: &Mutex<Tally>) -> nix::Result<()> {
        let mut ready = vec![EpollEvent::empty()];
        loop {
            match inbox.try_recv() {
                Ok(link) => {
                    self.adopt(link)?;
                    ready.resize(ready.len().max(self.links.len()), EpollEvent::empty());
                }
                Err(TryRecvError::Empty) => {
                    thread::sleep(REST);
                    let count = self.epoll.wait(&mut ready, EpollTimeout::ZERO)?;
                    let tally = &mut *tally.lock().expect("taking does not panic");
                    ready[..count].iter().for_each(|event| self.read(event.data(), tally));
                    self.speak(tally);
                }
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }

    fn adopt(&mut self, link: Link) -> nix::Result<()> {
        self.links_seen += 1;
        let id = self.links_seen;
        self.epoll.add(&link.socket.get_ref().stream, EpollEvent::new(EpollFlags::EPOLLIN, id))?;
        self.schedule.push(Reverse((link.first_frame_at, id)));
        self.links.insert(id, link);
        Ok(())
    }

    fn read(&mut self, id: u64, tally: &mut Tally) {
        let Some(link) = self.links.get_mut(&id) else { return };
        let outcome = link.read(tally);
        if !matches!(outcome, Ok(true)) {
            let Link { role, watch, done, .. } = self.links.remove(&id).expect("it was just read");
            let _ = done.send(outcome.map(|_| (role, watch.progress)));
        }
    }

    fn speak(&mut self, tally: &mut Tally) {
        let now = Instant::now();
        while let Some(&Reverse((mut due, id))) = self.schedule.peek()
            && due <= now
        {
            self.schedule.pop();
            let Some(link) = self.links.get_mut(&id).filter(|link| !link.done.is_closed()) else {
                self.links.remove(&id);
                continue;
            };
            tally.generator_lag.record(due.elapsed());
            if let Some(frame) = link.role.speak() {
                tally.inputs.count(frame.len());
                // If it has closed, the next read says why.
                let _ = link.socket.send(frame);
            }
            while due <= now {
                due +=
                    self.period.mul_f64(self.uneven.as_mut().map_or(1.0, |dice| 0.5 + dice.f64()));
            }
            self.schedule.push(Reverse((due, id)));
        }
    }
}

impl Link {
    /// Returns whether the socket is still open.
    fn read(&mut self, tally: &mut Tally) -> Result<bool> {
        self.socket.get_mut().is_readable = true;
        loop {
            let frame = match self.socket.read() {
                Ok(frame @ (Message::Text(_) | Message::Binary(_))) => frame.into_data(),
                Ok(Message::Close(close)) => {
                    let _ = self.socket.flush();
                    match close {
                        Some(close) if u16::from(close.code) == 1000 => return Ok(false),
                        Some(close) => bail!("closed with {} {}", close.code, close.reason),
                        None => bail!("closed with no code"),
                    }
                }
                Ok(_) => continue,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(true),
                Err(error) => return Err(error.into()),
            };
            if let Some(heard) = self.role.hear(&frame)? {
                tally.snapshots.count(frame.len());
                self.watch.see(heard, self.socket.get_ref().arrival, tally)?;
            }
        }
    }
}
