//! A host and its guests on ordered links with delay and jitter, under a virtual clock.

use std::collections::VecDeque;

use ringside_crossfire::{Arena, ArenaHost, Bot, Command, Dice, Player, PlayerView, View};
use ringside_engine::{Event, Host, Record};

pub fn actor(number: usize) -> String {
    format!("{number:064x}")
}

pub struct Network {
    pub host: ArenaHost,
    pub now_ms: u64,
    /// By place.
    pub clients: Vec<Client>,
    pub record: Vec<Record<Arena>>,
    /// All that the host has sent.
    pub updates: Vec<String>,
    /// While true, no update is taken.
    pub is_send_in_flight: bool,
    round_trip_ms: u64,
    /// Each message is up to this much earlier or later, each way.
    jitter_ms: i32,
    dice: Dice,
    ticks: u64,
}

pub struct Client {
    pub bot: Bot,
    /// None lets the bot play.
    pub controls: Option<Command>,
    pub frames_per_second: u64,
    pub view: View,
    /// Whether the last millisecond had a frame.
    pub is_view_new: bool,
    pub sent: Vec<String>,
    pub is_send_in_flight: bool,
    pub loses_requests: bool,
    pub loses_updates: bool,
    up: Pipe,
    down: Pipe,
}

#[derive(Default)]
struct Pipe(VecDeque<(u64, String)>);

impl Pipe {
    fn arrival(&mut self, now_ms: u64) -> Option<String> {
        let &(due_ms, _) = self.0.front()?;
        (due_ms <= now_ms).then(|| self.0.pop_front().unwrap().1)
    }
}

impl Network {
    pub fn new(host: ArenaHost, round_trip_ms: u64, jitter_ms: i32) -> Self {
        Self {
            host,
            now_ms: 0,
            clients: Vec::new(),
            record: Vec::new(),
            updates: Vec::new(),
            is_send_in_flight: false,
            round_trip_ms,
            jitter_ms,
            dice: Dice(7),
            ticks: 0,
        }
    }

    /// A server's host with guests who stand still, a second after they joined.
    pub fn of(guests: usize, seed: u32, round_trip_ms: u64, jitter_ms: i32) -> Self {
        let mut network = Self::new(ArenaHost::new(seed), round_trip_ms, jitter_ms);
        (0..guests).for_each(|place| network.join(place, &format!("Guest {place}")));
        network.run(1000);
        network
    }

    /// Eight bots with this name.
    pub fn brawl(seed: u32, name: &str) -> Self {
        let mut network = Self::new(ArenaHost::new(seed), 150, 20);
        for place in 0..8 {
            network.join(place, name);
            network.clients[place].controls = None;
        }
        network
    }

    /// A new page, in the next place or in one that has been used.
    pub fn join(&mut self, place: usize, name: &str) {
        self.host.join(place as u16, &actor(place), name);
        self.host.set_latency(place as u16, self.round_trip_ms as u32);
        let client = Client {
            bot: Bot::new(&actor(place), self.dice.bits()),
            controls: Some(Command::default()),
            frames_per_second: 60,
            view: View::default(),
            is_view_new: false,
            sent: Vec::new(),
            is_send_in_flight: false,
            loses_requests: false,
            loses_updates: false,
            up: Pipe::default(),
            down: Pipe::default(),
        };
        self.clients.splice(place..self.clients.len().min(place + 1), [client]);
    }

    pub fn hold(&mut self, place: usize, walk: u8, aim: u16, fire: bool) {
        self.clients[place].controls = Some(Command { walk, aim, fire });
    }

    pub fn run(&mut self, duration_ms: u64) {
        (0..duration_ms).for_each(|_| self.pass_millisecond());
    }

    /// Runs until this client has drawn another frame.
    pub fn frame(&mut self, place: usize) -> &View {
        self.pass_millisecond();
        while !self.clients[place].is_view_new {
            self.pass_millisecond();
        }
        &self.clients[place].view
    }

    /// Runs until `is_done`, and says how long that took.
    #[track_caller]
    pub fn until(&mut self, limit_ms: u64, mut is_done: impl FnMut(&Self) -> bool) -> u64 {
        let began_ms = self.now_ms;
        while !is_done(self) {
            assert!(self.now_ms - began_ms < limit_ms, "it did not happen in {limit_ms} ms");
            self.pass_millisecond();
        }
        self.now_ms - began_ms
    }

    fn pass_millisecond(&mut self) {
        self.now_ms += 1;
        let (now_ms, now_us) = (self.now_ms, self.now_ms * 1000);
        let mut due_ms = || {
            let jitter_ms = self.dice.between(-self.jitter_ms, self.jitter_ms);
            (now_ms + self.round_trip_ms / 2).saturating_add_signed(jitter_ms.into())
        };
        for (place, client) in self.clients.iter_mut().enumerate() {
            while let Some(update) = client.down.arrival(now_ms) {
                client.bot.guest.receive(&update, now_us).unwrap();
            }
            // No two displays are in step with each other, or with the host.
            let frames = |ms: u64| (ms + 5 + 2 * place as u64) * client.frames_per_second / 1000;
            client.is_view_new = frames(now_ms) > frames(now_ms - 1);
            if client.is_view_new {
                client.view = match client.controls {
                    Some(controls) => client.bot.guest.frame(now_us, controls),
                    None => client.bot.frame(now_us),
                };
                if !client.is_send_in_flight
                    && let Some(request) = client.bot.guest.take_message(now_us)
                {
                    client.sent.push(request.clone());
                    client.up.0.extend((!client.loses_requests).then(|| (due_ms(), request)));
                }
            }
            while let Some(request) = client.up.arrival(now_ms) {
                self.host.receive(place as u16, &request).unwrap();
            }
        }
        if now_ms * 60 / 1000 > self.ticks {
            self.ticks += 1;
            self.host.tick(&mut self.record);
            if !self.is_send_in_flight
                && let Some(update) = self.host.take_update()
            {
                for client in self.clients.iter_mut().filter(|client| !client.loses_updates) {
                    client.down.0.push_back((due_ms(), update.clone()));
                }
                self.updates.push(update);
            }
        }
    }

    pub fn arena(&self) -> &Arena {
        self.host.simulation().state()
    }

    /// A player as the host has it.
    pub fn player(&self, place: usize) -> &Player {
        self.arena().players[place].as_ref().expect("the place is taken")
    }

    /// A player as `viewer` last drew it.
    pub fn drawn(&self, viewer: usize, place: usize) -> &PlayerView {
        self.clients[viewer].view.player(place as u8).expect("the player is in the view")
    }

    pub fn events(&self) -> Vec<Event<ringside_crossfire::SeatInput>> {
        let applied = |record: &Record<Arena>| match record {
            Record::Applied(event) => Some(*event),
            _ => None,
        };
        self.record.iter().filter_map(applied).collect()
    }

    pub fn is_decided(&self) -> bool {
        matches!(self.record.last(), Some(Record::Decided(_)))
    }
}

/// The longest name there is: 32 code points of four bytes each.
pub fn longest_name() -> String {
    "🥊".repeat(32)
}

/// The bytes a second that a guest receives while eight players run, turn and fire without pause.
pub fn bytes_per_second_under_fire(name: &str, seconds: u64) -> (u64, Network) {
    let mut network = Network::brawl(1, name);
    let mut dice = Dice(3);
    let mut walks = [0; 8];
    for frame in 0..seconds * 50 {
        for (place, walk) in walks.iter_mut().enumerate() {
            if frame % 15 == 0 {
                *walk = dice.between(1, 32) as u8;
            }
            network.hold(place, *walk, ((frame * 7 + place as u64 * 128) % 1024) as u16, true);
        }
        network.run(20);
    }
    (network.updates.iter().map(String::len).sum::<usize>() as u64 / seconds, network)
}
