//! Runs Ringside and its peers in turn, and keeps the reports so that a part can be run again.

mod plot;
mod results;
mod runs;
mod targets;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use self::results::{Results, Trial};
use crate::contender::Bench;
use crate::contender::Contender::{self, *};
use crate::disturbance::Disturbance;
use crate::plan::Plan;
use crate::run::run;

/// The machine's speed drifts, so the peers that set the targets follow Ringside's window at once.
const ORDER: [Contender; 7] = [
    ColyseusNodePatches,
    ColyseusNodeSnapshots,
    Floor,
    Ringside,
    ColyseusBunPatches,
    WsPg,
    ColyseusBunSnapshots,
];
/// As long as the longest fight, so that the window opens on the steady state.
const FULL_RAMP_SECONDS: u64 = 156;
const ARENAS: u32 = 100;

#[derive(Args)]
pub struct Comparison {
    /// What to measure
    #[arg(long, value_delimiter = ',', value_name = "PART")]
    #[arg(default_value = "500,1000,2000,capacity,arenas,disturbances")]
    parts: Vec<Part>,
    /// Whom to measure [default: all]
    #[arg(long, value_delimiter = ',', value_name = "SERVER")]
    only: Vec<Contender>,
    /// Gets comparison.json, .md and .svg. Earlier results there stay until they are measured again
    #[arg(long, default_value = "target/comparison", value_name = "FOLDER")]
    out: PathBuf,
    /// Try the runs briefly at a hundredth of the load, for figures that mean nothing
    #[arg(long, requires = "out")]
    rehearse: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// CPU at 500 fights
    #[value(name = "500")]
    Fights500,
    /// CPU and memory at 1,000
    #[value(name = "1000")]
    Fights1000,
    /// CPU at 2,000
    #[value(name = "2000")]
    Fights2000,
    /// The most fights held
    Capacity,
    /// CPU for server-hosted arenas
    Arenas,
    /// A rush on the queue, retention, and a storm of downloads
    Disturbances,
    /// Memory over 20 minutes
    Soak,
    /// Nothing: only print the earlier results
    None,
}

impl Comparison {
    pub fn needs_install(&self) -> bool {
        let has_peers = |part| matches!(part, Part::Fights500 | Part::Fights1000 | Part::Capacity);
        self.parts.iter().copied().any(has_peers)
            && ORDER.into_iter().any(|it| it.needs_install() && self.includes(it))
    }

    /// Returns whether no target is missed.
    pub async fn run(&self, bench: &Bench) -> Result<bool> {
        let path = self.out.join("comparison");
        fs::create_dir_all(&self.out).with_context(|| format!("{}", self.out.display()))?;
        let mut results = Results::load(&path.with_extension("json"))?;
        let mut failures = 0;
        for (contender, trial) in self.trials() {
            let Some(plan) = self.plan(contender, trial, &results) else { continue };
            eprintln!("\n{}: {trial}", contender.title());
            match run(&plan, bench).await {
                Ok(report) => {
                    eprint!("{report}");
                    results.record(trial, plan.climb.is_some(), report);
                }
                Err(error) => {
                    eprintln!("ringside-load: {error:#}");
                    results.forget(contender, trial);
                    failures += 1;
                }
            }
            results.save(&path.with_extension("json"))?;
        }
        let targets = targets::judge(&results);
        let page = format!("{}\n{}", targets::table(&targets), runs::table(&results));
        fs::write(path.with_extension("md"), &page)?;
        fs::write(path.with_extension("svg"), plot::draw(&results))?;
        print!("{page}");
        ensure!(failures == 0, "{failures} of the runs could not be made");
        Ok(targets.iter().all(|target| !target.is_missed()))
    }

    fn includes(&self, contender: Contender) -> bool {
        self.only.is_empty() || self.only.contains(&contender)
    }

    fn trials(&self) -> impl Iterator<Item = (Contender, Trial)> {
        let has = |part| self.parts.contains(&part);
        let colyseus = ORDER.into_iter().filter(|it| it.colyseus_room().is_some());
        let trials = [
            (has(Part::Fights500), Trial::Fights(500), ORDER.to_vec()),
            (has(Part::Fights1000), Trial::Fights(1000), ORDER.to_vec()),
            (has(Part::Capacity), Trial::Climb, colyseus.collect()),
            (has(Part::Fights2000), Trial::Fights(2000), vec![Floor]),
            // Its climb goes on from this run, which saves a second ramp.
            (has(Part::Fights2000) || has(Part::Capacity), Trial::Fights(2000), vec![Ringside]),
            (has(Part::Arenas), Trial::Arenas, vec![Floor, Ringside]),
            (has(Part::Disturbances), Trial::Disturbed, vec![Ringside]),
            (has(Part::Soak), Trial::Soak, vec![Ringside]),
        ];
        (trials.into_iter().filter(|(is_wanted, ..)| *is_wanted))
            .flat_map(|(_, trial, contenders)| contenders.into_iter().map(move |it| (it, trial)))
            .filter(|(contender, _)| self.includes(*contender))
    }

    /// Of the forms of Colyseus, only the best so far has a plan to climb.
    fn plan(&self, contender: Contender, trial: Trial, results: &Results) -> Option<Plan> {
        let is_ringside = contender == Ringside;
        let usual = Plan { resign: true, ..Plan::against(contender) };
        // A peer's cost does not depend on a fight's age. Ringside's does, and a window of a
        // minute takes in a pass of autovacuum.
        let base = match is_ringside {
            true => Plan { ramp: FULL_RAMP_SECONDS, seconds: 60, ..usual },
            false => Plan { ramp: 8, seconds: 10, stagger: true, ..usual },
        };
        let mut plan = match trial {
            Trial::Fights(fights) => {
                let climbs = is_ringside && fights == 2000 && self.parts.contains(&Part::Capacity);
                Plan { fights, climb: climbs.then_some(200), ..base }
            }
            Trial::Climb => {
                let (best, fights) = results.best_colyseus().unwrap_or((ColyseusBunSnapshots, 500));
                (contender == best).then_some(Plan { fights, climb: Some(100), ..base })?
            }
            Trial::Arenas if is_ringside => {
                Plan { arenas: Some(ARENAS), ramp: 40, seconds: 30, ..base }
            }
            Trial::Arenas => Plan { arenas: Some(ARENAS), ramp: 2, ..base },
            Trial::Disturbed => {
                let disturb = Disturbance::value_variants().to_vec();
                Plan { ramp: 25, seconds: 30, stagger: true, disturb, ..base }
            }
            Trial::Soak => Plan { seconds: 1200, ..base },
        };
        if self.rehearse {
            (plan.fights, plan.arenas) = (plan.fights / 100, plan.arenas.map(|count| count / 100));
            (plan.ramp, plan.seconds, plan.climb) = (1, 2, None);
        }
        Some(plan)
    }
}
