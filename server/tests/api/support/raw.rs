//! HTTP written by hand, for what a client library will not send.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Api, PATIENCE, Result};

/// Sends these bytes, and returns all that comes back before the server closes the connection.
pub async fn exchange(api: &Api, request: impl AsRef<[u8]>) -> Result<String> {
    let mut connection = TcpStream::connect(api.address).await?;
    connection.write_all(request.as_ref()).await?;
    let mut answer = Vec::new();
    // A server that refuses a request unread resets the connection after its answer.
    let _ = timeout(PATIENCE, connection.read_to_end(&mut answer)).await?;
    Ok(String::from_utf8_lossy(&answer).into_owned())
}
