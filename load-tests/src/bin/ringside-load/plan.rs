//! What one run is to do.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use ringside_engine::Tick;

use crate::contender::Contender;
use crate::disturbance::Disturbance;

pub const FIGHTS_MAX: u32 = 10_000;

#[derive(Clone, Parser)]
pub struct Plan {
    /// Fights at once; each that ends is replaced
    #[arg(long, default_value_t = 1000, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(FIGHTS_MAX)))]
    pub fights: u32,
    /// Play this many server-hosted arenas of eight bots, instead of fights
    #[arg(long, value_name = "N", conflicts_with_all = ["fights", "disturb", "climb", "stagger"])]
    #[arg(value_parser = value_parser!(u32).range(1..=2500))]
    pub arenas: Option<u32>,
    /// The server to measure
    #[arg(long, default_value = "ringside", value_name = "SERVER")]
    pub against: Contender,
    /// Seconds over which the first fights start; from 156, fights then end at their steady rate
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u64).range(..=3600))]
    pub ramp: u64,
    /// Seconds to measure for; a three-round fight takes 156
    #[arg(long, default_value_t = 180, value_parser = value_parser!(u64).range(1..=86_400))]
    pub seconds: u64,
    /// Cut the first fights short, so that fights end at their steady rate after a short ramp
    #[arg(long)]
    pub stagger: bool,
    /// When the time is up, resign the remaining fights instead of playing them out
    #[arg(long)]
    pub resign: bool,
    /// Disturb the server while measuring, in this order
    #[arg(long, value_delimiter = ',', value_name = "HOW")]
    pub disturb: Vec<Disturbance>,
    /// After measuring, add this many fights at a time until the server no longer holds them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub climb: Option<u32>,
    /// The share of fights between brawlers, which end in a knockout
    #[arg(long, default_value_t = 30, value_name = "PERCENT")]
    #[arg(value_parser = value_parser!(u8).range(..=100))]
    pub brawls: u8,
    /// Send frames after gaps of half a period to one and a half, instead of steadily
    #[arg(long)]
    pub uneven: bool,
    /// Decides all that the players press
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

/// The shape of one fight's or one arena's traffic.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub unit: &'static str,
    pub sockets: u32,
    pub tick_hz: u32,
    /// Between a socket's inputs, and between its snapshots.
    pub period: Duration,
    /// The mean sizes of Ringside's frames, which the floor copies.
    pub input_bytes: usize,
    pub snapshot_bytes: usize,
}

impl Traffic {
    pub const FIGHT: Self = Self {
        unit: "fight",
        sockets: 2,
        tick_hz: 20,
        period: Duration::from_millis(100),
        input_bytes: 87,
        snapshot_bytes: 930,
    };
    pub const ARENA: Self = Self {
        unit: "arena",
        sockets: 8,
        tick_hz: 60,
        period: Duration::from_millis(50),
        input_bytes: 93,
        snapshot_bytes: 172,
    };

    pub fn ticks_per_snapshot(self) -> Tick {
        self.tick_hz * self.period.as_millis() as u32 / 1000
    }

    pub fn time_of(self, ticks: Tick) -> Duration {
        Duration::from_secs(ticks.into()) / self.tick_hz
    }
}

impl Plan {
    /// Every flag at its default.
    pub fn against(contender: Contender) -> Self {
        Self { against: contender, ..Self::parse_from(["ringside-load"]) }
    }

    pub fn check(&self) -> Result<()> {
        let is_ringside = self.against == Contender::Ringside;
        ensure!(is_ringside || self.disturb.is_empty(), "--disturb works only against Ringside");
        ensure!(
            is_ringside || self.against == Contender::Floor || self.arenas.is_none(),
            "--arenas works only against Ringside and the floor"
        );
        Ok(())
    }

    pub fn traffic(&self) -> Traffic {
        if self.arenas.is_some() { Traffic::ARENA } else { Traffic::FIGHT }
    }

    /// Fights or arenas.
    pub fn places(&self) -> u32 {
        self.arenas.unwrap_or(self.fights)
    }
}
