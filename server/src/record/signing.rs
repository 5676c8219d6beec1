//! Ed25519 signatures over receipts, and the file that holds a node's key.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::Match;
use crate::token::random;

/// Ed25519, over the RFC 8785 form of the match without its `signature`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    /// The signing key's id, which is its public key in hex.
    pub key: String,
    /// In hex.
    pub value: String,
}

impl Signature {
    /// Whether `key` signed this receipt. Whether that key can be trusted is another matter.
    pub(super) fn covers(&self, receipt: Value) -> bool {
        let (mut key, mut value) = ([0; 32], [0; 64]);
        hex::decode_to_slice(&self.key, &mut key).is_ok()
            && hex::decode_to_slice(&self.value, &mut value).is_ok()
            && VerifyingKey::from_bytes(&key)
                .and_then(|key| key.verify_strict(&signed_bytes(receipt), &value.into()))
                .is_ok()
    }
}

pub struct Signer(SigningKey);

impl Signer {
    /// Reads a PKCS #8 PEM key, first making one if there is no file.
    pub fn open(path: &Path) -> Result<Self> {
        let context = |verb| format!("cannot {verb} the signing key {}", path.display());
        if !path.exists() {
            create_key(path).with_context(|| context("create"))?;
        }
        let pem = fs::read_to_string(path).with_context(|| context("read"))?;
        SigningKey::from_pkcs8_pem(pem.trim_start_matches('\u{feff}').trim())
            .map(Self)
            .map_err(|error| anyhow!("it is not an Ed25519 key in PKCS #8 PEM form ({error})"))
            .with_context(|| context("use"))
    }

    pub fn public_key(&self) -> String {
        hex::encode(self.0.verifying_key().as_bytes())
    }

    pub fn sign(&self, receipt: &mut Match) {
        let message = signed_bytes(serde_json::to_value(&*receipt).expect("a receipt serializes"));
        let value = hex::encode(self.0.sign(&message).to_bytes());
        receipt.signature = Some(Signature { key: self.public_key(), value });
    }
}

fn signed_bytes(mut receipt: Value) -> Vec<u8> {
    if let Some(fields) = receipt.as_object_mut() {
        fields.remove("signature");
    }
    serde_json_canonicalizer::to_vec(&receipt).expect("parsed JSON has a canonical form")
}

/// The file appears whole and private or not at all, and of two nodes racing the first wins.
fn create_key(path: &Path) -> Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("it names no file")?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let key = KeypairBytes { secret_key: random(), public_key: None };
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(key.to_pkcs8_pem(LineEnding::LF).map_err(|error| anyhow!(error))?.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(&path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error)?,
        _ => Ok(()),
    }
}
