//! The guards on Crossfire's two sockets, and signalling through the real server.

use ringside_load::{Guest, Socket, tungstenite};

use crate::closes::{check_offence, offences};
use crate::support::*;

const DOORS: [(&str, &str); 2] = [("peer", SIGNAL), ("server", PLAY)];

fn signal(to: &str, data: &str) -> String {
    json!({"type": "signal", "to": to, "data": data}).to_string()
}

async fn next_signal(socket: &mut Socket) -> Result<Value> {
    socket.until(|notice| notice["type"] == "signal").await
}

/// Joins the arena, and returns once its socket has been answered.
async fn enter(guest: &Guest, path: &str, room: &str) -> Result<Socket> {
    guest.join_arena(room).await?;
    let mut socket = guest.connect_at(path, room).await?;
    socket.snapshot().await?;
    Ok(socket)
}

async fn check_hello(guest: &Guest, path: &str, room: &str, code: u16) -> Result<()> {
    let closed = guest.connect_at(path, room).await?.closed().await?;
    assert!(closed.code == code && closed.last.is_null(), "not {code} on {path}: {closed}");
    Ok(())
}

#[tokio::test]
async fn a_hello_needs_an_origin_a_token_membership_and_the_arenas_own_socket() -> Result<()> {
    let (_server, api) = shared_server().await?;
    for ((host, path), other_path) in DOORS.into_iter().zip([PLAY, SIGNAL]) {
        for headers in [&[][..], &[("origin", "null")]] {
            let refusal = Socket::open_at(&api, path, headers).await.err().unwrap().downcast()?;
            assert!(matches!(refusal, tungstenite::Error::Http(answer) if answer.status() == 403));
        }
        let (opener, guest) = (Guest::create(&api, "Ada").await?, Guest::create(&api, "Bo").await?);
        let room = opener.open_arena(host).await?;
        check_hello(&Guest { token: "0".repeat(64), ..guest.clone() }, path, &room, 4401).await?;
        check_hello(&guest, path, &room, 4404).await?;

        let mut older = enter(&guest, path, &room).await?;
        let mut newer = enter(&guest, path, &room).await?;
        check_close(&older.closed().await?, 4410, "newer");
        check_hello(&guest, other_path, &room, 4409).await?;
        check_hello(&guest, "/boxing/ws", &room, 4404).await?;
        guest.leave(&room).await?;
        check_close(&newer.closed().await?, 4404, "no longer a member");
        check_hello(&guest, path, &room, 4404).await?;

        let mut last = enter(&opener, path, &room).await?;
        opener.leave(&room).await?;
        check_close(&last.closed().await?, 1000, "ended");
        check_hello(&opener, path, &room, 4409).await?;
        let (fighters, ring) = arrange(&api).await?;
        check_hello(&fighters[0], path, &ring, 4404).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_frame_closes_the_socket_and_the_member_may_return() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let input = json!({"type": "input", "seq": 1, "commands": []}).to_string();
    for ((host, path), valid) in DOORS.into_iter().zip([signal("nobody", ""), input]) {
        let guest = Guest::create(&api, "Ada").await?;
        let room = guest.open_arena(host).await?;
        for (frames, code, _) in offences(&valid) {
            check_offence(&mut enter(&guest, path, &room).await?, (frames, code, "")).await?;
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_socket_is_no_renewal() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let [member] = gather(&api).await?;
    let mut socket = enter(&Guest::create(&api, "Idle").await?, PLAY, &member.room).await?;
    member.until(|view| view.players.len() == 2).await?;
    check_close(&socket.closed().await?, 4404, "no longer a member");
    let view = member.until(|view| view.players.len() == 1).await?;
    assert!(view.elapsed_ms > 5000, "{view:?}");
    Ok(())
}

#[tokio::test]
async fn signals_pass_only_between_an_arenas_host_and_its_present_members() -> Result<()> {
    let (server, api) = shared_server().await?;
    let (mut guests, mut actors) = (Vec::new(), Vec::new());
    for name in ["Host", "Ada", "Bo", "Other host"] {
        guests.push(Guest::create(&api, name).await?);
        actors.push(guests.last().unwrap().actor().await?);
    }
    let from = |guest: usize, data| json!({"type": "signal", "from": actors[guest], "data": data});
    let (room, other) = (guests[0].open_arena("peer").await?, guests[3].open_arena("peer").await?);
    let mut host = enter(&guests[0], SIGNAL, &room).await?;
    let mut ada = enter(&guests[1], SIGNAL, &room).await?;
    let mut bo = enter(&guests[2], SIGNAL, &room).await?;
    let listed = host.until(|notice| notice["online"] == json!(actors[..3])).await?;
    assert_eq!((&listed["hostActor"], &listed["peers"]), (&json!(actors[0]), &listed["online"]));
    bo.send(signal(&actors[1], "sideways")).await?;
    check_close(&bo.closed().await?, 4400, "between the host and a guest");
    ada.send(signal(&actors[0], "offer")).await?;
    assert_eq!(next_signal(&mut host).await?, from(1, "offer"));
    host.send(signal(&actors[1], "answer")).await?;
    assert_eq!(next_signal(&mut ada).await?, from(0, "answer"));

    // Ada moves to the other arena. Bo's signal shows that the one before it has been dealt with.
    guests[1].leave(&room).await?;
    let mut ada = enter(&guests[1], SIGNAL, &other).await?;
    let mut other_host = enter(&guests[3], SIGNAL, &other).await?;
    let mut bo = enter(&guests[2], SIGNAL, &room).await?;
    for to in [1, 3, 2] {
        host.send(signal(&actors[to], "from the first arena")).await?;
    }
    assert_eq!(next_signal(&mut bo).await?, from(0, "from the first arena"));
    other_host.send(signal(&actors[1], "welcome")).await?;
    assert_eq!(next_signal(&mut ada).await?, from(3, "welcome"));
    ada.send(signal(&actors[3], "thanks")).await?;
    assert_eq!(next_signal(&mut other_host).await?, from(1, "thanks"));

    guests[0].leave(&room).await?;
    check_close(&bo.closed().await?, 1000, "ended");
    assert_eq!(guests[0].get(&format!("/rooms/{room}/replay")).await?.status, 404);
    let matches = format!("SELECT FROM matches WHERE room_id = '{room}'");
    assert!(server.database().await?.query(&matches, &[]).await?.is_empty());
    Ok(())
}
