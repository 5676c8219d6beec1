//! Accepts connections and runs HTTP/1 on them.

use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tower::ServiceBuilder;
use tower_http::compression::{CompressionLayer, CompressionLevel};

use super::{App, routes};

/// Also how long an idle connection is kept.
const HEADERS_WAIT_MAX: Duration = Duration::from_secs(10);
/// Browsers send every cookie of `localhost`, whichever program set it.
const HEADERS_BYTES_MAX: usize = 32 * 1024;
/// Out of file descriptors, `accept` fails at once and would otherwise spin.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Runs for good. `warp::serve` would set neither `TCP_NODELAY` nor a deadline for headers.
pub async fn serve(listener: TcpListener, app: Arc<App>) {
    let service = warp::service(routes::all(app.clone()));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADERS_WAIT_MAX);
    http.max_buf_size(HEADERS_BYTES_MAX);
    loop {
        let (stream, address) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        let Some(peer) = app.limits.connect(address.ip()) else { continue };
        let _ = stream.set_nodelay(true);
        let service = ServiceBuilder::new()
            .layer(CompressionLayer::new().quality(CompressionLevel::Precise(2)))
            .map_request(move |mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(peer.clone());
                request
            })
            .service(service.clone());
        let connection =
            http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(service));
        tokio::spawn(connection.with_upgrades());
    }
}
