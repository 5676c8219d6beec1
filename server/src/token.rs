//! Guests' secrets. Only a token's hash goes further than this file.

use sha2::{Digest, Sha256};

const TOKEN_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TokenHash(pub [u8; 32]);

impl TokenHash {
    /// `None` unless the text is 64 hex digits.
    pub fn of(token: &str) -> Option<Self> {
        let is_token =
            token.len() == 2 * TOKEN_BYTES && token.bytes().all(|b| b.is_ascii_hexdigit());
        is_token.then(|| Self(Sha256::digest(token.to_ascii_lowercase()).into()))
    }

    pub fn from_column(hashes: Vec<&[u8]>) -> Vec<Self> {
        let hash = |bytes: &[u8]| Self(bytes.try_into().expect("the schema checks the length"));
        hashes.into_iter().map(hash).collect()
    }
}

pub fn new_token() -> (String, TokenHash) {
    let token = hex::encode(random::<TOKEN_BYTES>());
    let hash = TokenHash::of(&token).expect("a new token is well formed");
    (token, hash)
}

pub fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

pub fn random_id() -> uuid::Uuid {
    uuid::Builder::from_random_bytes(random()).into_uuid()
}
