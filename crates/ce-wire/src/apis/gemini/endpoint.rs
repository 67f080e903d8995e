//! How `generateContent` is reached.

use ce_core::Text;
use ce_models::Host;

use crate::endpoint::Endpoint;
use crate::object::{Object, json_of};

/// What the client's `config` takes of a body, and of its `generationConfig`. It refuses any other key.
const CONFIG: &[&str] =
    &["systemInstruction", "tools", "toolConfig", "safetySettings", "cachedContent"];
const GENERATION: &[&str] = &[
    "temperature",
    "topP",
    "topK",
    "candidateCount",
    "maxOutputTokens",
    "stopSequences",
    "presencePenalty",
    "frequencyPenalty",
    "seed",
    "responseMimeType",
    "responseJsonSchema",
    "responseModalities",
    "thinkingConfig",
];

pub(super) const ENDPOINT: Endpoint = Endpoint {
    streams_by_path: true,
    arguments: |body, model, _| arguments(&body, model),
    ..Endpoint::plain(Some(Host::Google), |model, streams| {
        let method = if streams { "streamGenerateContent?alt=sse" } else { "generateContent" };
        format!("/v1beta/models/{}:{method}", model.trim_start_matches("models%2F"))
    })
};

fn arguments(body: &Object, model: &Text) -> Object {
    let generation = body.object("generationConfig");
    let mut config = Object([body.only(CONFIG).0, generation.only(GENERATION).0].concat());
    let mut extra = body.without(CONFIG).without(&["contents", "generationConfig"]);
    extra.0.extend(
        generation
            .without(GENERATION)
            .non_empty_json()
            .map(|rest| ("generationConfig".into(), rest)),
    );
    if let Some(extra) = extra.non_empty_json() {
        config.set("httpOptions", Object::of_one("extraBody", extra).to_json());
    }
    let mut arguments = body.only(&["contents"]);
    arguments.0.extend([("model".into(), json_of(model)), ("config".into(), config.to_json())]);
    arguments
}
