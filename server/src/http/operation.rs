//! An API operation. Its handler's types say who may call it, what it takes and what it answers,
//! for the router and the API description alike.

use std::net::IpAddr;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use hyper::{Method, StatusCode};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use warp::Reply;
use warp::reply::Response;

use super::App;
use super::caller::{Bearer, Caller};
use super::connections::Client;
use super::problem::{Code, Problem};
use super::request::{Request, accepts_gzip};
use crate::games::Registration;
use crate::store::{MatchKey, StoreError, Visit};

pub type Answered<T> = Result<T, Problem>;
type Run = dyn Fn(Arc<App>, Request, Client, String) -> BoxFuture<'static, Answered<Response>>
    + Send
    + Sync;

pub struct Operation {
    pub method: Method,
    /// Under the API's root, with at most one parameter.
    pub path: &'static str,
    pub id: &'static str,
    pub summary: &'static str,
    pub needs_token: bool,
    pub input: fn(&mut SchemaGenerator) -> Schema,
    pub status: StatusCode,
    pub content: fn(&mut SchemaGenerator) -> Option<(&'static str, Schema)>,
    pub run: Box<Run>,
}

pub struct Call<Who, Input = Nothing> {
    pub app: Arc<App>,
    pub who: Who,
    pub input: Input,
    /// The path's parameter.
    pub param: String,
    /// What the limits per address count this call under, when they are on.
    pub address: Option<IpAddr>,
    pub accepts_gzip: bool,
}

/// The input of an operation that takes none.
#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

impl Operation {
    pub fn new<Who, Input, Output, Pending, Handler>(
        method: Method,
        path: &'static str,
        handler: Handler,
        summary: &'static str,
    ) -> Self
    where
        Who: Caller,
        Input: DeserializeOwned + JsonSchema + Send,
        Output: Answer,
        Pending: Future<Output = Answered<Output>> + Send,
        Handler: Fn(Call<Who, Input>) -> Pending + Copy + Send + Sync + 'static,
    {
        let run = move |app: Arc<App>, request: Request, client: Client, param| {
            Box::pin(async move {
                let address = client.address();
                let who = Who::identify(&app, &request.headers, address).await?;
                let accepts_gzip = accepts_gzip(&request.headers);
                let mover = who.mover();
                let answer = async {
                    let (app, input) = (app.clone(), request.input().await?);
                    Ok(handler(Call { app, who, input, param, address, accepts_gzip })
                        .await?
                        .respond())
                };
                let answer = answer.await;
                if let Some(mover) = mover {
                    mover.conclude(&app, address, answer.as_ref().err()).await?;
                }
                let mut response = answer?;
                *response.status_mut() = Output::STATUS;
                drop(client);
                Ok(response)
            }) as BoxFuture<_>
        };
        Self {
            method,
            path,
            id: std::any::type_name::<Handler>().rsplit("::").next().expect("a name has an end"),
            summary,
            needs_token: Who::NEEDS_TOKEN,
            input: Input::json_schema,
            status: Output::STATUS,
            content: Output::content,
            run: Box::new(run),
        }
    }
}

impl<Who, Input> Call<Who, Input> {
    pub fn room_id(&self) -> Result<Uuid, StoreError> {
        self.param.parse().map_err(|_| StoreError::no_such_room())
    }

    pub fn game(&self, name: &str) -> Answered<&'static Registration> {
        self.app.games.named(name).ok_or_else(|| {
            let names: Vec<_> = self.app.games.0.iter().map(|game| game.name).collect();
            Code::Invalid.because(format!("game: must be one of: {}", names.join(", ")))
        })
    }
}

impl<Input> Call<Visit, Input> {
    pub fn guest(&self) -> Uuid {
        self.who.guest.id
    }

    pub fn match_key(&self, round: Option<u32>) -> Result<MatchKey, StoreError> {
        Ok(MatchKey { guest: self.guest(), room: self.room_id()?, round })
    }
}

impl<Input> Call<Bearer, Input> {
    pub async fn look_up(self) -> Answered<Call<Visit, Input>> {
        let Self { app, who, input, param, address, accepts_gzip } = self;
        let who = who.look_up(&app, address).await?;
        Ok(Call { app, who, input, param, address, accepts_gzip })
    }
}

/// What an operation answers when it succeeds.
pub trait Answer {
    const STATUS: StatusCode = StatusCode::OK;

    /// The body's media type and schema, if there is a body.
    fn content(schemas: &mut SchemaGenerator) -> Option<(&'static str, Schema)>;

    fn respond(self) -> Response;
}

pub struct Json<T>(pub T);
pub struct Created<T>(pub T);
pub struct NoContent;

impl<T: Serialize + JsonSchema> Answer for Json<T> {
    fn content(schemas: &mut SchemaGenerator) -> Option<(&'static str, Schema)> {
        Some(("application/json", schemas.subschema_for::<T>()))
    }

    fn respond(self) -> Response {
        warp::reply::json(&self.0).into_response()
    }
}

impl<T: Serialize + JsonSchema> Answer for Created<T> {
    const STATUS: StatusCode = StatusCode::CREATED;

    fn content(schemas: &mut SchemaGenerator) -> Option<(&'static str, Schema)> {
        Json::<T>::content(schemas)
    }

    fn respond(self) -> Response {
        Json(self.0).respond()
    }
}

impl Answer for NoContent {
    const STATUS: StatusCode = StatusCode::NO_CONTENT;

    fn content(_: &mut SchemaGenerator) -> Option<(&'static str, Schema)> {
        None
    }

    fn respond(self) -> Response {
        Response::default()
    }
}
