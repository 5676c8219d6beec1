//! Turns a request into a game's WebSocket.
//!
//! `warp::ws()` would give each socket a 128 KiB buffer and a task, so the bare stream is taken.

use std::sync::Arc;

use anyhow::anyhow;
use hyper::header::ORIGIN;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;
use warp::reply::Response;

use super::App;
use super::connections::Client;
use super::problem::{Code, Problem};
use super::request::Request;
use super::server::limit_unread;
use crate::live::{Door, Socket};

pub fn accept(
    app: Arc<App>,
    door: Door,
    request: Request,
    client: Client,
) -> Result<Response, Problem> {
    if !request.headers.contains_key(ORIGIN) {
        return Err(Code::Origin.because("a socket needs an allowed Origin"));
    }
    let mut handshake = hyper::Request::new(());
    (*handshake.method_mut(), *handshake.headers_mut()) = (request.method, request.headers);
    let response = create_response_with_body(&handshake, Default::default)
        .map_err(|error| Code::Invalid.because(error))?;
    let upgrade =
        request.upgrade.ok_or_else(|| Code::Invalid.because("an upgrade needs HTTP/1.1"))?;
    tokio::spawn(client.eviction().run_until_cancelled_owned(async move {
        match take_socket(upgrade, client).await {
            Ok(socket) => app.live.admit(door, socket).await,
            Err(error) => tracing::debug!(%error, "an upgrade was abandoned"),
        }
    }));
    Ok(response)
}

async fn take_socket(upgrade: OnUpgrade, client: Client) -> anyhow::Result<Socket> {
    let parts = upgrade.await?.downcast::<TokioIo<TcpStream>>();
    let parts = parts.map_err(|_| anyhow!("the connection is not plain TCP"))?;
    let stream = parts.io.into_inner();
    // A room has its own rules for a client that stops reading.
    limit_unread(&stream, None);
    Ok(Socket::new(stream.into_std()?, parts.read_buf.to_vec(), Box::new(client))?)
}
