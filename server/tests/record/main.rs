//! Receipts, replays and the API's description, as someone outside the server would check them.

mod docs;
mod files;
mod forgery;
mod modules;
mod old_rules;
mod openapi;
mod programs;
mod receipts;
mod samples;
mod verdicts;
