//! A thread that owns some rooms and their sockets. Nothing on it waits for Postgres or a client.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use parking_lot::Mutex;
use ringside_engine::Seat;
use ringside_room::{Close, Roster, Sealed};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use uuid::Uuid;

use super::committer::{self, Outlets};
use super::exit::Exit;
use super::readiness::{LANES, Readiness};
use super::slot::Slot;
use super::socket::Socket;
use super::timetable::{Timetable, Turn};
use super::{Live, restarting};
use crate::metrics::METRICS;

/// This many rooms read, then step, then send, so that each stage's code stays in the cache.
const BATCH_ROOMS: usize = 24;
const UNHEALTHY_AFTER: Duration = Duration::from_secs(2);
/// Between two looks at the clock, so that a flood of sockets cannot hold up a beat.
const COMMANDS_MAX: usize = 64;

pub enum Command {
    Open(Slot),
    Attach {
        room: Uuid,
        seat: Seat,
        socket: Socket,
    },
    Dismiss {
        socket: Socket,
        close: Option<Close>,
    },
    Leave {
        room: Uuid,
        seat: Seat,
    },
    Roster {
        room: Uuid,
        roster: Roster,
    },
    /// By the operator.
    Close {
        room: Uuid,
    },
    /// Each room, and whether its append was committed.
    Appended(Vec<(Uuid, bool)>),
    /// With `None`, the match is no longer this node's.
    Sealed {
        room: Uuid,
        sealed: Option<Sealed>,
    },
    Drain,
    /// The drain's time is up.
    Overdue,
    Halt,
}

/// How other threads reach a shard.
pub struct Shard {
    inbox: Sender<Command>,
    last_pass: Mutex<Instant>,
}

impl Shard {
    pub fn new() -> (Self, Receiver<Command>) {
        let (inbox, receiver) = channel();
        (Self { inbox, last_pass: Mutex::new(Instant::now()) }, receiver)
    }

    pub fn send(&self, command: Command) {
        self.inbox.send(command).unwrap_or_else(|_| panic!("a shard outlives its senders"));
    }

    pub fn is_running(&self) -> bool {
        self.last_pass.lock().elapsed() < UNHEALTHY_AFTER
    }
}

pub fn spawn(
    live: Arc<Live>,
    index: usize,
    inbox: Receiver<Command>,
    appends: mpsc::UnboundedSender<committer::Due>,
) -> std::io::Result<()> {
    let worker = Worker {
        outlets: Outlets { live, index, appends, runtime: Handle::current() },
        slots: IndexMap::default(),
        timetable: Timetable::new(Instant::now()),
        readiness: Readiness::new()?,
        exit: Exit::default(),
        notice: None,
        is_halted: false,
    };
    std::thread::Builder::new().name(format!("shard-{index}")).spawn(move || worker.run(&inbox))?;
    Ok(())
}

struct Worker {
    outlets: Outlets,
    slots: IndexMap<Uuid, Slot, foldhash::fast::RandomState>,
    timetable: Timetable,
    readiness: Readiness,
    exit: Exit,
    /// What a node on its way out has last told its rooms, and tells any that still opens.
    notice: Option<fn(&mut Slot, &mut Exit)>,
    is_halted: bool,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Command>) {
        loop {
            let now = Instant::now();
            *self.outlets.live.shards[self.outlets.index].last_pass.lock() = now;
            if self.timetable.next_due <= now {
                self.beat_due_rooms(now);
            }
            let next_due = self.timetable.next_due;
            let wake = self.exit.linger(now).map_or(next_due, |next| next.min(next_due));
            if let Ok(first) = inbox.recv_timeout(wake.saturating_duration_since(Instant::now())) {
                for command in std::iter::once(first).chain(inbox.try_iter()).take(COMMANDS_MAX) {
                    self.obey(command);
                }
            }
        }
    }

    fn beat_due_rooms(&mut self, now: Instant) {
        let earliest = self.timetable.next_due;
        let mut indexes = self.timetable.take_due(now);
        self.ask_lanes(&indexes);
        indexes.retain(|&index| self.takes_turn(index, now));
        for start in (0..indexes.len()).step_by(BATCH_ROOMS) {
            let batch = &indexes[start..indexes.len().min(start + BATCH_ROOMS)];
            if start > 0 {
                self.ask_lanes(batch);
            }
            for (place, &index) in (start..).zip(batch) {
                let ahead = |steps: usize| indexes.get(place + steps).map(|&it| &self.slots[it]);
                ahead(3).inspect(|slot| slot.prefetch());
                ahead(2).inspect(|slot| slot.prefetch_room());
                ahead(1).inspect(|slot| slot.prefetch_text());
                let owed = self.timetable.take_owed(index);
                self.slots[index].guard(|slot| {
                    owed.inspect(|&then| slot.beat_idly(then));
                    slot.receive(now, &mut self.readiness, &mut self.exit);
                });
            }
            for &index in batch {
                self.slots[index].guard(|slot| slot.room.handle_beat(now));
            }
            for &index in batch {
                let slot = &mut self.slots[index];
                let idle = slot.guard(|slot| {
                    slot.transmit(&mut self.exit);
                    slot.idle_sockets()
                });
                self.timetable.set_idle(index, idle.flatten());
                self.settle(index, now);
            }
        }
        if !indexes.is_empty() {
            METRICS.note_tick_lag(earliest.elapsed());
        }
    }

    fn ask_lanes(&mut self, indexes: &[usize]) {
        for lane in 0..LANES {
            if indexes.iter().any(|&index| self.timetable.lane(index) == lane) {
                self.readiness.ask(lane);
            }
        }
    }

    fn takes_turn(&mut self, index: usize, now: Instant) -> bool {
        let turn = self.timetable.turn(index, now, |socket| self.readiness.has_news(&socket));
        if let Turn::Moved { from_lane } = turn {
            for socket in self.slots[index].sockets() {
                self.readiness.unwatch(from_lane, socket);
                self.readiness.watch(self.timetable.lane(index), socket);
            }
        }
        turn != Turn::PutOff
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Open(slot) => {
                let (room, beat) = (slot.id, slot.room.beat());
                if self.slots.insert(room, slot).is_none() {
                    self.timetable.add(Instant::now(), beat);
                }
                if let Some(notice) = self.notice {
                    self.with_room(room, notice);
                }
            }
            Command::Attach { room, seat, socket } => match self.slots.get_index_of(&room) {
                Some(index) if !self.is_halted => {
                    self.timetable.set_idle(index, None);
                    self.readiness.watch(self.timetable.lane(index), &socket);
                    self.drive(index, |slot, exit| slot.attach(seat, socket, exit));
                }
                // The room has just ended or gone elsewhere, and the next hello will learn which.
                _ => self.exit.dismiss(socket, Some(restarting())),
            },
            Command::Dismiss { socket, close } => self.exit.dismiss(socket, close),
            Command::Leave { room, seat } => {
                self.with_room(room, |slot, _| slot.room.handle_leave(seat))
            }
            Command::Roster { room, roster } => self.with_room(room, |slot, exit| {
                slot.room.handle_roster(&roster);
                slot.transmit(exit);
            }),
            Command::Close { room } => self.with_room(room, |slot, _| slot.room.handle_close()),
            Command::Appended(outcomes) => {
                for (room, committed) in outcomes {
                    self.with_room(room, |slot, _| slot.room.handle_appended(committed));
                }
            }
            Command::Sealed { room, sealed: Some(sealed) } => self.with_room(room, |slot, exit| {
                slot.room.handle_sealed(sealed);
                slot.transmit(exit);
            }),
            Command::Sealed { room, sealed: None } => self.remove(room),
            Command::Drain => self.give_notice(|slot, _| slot.room.handle_drain()),
            Command::Overdue => self.give_notice(|slot, _| slot.room.handle_overdue()),
            Command::Halt => {
                self.is_halted = true;
                self.give_notice(|slot, exit| {
                    slot.close_all(&restarting(), exit);
                    slot.room.handle_halt();
                });
            }
        }
    }

    fn give_notice(&mut self, notice: fn(&mut Slot, &mut Exit)) {
        self.notice = Some(notice);
        for index in (0..self.slots.len()).rev() {
            self.drive(index, notice);
        }
    }

    fn with_room(&mut self, room: Uuid, act: impl FnOnce(&mut Slot, &mut Exit)) {
        if let Some(index) = self.slots.get_index_of(&room) {
            self.drive(index, act);
        }
    }

    fn drive(&mut self, index: usize, act: impl FnOnce(&mut Slot, &mut Exit)) {
        self.slots[index].guard(|slot| act(slot, &mut self.exit));
        self.settle(index, Instant::now());
    }

    /// Stores what a room has to store, and removes it if it is done.
    fn settle(&mut self, index: usize, now: Instant) {
        let slot = &mut self.slots[index];
        let write = loop {
            if let Some(write) = slot.guard(|slot| slot.room.poll_write(now)) {
                break write;
            }
        };
        if let Some(write) = slot.vet(write) {
            self.outlets.store(slot, write);
        }
        if slot.room.is_done() {
            let room = slot.id;
            self.remove(room);
        }
    }

    fn remove(&mut self, room: Uuid) {
        self.outlets.live.hosted.lock().remove(&room);
        if let Some((index, _, mut slot)) = self.slots.swap_remove_full(&room) {
            self.timetable.swap_remove(index);
            slot.close_all(&restarting(), &mut self.exit);
        }
    }
}
