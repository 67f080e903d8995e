//! Where a body is posted, and the same request as an official client takes it.

use ce_core::json::ReadError;
use ce_core::{Json, Text, json};
use ce_models::Host;
use serde_json::Value;

use crate::Target;
use crate::object::{Object, json_of};

/// How an API is reached.
pub(crate) struct Endpoint {
    /// Whose own ids mean this API.
    pub(crate) host: Option<Host>,
    /// The path for a model, whose name is percent-encoded, and for whether the reply streams.
    pub(crate) path: fn(&str, bool) -> String,
    /// Whether the path alone asks for a stream.
    pub(crate) streams_by_path: bool,
    pub(crate) headers: &'static [(&'static str, &'static str)],
    /// Rearranges a body for the official client, given the model.
    pub(crate) arguments: fn(Object, &Text, Language) -> Object,
    /// The places in a body of the base64 that the client wants as bytes.
    pub(crate) blobs: fn(&Object) -> Vec<Vec<Value>>,
}

impl Endpoint {
    /// An API whose client takes the body as it is.
    pub(crate) const fn plain(host: Option<Host>, path: fn(&str, bool) -> String) -> Self {
        Self {
            host,
            path,
            streams_by_path: false,
            headers: &[],
            arguments: |body, _, _| body,
            blobs: |_| Vec::new(),
        }
    }
}

/// The language of an official client.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Its methods refuse a keyword that they do not know.
    Python,
    /// Its methods take one object.
    JavaScript,
}

/// A request as an official client's method takes it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClientArguments {
    /// An object.
    pub json: Json,
    /// Paths into it, of keys and indices, to base64 that must be decoded to bytes.
    pub blobs: Vec<Vec<Value>>,
}

impl Target {
    /// The maker's own API for a maker's own id, Bedrock for one of its ids, and else `openai-chat`.
    pub fn for_model(model: &str) -> Self {
        let host = Host::of(model);
        Self::ALL
            .into_iter()
            .find(|it| host.is_some() && it.api().endpoint.host == host)
            .unwrap_or(Self::PLAIN)
    }

    /// The path to post a body to, after the provider's host name.
    pub fn url_path(self, model: &str, streams: bool) -> String {
        let model = percent_encoding::utf8_percent_encode(model, IN_A_PATH).to_string();
        (self.api().endpoint.path)(&model, streams)
    }

    /// Whether a stream is asked for by [`url_path`](Self::url_path) alone, and not in the body.
    #[doc(hidden)]
    pub fn streams_by_path(self) -> bool {
        self.api().endpoint.streams_by_path
    }

    /// The headers that a request needs, but for its key.
    pub fn headers(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        [("content-type", "application/json")].iter().chain(self.api().endpoint.headers).copied()
    }

    /// One of this API's bodies, as its official client takes it.
    pub fn arguments(
        self,
        body: &[u8],
        model: &Text,
        language: Language,
    ) -> Result<ClientArguments, ReadError> {
        let (body, endpoint) = (json::from_slice::<Object>(body)?, &self.api().endpoint);
        let blobs = (endpoint.blobs)(&body);
        Ok(ClientArguments { json: (endpoint.arguments)(body, model, language).to_json(), blobs })
    }
}

const IN_A_PATH: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// For a client in Python: keeps the `known` keywords, and sends the rest through `extra_body`.
pub(crate) fn with_extra_body(body: Object, language: Language, known: &str) -> Object {
    let is_known = |(key, _): &(Text, Json)| {
        language != Language::Python || known.split(' ').any(|it| it == key.as_str())
    };
    let (mut keywords, extra): (Vec<_>, Vec<_>) = body.0.into_iter().partition(is_known);
    keywords.extend((!extra.is_empty()).then(|| ("extra_body".into(), json_of(&Object(extra)))));
    Object(keywords)
}
