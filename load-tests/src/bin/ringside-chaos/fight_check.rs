//! Compares a fight's record with all that its two players did and were shown.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ringside_boxing::{Controls, Fight};
use ringside_engine::{Event, Game, Input, MatchResult, Tick};
use ringside_load::{Boxer, Player, Seen, Snapshot, Stint};
use serde_json::{Value, json};

use crate::record::Record;
use crate::report::Promise::{InputsStoredOnce, NoWinByFault, OneResult};
use crate::run::Run;
use crate::{Policy, keep};

const TICKS_PER_SNAPSHOT: Tick = 2;
/// A seat's frames over 30 a second are ignored, as in the burst after a stall. These leave a margin.
const BURST_FRAMES: u64 = 25;
const BURST_LENGTH: Duration = Duration::from_millis(1500);

/// What a player chose to do. Its short drops come to far less than a forfeit.
#[derive(Clone, Copy, Default)]
pub struct Conduct {
    pub walked_away: bool,
    pub resigned: bool,
}

pub fn check(
    run: &Run,
    record: &Record<Fight>,
    players: &[Player<Boxer>; 2],
    conduct: [Conduct; 2],
    answers: &[Value],
) -> Result<()> {
    check_winner(&record.result, conduct)?;
    answers.iter().try_for_each(|room| check_answer(record, room))?;
    let is_undisturbed = players.iter().all(|player| player.seen().absences.is_empty());
    let seated = |player: &Player<Boxer>| {
        player.seen().stints.iter().filter_map(|stint| Some(stint.shown.first()?.0)).max()
    };
    let last_seated = players.iter().filter_map(seated).max();
    for (seat, player) in (0..).zip(players) {
        let seen = player.seen();
        if let Some(end) = &seen.end {
            ensure!([1000, 4409].contains(&end.code), "seat {seat} was sent away: {}", end.reason);
        }
        let events: Vec<_> = record.events.iter().filter(|e| e.seat == seat).copied().collect();
        check_events_were_sent(&events, &seen.pilot.sent)?;
        let acks: Vec<_> = seen.shown().map(|(at, snapshot)| (*at, snapshot.ack)).collect();
        for Stint { shown, .. } in &seen.stints {
            let was_result_shown = check_results(record, shown)?;
            let is_kept = |state: &Fight| record.states.get(state.tick as usize) == Some(state);
            let agreed = shown.iter().take_while(|(_, it)| is_kept(&it.state)).count();
            let (kept, traced) = trace_strikes(&shown[..agreed], &events, &seen.pilot.sent, &acks);
            check_undone(run, record, &shown[kept..], last_seated.filter(|_| !was_result_shown))?;
            let mut report = run.report.borrow_mut();
            report.states_compared += shown.len();
            report.strikes_traced += traced;
        }
        if is_undisturbed {
            let longest = &mut run.report.borrow_mut().standstill_ms_max;
            *longest = longest_standstill(&seen).as_millis().max(*longest);
        }
    }
    record.check_void(run)
}

/// A win that the rules did not give must be the loser's own doing.
fn check_winner(result: &MatchResult, conduct: [Conduct; 2]) -> Result<()> {
    let Some(winner) = result.winner else { return Ok(()) };
    let loser = conduct[1 - usize::from(winner)];
    let is_earned = match &*result.reason {
        MatchResult::FORFEIT => loser.walked_away,
        MatchResult::RESIGNED => loser.resigned,
        _ => true,
    };
    keep!(
        NoWinByFault,
        is_earned,
        "seat {winner} won ({}) against a player who stayed",
        result.reason
    );
    Ok(())
}

/// HTTP shows only what is committed, so none of it may ever be undone.
fn check_answer(record: &Record<Fight>, room: &Value) -> Result<()> {
    let result = &room["result"];
    keep!(OneResult, result.is_null() || *result == json!(record.result), "HTTP showed {result}");
    let state: Fight = serde_json::from_value(room["state"].clone())?;
    let is_kept = record.states.get(state.tick as usize) == Some(&state);
    keep!(InputsStoredOnce, is_kept, "the events miss the checkpoint at tick {}", state.tick);
    Ok(())
}

/// Returns whether these snapshots have the result.
fn check_results(record: &Record<Fight>, shown: &[(Instant, Snapshot)]) -> Result<bool> {
    for (_, Snapshot { state, result, .. }) in shown {
        keep!(OneResult, result.is_some() || state.finish().is_none(), "the decision came early");
        let is_stored = |result| result == &record.result && record.states.last() == Some(state);
        keep!(OneResult, result.as_ref().is_none_or(is_stored), "a socket showed {result:?}");
    }
    Ok(shown.iter().any(|(_, snapshot)| snapshot.result.is_some()))
}

/// A socket's snapshots from the first that the record does not bear out. They may only be what a
/// lost node had not committed. A fight that was resumed has `seated` somebody anew since then;
/// that is `None` if this socket was shown the result.
fn check_undone(
    run: &Run,
    record: &Record<Fight>,
    undone: &[(Instant, Snapshot)],
    seated: Option<Instant>,
) -> Result<()> {
    let Some((since, first)) = undone.first() else { return Ok(()) };
    let first = first.state.tick;
    let last = undone.iter().map(|(_, it)| it.state.tick).fold(first, Tick::max);
    let (count, reason) = (last - first + 1, &record.result.reason);
    let is_past_the_end = first as usize >= record.states.len();
    // A fight that is resigned between two nodes ends at its last commit.
    let was_taken_over = seated > Some(*since)
        || (seated.is_some() && is_past_the_end && reason == MatchResult::RESIGNED);
    // Only a fight that was resumed can have other play in place of what it lost.
    let is_excused = record.may_undo(run, count, was_taken_over)
        && (run.options.on_restart == Policy::Resume || is_past_the_end);
    keep!(
        InputsStoredOnce,
        is_excused,
        "ticks {first} to {last} were shown and not stored ({reason})"
    );
    let most = &mut run.report.borrow_mut().ticks_undone_max;
    *most = count.max(*most);
    Ok(())
}

/// Each of one seat's events must come from its frames, and each strike from a frame of its own.
fn check_events_were_sent(events: &[Event<Controls>], sent: &[(u64, Controls)]) -> Result<()> {
    let mut seq_before = 0;
    for &Event { tick, seq, input, .. } in events {
        let merged = frames_between(sent, seq_before, seq);
        let newest = frames_between(sent, 0, seq).last().map(|(_, frame)| frame.held());
        let was_sent = seq >= seq_before
            && (input.held() == Controls::NEUTRAL || Some(input.held()) == newest)
            && (input.strike.is_none() || merged.iter().any(|(_, it)| it.strike == input.strike));
        keep!(InputsStoredOnce, was_sent, "no frame of seq {seq} made the event at tick {tick}");
        seq_before = seq;
    }
    Ok(())
}

/// A strike that was acknowledged between two snapshots with no pause between them was applied,
/// even if it changed nothing. Returns how many snapshots come before the first that lacks its
/// strike in the log, and how many strikes were found.
fn trace_strikes(
    shown: &[(Instant, Snapshot)],
    events: &[Event<Controls>],
    sent: &[(u64, Controls)],
    acks: &[(Instant, u64)],
) -> (usize, usize) {
    let mut traced = 0;
    for index in 1..shown.len() {
        let (before, after) = (&shown[index - 1].1, &shown[index].1);
        let ticks = before.state.tick..after.state.tick;
        let is_running = |it: &Snapshot| !it.waiting && !it.settling && it.result.is_none();
        // What went out on an earlier socket may never have arrived.
        let frames = frames_between(sent, before.ack.max(shown[0].1.seq), after.ack);
        if let Some(strike) = frames.iter().find_map(|(_, frame)| frame.strike)
            && ticks.len() == TICKS_PER_SNAPSHOT as usize
            && is_running(before)
            && is_running(after)
            && !is_in_burst(acks, shown[index].0, after.ack)
        {
            let is_stored =
                events.iter().any(|it| ticks.contains(&it.tick) && it.input.strike == Some(strike));
            if !is_stored {
                return (index, traced);
            }
            traced += 1;
        }
    }
    (shown.len(), traced)
}

/// `acks` are the seat's, over all of its sockets.
fn is_in_burst(acks: &[(Instant, u64)], now: Instant, ack: u64) -> bool {
    let earlier = &acks[..acks.partition_point(|&(at, _)| at + BURST_LENGTH < now)];
    ack > earlier.last().map_or(0, |&(_, ack)| ack) + BURST_FRAMES
}

fn frames_between(sent: &[(u64, Controls)], after: u64, through: u64) -> &[(u64, Controls)] {
    let count = |last| sent.partition_point(|&(seq, _)| seq <= last);
    sent.get(count(after)..count(through)).unwrap_or_default()
}

fn longest_standstill(seen: &Seen<Boxer>) -> Duration {
    let pairs = seen.stints.iter().flat_map(|stint| stint.shown.windows(2));
    let advances: Vec<_> =
        pairs.filter(|pair| pair[1].1.state.tick > pair[0].1.state.tick).map(|p| p[1].0).collect();
    advances.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use ringside_boxing::{Setup, Strike};

    use super::*;

    const JAB: Controls = Controls { strike: Some(Strike::Jab), ..Controls::NEUTRAL };

    fn jab_at(tick: Tick) -> Event<Controls> {
        Event { tick, seat: 0, seq: 1, input: JAB }
    }

    #[test]
    fn a_forfeit_or_resignation_stands_only_against_the_player_who_chose_it() {
        let walked = Conduct { walked_away: true, resigned: false };
        let resigned = Conduct { walked_away: false, resigned: true };
        for (reason, cause, other) in
            [("forfeit", walked, resigned), ("resigned", resigned, walked)]
        {
            let result = MatchResult::win(0, reason);
            check_winner(&result, [other, cause]).unwrap();
            let error = check_winner(&result, [cause, other]).unwrap_err();
            assert_eq!(error.downcast_ref(), Some(&NoWinByFault));
        }
    }

    #[test]
    fn a_strike_may_be_stored_neither_twice_nor_unsent() {
        check_events_were_sent(&[jab_at(4)], &[(1, JAB)]).unwrap();
        check_events_were_sent(&[jab_at(4), jab_at(5)], &[(1, JAB)]).unwrap_err();
        check_events_were_sent(&[jab_at(4)], &[(1, Controls::NEUTRAL)]).unwrap_err();
    }

    #[test]
    fn a_burst_lasts_until_the_acks_have_risen_at_the_usual_rate_for_a_while() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let acks = [(at(0), 10), (at(3), 40), (at(4), 50), (at(5), 60)];
        assert_eq!(acks.map(|(now, ack)| is_in_burst(&acks, now, ack)), [false, true, true, false]);
    }

    #[test]
    fn an_acknowledged_strike_must_be_stored_unless_the_fight_paused() {
        let trace = |later_tick, events: &[_]| {
            let shown = [(4, 0), (later_tick, 1)].map(|(tick, ack)| {
                let state = Fight { tick, ..Fight::initial(&Setup {}) };
                (
                    Instant::now(),
                    Snapshot {
                        state,
                        result: None,
                        ack,
                        seq: ack,
                        waiting: false,
                        settling: false,
                    },
                )
            });
            trace_strikes(&shown, events, &[(1, JAB)], &[])
        };
        assert_eq!(
            [trace(6, &[jab_at(5)]), trace(6, &[]), trace(5, &[])],
            [(2, 1), (1, 0), (2, 0)]
        );
    }
}
