//! A round whose players are put where a test wants them.

use ringside_crossfire::{Angle, Arena, Door, Player, Point, SeatInput, Setup, Status};
use ringside_engine::{Game, Input};

pub const RIGHT: Angle = 0;
pub const DOWN: Angle = 256;
pub const LEFT: Angle = 512;
pub const UP: Angle = 768;
/// No wall crosses this line.
pub const LANE: i16 = 1400;

pub struct Range {
    pub arena: Arena,
    /// By seat.
    pub inputs: Vec<SeatInput>,
}

impl Range {
    pub fn empty(seed: u32) -> Self {
        Self { arena: Arena::initial(&Setup { seed }), inputs: Vec::new() }
    }

    /// Each player has the seat and place of its index, and no protection left.
    pub fn with(positions: &[(i16, i16)]) -> Self {
        let mut range = Self::empty(0);
        for (place, &(x, y)) in positions.iter().enumerate() {
            range.join(place as u8);
            range.player(place).body.at = Point { x, y };
        }
        range.run(90);
        range
    }

    pub fn join(&mut self, place: u8) {
        self.inputs.push(SeatInput {
            door: Some(Door::Join(place)),
            steps: 1,
            ..SeatInput::NEUTRAL
        });
        self.run(1);
    }

    pub fn leave(&mut self, seat: usize) {
        self.inputs[seat].door = Some(Door::Leave);
        self.run(1);
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.arena.step(&self.inputs);
            self.inputs.iter_mut().for_each(|input| *input = input.held());
        }
    }

    /// Each of these seats pulls its trigger for one tick.
    pub fn fire(&mut self, shots: &[(usize, Angle)]) {
        for &(seat, aim) in shots {
            self.inputs[seat] = SeatInput { aim, fire: true, ..self.inputs[seat] };
        }
        self.run(1);
        self.inputs.iter_mut().for_each(|input| input.fire = false);
    }

    /// Fires, and runs until no bullet is left.
    pub fn volley(&mut self, shots: &[(usize, Angle)]) {
        self.fire(shots);
        while !self.arena.bullets.is_empty() {
            self.run(1);
        }
    }

    pub fn player(&mut self, place: usize) -> &mut Player {
        self.arena.players[place].as_mut().expect("the place is taken")
    }

    pub fn status(&mut self, place: usize) -> &mut Status {
        &mut self.player(place).status
    }

    pub fn at(&mut self, place: usize) -> (i16, i16) {
        let Point { x, y } = self.player(place).body.at;
        (x, y)
    }
}
