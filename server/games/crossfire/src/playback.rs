//! A stored round, as views at any moment of it.

use ringside_engine::{Event, Game, MatchResult, ReplayError, Seat, Simulation, Tick};
use serde::Deserialize;

use crate::geometry::{swing, turned};
use crate::rules::arena::{PLACES, ROUND_TICKS, occupied};
use crate::time::{SECOND_TICKS, TICK, from_micros, ticks};
use crate::wire::plain_text;
use crate::wire::scene::Scene;
use crate::wire::update::Header;
use crate::{Arena, Phase, SeatInput, Setup, Verdict, View};

/// A seek replays at most this many ticks.
const CHECKPOINT_TICKS: Tick = 2 * SECOND_TICKS;

/// What a round's receipt and log say.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    pub setup: Setup,
    pub events: Vec<Event<SeatInput>>,
    /// The round's length.
    pub ticks: Tick,
    pub round: u32,
    pub names: Vec<(Seat, String)>,
    pub result: Option<MatchResult>,
}

pub struct Playback {
    recording: Recording,
    checkpoints: Vec<Simulation<Arena>>,
    /// Where the last view was, so that playing on costs only the ticks between.
    cursor: Simulation<Arena>,
}

impl Playback {
    /// Plays the round through once.
    ///
    /// # Errors
    /// When the events could not have come from a round of this length.
    pub fn new(recording: Recording) -> Result<Self, ReplayError> {
        if recording.ticks > ROUND_TICKS {
            return Err(ReplayError::Over { over_at: ROUND_TICKS, until: recording.ticks });
        }
        if let Some(pair) = recording.events.windows(2).find(|pair| pair[1].tick < pair[0].tick) {
            return Err(ReplayError::OutOfOrder { tick: pair[1].tick });
        }
        let mut cursor = Simulation::new(&recording.setup);
        let mut checkpoints = Vec::new();
        for tick in (0..=recording.ticks).step_by(CHECKPOINT_TICKS as usize) {
            checkpoints.push(cursor.clone());
            recording.play(&mut cursor, tick + CHECKPOINT_TICKS)?;
        }
        Ok(Self { recording, checkpoints, cursor })
    }

    /// The round `at_us` after it began, with `seat`'s player as the viewer's own.
    pub fn view(&mut self, at_us: u64, seat: Option<Seat>) -> View {
        let now = from_micros(at_us);
        let tick = (now / TICK).min(self.recording.ticks.into()) as Tick;
        let checkpoint = &self.checkpoints[(tick / CHECKPOINT_TICKS) as usize];
        if !(checkpoint.state().tick()..=tick).contains(&self.cursor.state().tick()) {
            self.cursor = checkpoint.clone();
        }
        self.recording.play(&mut self.cursor, tick).expect("it has been played once");
        let mut next = self.cursor.clone();
        self.recording.play(&mut next, tick + 1).expect("it has been played once");

        let arena = self.cursor.state();
        let scene = Scene::of(arena, tick, [0; PLACES]);
        let part = (now - ticks(tick)).min(TICK);
        let mut view = View::new(&self.recording.header(arena), &scene, now, |place, avatar| {
            let later = next.state().players[usize::from(place)].as_ref();
            match later.filter(|later| later.status.is_same_life(&avatar.status)) {
                Some(later) => (
                    avatar.body.at.between(later.body.at, part, TICK),
                    turned(avatar.aim, swing(avatar.aim, later.aim) * part / TICK),
                ),
                None => (avatar.body.at, avatar.aim),
            }
        });
        let own = occupied(&arena.players).find(|(_, player)| Some(player.status.seat) == seat);
        view.me = own.map(|(place, _)| place);
        scene.bullets.iter().for_each(|bullet| view.add_rewound_bullet(bullet, now));
        view
    }
}

impl Recording {
    fn play(&self, simulation: &mut Simulation<Arena>, until: Tick) -> Result<(), ReplayError> {
        let first = self.events.partition_point(|event| event.tick < simulation.state().tick());
        simulation.replay(&self.events[first..], until.min(self.ticks), |_| {})
    }

    fn header(&self, arena: &Arena) -> Header {
        let name = |place: u8| {
            let seat = arena.players[usize::from(place)].as_ref().map(|it| it.status.seat);
            let named = self.names.iter().find(|(named, _)| Some(*named) == seat);
            named.map(|(_, name)| plain_text(name)).unwrap_or_default()
        };
        let result = self.result.as_ref().filter(|_| arena.tick == self.ticks);
        Header {
            round: self.round,
            phase: if result.is_some() { Phase::Over } else { Phase::Playing },
            result: result.map(|result| Verdict::new(result, arena, name)),
            restart_at: None,
            roster: std::array::from_fn(|place| Some((String::new(), name(place as u8)))),
        }
    }
}
