//! Serves the web client, which is embedded in the program.

use std::borrow::Cow;

use bytes::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::{Method, StatusCode};
use rust_embed::Embed;
use warp::reply::Response;

use super::problem::{Code, Problem};
use super::request::Request;
use super::routes::other_method;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self' blob:; media-src blob:; connect-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

/// A debug build reads the folder on each request instead.
#[derive(Embed)]
#[folder = "web-client/public"]
struct WebClient;

pub fn serve(path: &str, request: &Request) -> Result<Response, Problem> {
    let path = path.trim_matches('/');
    let page = format!("{path}/index.html");
    let file = WebClient::get(path).or_else(|| WebClient::get(page.trim_start_matches('/')));
    // A debug build would follow such a path out of the folder.
    let file = file.filter(|_| !path.contains("..") && !path.contains('\\'));
    let file = file.ok_or_else(|| Code::NotFound.because("there is nothing at this path"))?;
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        return Ok(other_method(&request.method, "GET, HEAD"));
    }

    // Weak, because the bytes sent depend on the compression.
    let tag = format!("W/\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let media_type = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    };
    let mut response = Response::default();
    if request.headers.get(header::IF_NONE_MATCH).is_some_and(|known| known == &tag) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
    } else {
        *response.body_mut() = match file.data {
            Cow::Borrowed(bytes) => Bytes::from_static(bytes).into(),
            Cow::Owned(bytes) => bytes.into(),
        };
    }
    for (name, value) in [
        (header::CONTENT_TYPE, media_type.as_str()),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_str(value).expect("these are ASCII"));
    }
    Ok(response)
}
