//! One tick between the two fighters: footwork, then both impacts at once.

use ringside_engine::Tick;

use crate::{Controls, Fighter, Footwork, Guard, Impact, Landing, Strike};

pub const RING_WIDTH: i16 = 1000;
/// How near to the edge of the ring a fighter can stand.
pub const ROPES: i16 = 80;
/// How near to each other the fighters can stand.
pub const GAP_MIN: i16 = 100;
const FACING: [Footwork; 2] = [Footwork::Right, Footwork::Left];

/// Plays the step that leads to `tick`.
pub(crate) fn exchange(fighters: &mut [Fighter; 2], controls: [Controls; 2], tick: Tick) {
    let steps = [0, 1].map(|seat| fighters[seat].act(controls[seat], FACING[seat], tick));
    walk(fighters, steps);

    // Both are judged before either takes effect, so that neither seat strikes first.
    let impacts = [0, 1].map(|seat| judge(&fighters[seat], &fighters[1 - seat], tick));
    let [left, right] = fighters;
    if let Some(impact) = impacts[0] {
        apply(impact, left, right);
    }
    if let Some(impact) = impacts[1] {
        apply(impact, right, left);
    }
}

fn walk([left, right]: &mut [Fighter; 2], steps: [i16; 2]) {
    let within_ropes = |x: i16| x.clamp(ROPES, RING_WIDTH - ROPES);
    let mut advances =
        [within_ropes(left.x + steps[0]) - left.x, right.x - within_ropes(right.x + steps[1])];
    // Whoever advances gives way, equally when both do, so nobody is pushed.
    while right.x - left.x - advances[0] - advances[1] < GAP_MIN && advances.iter().any(|&a| a > 0)
    {
        advances = advances.map(|advance| advance - i16::from(advance > 0));
    }
    left.x += advances[0];
    right.x -= advances[1];
}

fn judge(attacker: &Fighter, defender: &Fighter, tick: Tick) -> Option<Impact> {
    let punch = attacker.punch.filter(|punch| punch.age == punch.strike.rule().windup_ticks)?;
    let rule = punch.strike.rule();
    let landing = if (attacker.x - defender.x).abs() > rule.range {
        Landing::Missed
    } else if defender.slip > 0 && punch.strike != Strike::Hook {
        Landing::Slipped
    } else if defender.guard == rule.blocked_by {
        Landing::Blocked
    } else {
        Landing::Landed
    };
    Some(Impact { tick, strike: punch.strike, landing })
}

fn apply(impact: Impact, attacker: &mut Fighter, defender: &mut Fighter) {
    let rule = impact.strike.rule();
    attacker.impact = Some(impact);
    match impact.landing {
        Landing::Missed => {}
        // Slipping takes timing, so it moves the bill from the defender to the attacker.
        Landing::Slipped => attacker.tire(rule.damage),
        Landing::Blocked => defender.tire(rule.damage),
        Landing::Landed => {
            let damage = rule.damage.min(defender.health);
            defender.health -= damage;
            attacker.dealt = attacker.dealt.saturating_add(damage.into());
            attacker.landed = attacker.landed.saturating_add(1);
            defender.stun = defender.stun.max(rule.stun_ticks);
            defender.guard = Guard::None;
            defender.slip = 0;
            defender.punch =
                defender.punch.filter(|punch| punch.age >= punch.strike.rule().windup_ticks);
        }
    }
}
