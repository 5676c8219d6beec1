//! HTTP calls to one server.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::{HeaderMap, Request};
use hyper_util::client::legacy::{Client, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use serde_json::Value;
use tokio::time::timeout;

use crate::PATIENCE;

/// Shorter than the server's own limit, so that no request races its close.
const CONNECTION_IDLE_MAX: Duration = Duration::from_secs(4);

/// Clones share their connections.
#[derive(Clone)]
pub struct Api {
    pub address: SocketAddr,
    pub(crate) source: Option<IpAddr>,
    /// With its `?`, or empty.
    pub(crate) socket_query: String,
    pub(crate) receive_buffer_bytes: Option<u32>,
    client: Client<HttpConnector, Full<Bytes>>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Api {
    pub fn new(address: SocketAddr) -> Self {
        Self::with_connector(address, None)
    }

    /// Its requests and sockets come from `source`, such as any address of `127.0.0.0/8`.
    pub fn from_source(address: SocketAddr, source: IpAddr) -> Self {
        Self::with_connector(address, Some(source))
    }

    /// The same server, with a query such as `node=a` on the URL of each socket.
    pub fn with_socket_query(&self, query: &str) -> Self {
        Self { socket_query: format!("?{query}"), ..self.clone() }
    }

    /// The same server, with the kernel's receive buffer fixed for each socket before it connects.
    /// Fixed later, the kernel may offer more than it can hold, and then ignore acknowledgements.
    pub fn with_receive_buffer(&self, bytes: u32) -> Self {
        Self { receive_buffer_bytes: Some(bytes), ..self.clone() }
    }

    fn with_connector(address: SocketAddr, source: Option<IpAddr>) -> Self {
        let mut connector = HttpConnector::new();
        connector.set_local_address(source);
        connector.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(CONNECTION_IDLE_MAX)
            .build(connector);
        Self { address, source, socket_query: String::new(), receive_buffer_bytes: None, client }
    }

    /// The origin that the server allows by default.
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Calls a path under `/api/multiplayer`, such as `/guests`. Any status is `Ok`.
    pub async fn call(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Bytes>,
    ) -> Result<Answer> {
        self.fetch(method, &format!("/api/multiplayer{path}"), headers, body).await
    }

    /// As [`Self::call`], for a path from the root, such as `/healthz`.
    pub async fn fetch(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Bytes>,
    ) -> Result<Answer> {
        let mut request = Request::builder().method(method).uri(self.origin() + path);
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let exchange = async {
            let response = self.client.request(request.body(Full::new(body.into()))?).await?;
            let (head, body) = response.into_parts();
            let body = body.collect().await?.to_bytes();
            anyhow::Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
        };
        let answer = timeout(PATIENCE, exchange).await.unwrap_or_else(|late| Err(late.into()));
        answer.with_context(|| format!("{method} {path} got no answer"))
    }
}

impl Answer {
    /// Null unless the body is JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Makes an error, quoting the body, of any status but 2xx.
    pub fn success(self) -> Result<Self> {
        let is_success = (200..300).contains(&self.status);
        ensure!(is_success, "status {}: {}", self.status, String::from_utf8_lossy(&self.body));
        Ok(self)
    }
}
