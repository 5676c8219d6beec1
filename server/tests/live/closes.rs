//! Each fault of a client gets its close code and a reason, while another fight goes on unharmed.

use std::time::{Duration, Instant};

use ringside_load::tungstenite::Message;
use ringside_load::tungstenite::protocol::frame::Frame;
use ringside_load::tungstenite::protocol::frame::coding::{Data, OpCode};
use ringside_load::{Api, Bout, Guest, Socket};
use tokio::io::AsyncWriteExt;

use crate::support::*;

/// What a client sends, and the code and part of the reason that it earns.
type Offence = (Vec<Message>, u16, &'static str);

fn input(seq: u64) -> String {
    let input = json!({"move": 0, "guard": "none", "strike": null, "slip": false});
    json!({"type": "input", "seq": seq, "input": input}).to_string()
}

fn text(text: impl Into<String>) -> Vec<Message> {
    vec![Message::text(text.into())]
}

fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

fn fragments(bytes: impl AsRef<[u8]>, size: usize) -> Vec<Message> {
    let chunks: Vec<_> = bytes.as_ref().chunks(size).collect();
    let frame = |(index, chunk): (usize, &&[u8])| {
        let kind = OpCode::Data(if index == 0 { Data::Text } else { Data::Continue });
        Message::Frame(Frame::message(chunk.to_vec(), kind, index + 1 == chunks.len()))
    };
    chunks.iter().enumerate().map(frame).collect()
}

/// Wrong at any time, given a frame that would have been right.
pub fn offences(valid: &str) -> Vec<Offence> {
    let mut reserved = Frame::message(valid.to_owned(), OpCode::Data(Data::Text), true);
    reserved.header_mut().rsv1 = true;
    vec![
        (text(padded(valid, 1025)), 4400, "1 KiB"),
        (text(padded(valid, 2048)), 4400, "1 KiB"),
        (text(padded(valid, 2049)), 1009, "2 KiB"),
        (text(padded(valid, 60_000)), 1009, "2 KiB"),
        (fragments(padded(valid, 2048), 500), 4400, "1 KiB"),
        (fragments(padded(valid, 2049), 500), 1009, "2 KiB"),
        (text(""), 4400, "EOF"),
        (text("[]"), 4400, "an object"),
        (text(valid.replacen('{', r#"{"winner":0,"#, 1)), 4400, "winner"),
        (vec![Message::binary(valid.to_owned())], 4400, "text"),
        (fragments([0xff, 0xfe], 2), 4400, "UTF-8"),
        (fragments(valid, 10).split_off(1), 4400, "continue"),
        (vec![Message::Frame(reserved)], 4400, "Reserved"),
    ]
}

pub async fn check_offence(socket: &mut Socket, (frames, code, cause): Offence) -> Result<()> {
    for frame in frames {
        socket.send(frame).await?;
    }
    let closed = socket.closed().await?;
    assert_eq!(closed.code, code, "{cause}: {closed}");
    assert!(closed.reason.to_lowercase().contains(&cause.to_lowercase()), "{cause}: {closed}");
    Ok(())
}

async fn check_hello(api: &Api, room: &str, token: &str, code: u16, cause: &str) -> Result<()> {
    let mut socket = Socket::open(api).await?;
    socket.hello(room, token).await?;
    let closed = socket.closed().await?;
    check_close(&closed, code, cause);
    assert_eq!(closed.last, Value::Null, "a refused socket is shown nothing");
    Ok(())
}

#[tokio::test]
async fn a_bad_first_frame_is_refused_and_takes_no_seat() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let fight = Fight::start(&api).await?;
    let hello = json!({"type": "hello", "room": fight.room, "token": fight.guests[0].token});
    let mut offences = offences(&hello.to_string());
    offences.push((text(input(1)), 4400, "hello"));
    offences.push((text(r#"{"type":"hello"}"#), 4400, "room"));
    offences.push((vec![Message::Ping(Default::default()); 31], 4400, "hello"));
    for offence in offences {
        check_offence(&mut Socket::open(&api).await?, offence).await?;
    }
    fight.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn a_bad_frame_from_a_seat_is_an_ordinary_drop() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let bystanders = Fight::start(&api).await?;
    let mut offences = offences(&input(1));
    offences.push((text(input(0)), 4400, "seq"));
    offences.push((text(input(1 << 53)), 4400, "seq"));
    offences.push((text(input(1).replace(r#""move":0"#, r#""move":900"#)), 4400, "900"));
    offences.push((text(input(1).replace("null", r#""kick""#)), 4400, "kick"));
    offences.push((text(r#"{"type":"hello","room":"","token":""}"#), 4400, "input"));
    for offence in offences {
        let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
        let mut right = Corner::new(right);
        check_offence(&mut left, offence).await?;
        right.until(|snapshot| snapshot["connected"] == json!([false, true])).await?;
        let back = guests[0].connect(&room).await?.snapshot().await?;
        assert_eq!((&back["ack"], &back["connected"]), (&json!(0), &json!([true, true])));
        guests[0].leave(&room).await?;
    }
    bystanders.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn a_frame_of_1024_bytes_is_accepted_whole_or_in_fragments() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { sockets: [mut left, _right], .. } = Bout::start(&api).await?;
    for (seq, size) in [(1, 1024), (2, 100), (3, 1)] {
        for frame in fragments(padded(&input(seq), 1024), size) {
            left.send(frame).await?;
        }
        assert_eq!(left.until(|snapshot| snapshot["ack"] != seq - 1).await?["ack"], seq);
    }
    Ok(())
}

#[tokio::test]
async fn bytes_that_are_no_proper_frame_are_refused_on_their_header() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let unmasked = &b"\x81\x02{}"[..];
    let endless = b"\x81\xff\x7f\xff\xff\xff\xff\xff\xff\xffmask";
    for (bytes, code, cause) in [(unmasked, 4400, "unmasked"), (endless, 1009, "2 KiB")] {
        let Bout { sockets: [mut left, _right], .. } = Bout::start(&api).await?;
        left.stream.get_mut().write_all(bytes).await?;
        check_close(&left.closed().await?, code, cause);
    }
    Ok(())
}

#[tokio::test]
async fn a_hello_needs_a_guests_token_and_their_own_room_in_play() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let fight = Fight::start(&api).await?;
    let seated = &fight.guests[0].token;
    for token in ["", "nonsense", &"0".repeat(64), &seated[..63], &format!("{seated}0")] {
        check_hello(&api, &fight.room, token, 4401, "token").await?;
    }

    let stranger = Guest::create(&api, "Stranger").await?;
    let unknown = "00000000-0000-4000-8000-000000000000";
    for room in [&fight.room, unknown, "", "' OR 1=1 --", "\0"] {
        check_hello(&api, room, &stranger.token, 4404, "not this guest's room").await?;
    }

    let invitation = stranger.invite().await?;
    let waiting = invitation["id"].as_str().unwrap();
    check_hello(&api, waiting, seated, 4404, "not this guest's room").await?;
    check_hello(&api, waiting, &stranger.token, 4409, "not playing").await?;
    stranger.leave(waiting).await?;
    check_hello(&api, waiting, &stranger.token, 4409, "not playing").await?;

    let (finished, seated) = (fight.room.clone(), seated.clone());
    fight.check_unharmed().await?;
    check_hello(&api, &finished, &seated, 4409, "not playing").await
}

#[tokio::test]
async fn a_socket_with_no_whole_hello_is_closed_after_five_seconds() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let bystanders = Fight::start(&api).await?;
    let opened = Instant::now();
    let mut sockets = [Socket::open(&api).await?, Socket::open(&api).await?];
    sockets[1].send(fragments(r#"{"type":"hello"}"#, 8).remove(0)).await?;
    for socket in &mut sockets {
        check_close(&socket.closed().await?, 4408, "no hello");
        assert!(opened.elapsed() >= Duration::from_secs(5));
    }
    bystanders.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn a_burst_is_forgiven_and_five_seconds_of_flooding_are_not() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let bystanders = Fight::start(&api).await?;
    let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
    let _right = Corner::new(right);
    for _ in 0..200 {
        left.input(json!({})).await?;
    }
    let burst_at = tick(&left.snapshot().await?);
    let calm = left.until(|snapshot| tick(snapshot) > burst_at + 60).await?;
    assert!((30..200).contains(&calm["ack"].as_u64().unwrap()), "{calm}");

    let began = Instant::now();
    let closed = loop {
        assert!(began.elapsed() < ringside_load::PATIENCE, "the flood was let be");
        for _ in 0..50 {
            // A close is found by reading.
            let _ = left.input(json!({})).await;
        }
        if let Err(closed) = left.text().await {
            break closed;
        }
    };
    check_close(&closed, 4429, "30 frames a second");
    assert!(began.elapsed() >= Duration::from_millis(4900));
    assert_eq!(guests[0].connect(&room).await?.snapshot().await?["connected"][0], true);
    bystanders.check_unharmed().await.map(drop)
}
