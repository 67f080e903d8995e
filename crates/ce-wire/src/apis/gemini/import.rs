//! A `generateContent` body as a history.

use ce_core::json::ReadError;
use ce_core::{Json, Part, Role, Text};

use super::read::{self, as_the_api_spells};
use crate::import::{History, Importer, Nearest, Row};
use crate::media::Media;
use crate::object::{Object, json_of, text_of};
use crate::reply::Draft;

pub(super) const IMPORTER: Importer = Importer {
    conversation: "contents",
    signs: &[],
    is_row: |row| row.has("parts") && row.objects("parts").iter().all(|part| !part.has("type")),
    reads_our_rows: false,
    body,
    row,
    owns_block: |_| false,
    block,
    part,
};

/// What the SDKs take in `config` and a body has at its top level: part of the prompt, and settings.
const PROMPT: [&str; 2] = ["systemInstruction", "tools"];
const SETTINGS: [&str; 5] =
    ["toolConfig", "safetySettings", "cachedContent", "labels", "generationConfig"];

/// The starts of what callers write for a signature that they lack, plain and in base64.
const STAND_INS: [&str; 4] =
    ["skip_thought_sig", "c2tpcF90aG91Z2h0X3Np", "context_engineering_is", "Y29udGV4dF9lbmdp"];

/// The members that give media no more than our parts hold.
const PLAIN_MEDIA: [&str; 3] = ["mimeType", "data", "fileUri"];

fn body(body: &mut Object, history: &mut History) {
    if let Some(config) = body.take("config").as_ref().map(Object::of) {
        let beside = [&PROMPT[..], &SETTINGS].concat();
        body.0.extend(
            config.without(&beside).non_empty_json().map(|rest| ("generationConfig".into(), rest)),
        );
        body.0.extend(config.only(&beside).0);
    }
    let system = body.take("systemInstruction");
    let parts = system.as_ref().and_then(|it| Object::of(it).take("parts")).or(system);
    history.say(Role::System, history.parts(parts.as_ref()));

    let mut tools = Vec::new();
    for mut tool in body.objects("tools") {
        let declared = tool.take("functionDeclarations");
        let functions = declared.iter().flat_map(crate::object::items_of);
        tools.extend(functions.map(|it| function(Object::of(&it)).to_json()));
        if tool.has("name") || tool.has("type") {
            tools.push(tool.to_json());
        } else {
            let each = tool.members().map(|member| Object(vec![member.clone()]).to_json());
            tools.extend(each.map(|tool| as_the_api_spells(&tool)));
        }
    }
    body.set("tools", json_of(&tools));
    for key in SETTINGS {
        let value =
            body.take(key).map(|it| if key == "labels" { it } else { as_the_api_spells(&it) });
        body.0.extend(value.map(|value| (key.into(), value)));
    }
}

fn function(mut declared: Object) -> Object {
    let schema = declared.take("parametersJsonSchema").or(declared.take("parameters"));
    let mut function = Object::of(&as_the_api_spells(&declared.to_json()));
    function.0.extend(schema.map(|schema| ("parameters".into(), schema)));
    function
}

#[expect(clippy::unnecessary_wraps, reason = "the importer asks for this signature")]
fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    // The SDKs take a bare part for a turn of the user's.
    let bare =
        || row.get("content").map_or_else(|| vec![row.json.clone()], crate::object::items_of);
    let blocks = if row.has("parts") || row.has("role") && !row.has("content") {
        row.list("parts")
    } else {
        bare()
    };
    if row.text("role") == "model" || row.role() == Role::Assistant {
        history.add_blocks(&blocks);
    } else {
        history.add_user_blocks(row.role(), &blocks, user_block);
    }
    Ok(())
}

fn user_block(json: &Json, history: &mut History) -> Vec<Part> {
    let Some(result) = Object::of(json).get("functionResponse").map(Object::of) else {
        return history.parts(Some(&as_the_api_spells(json)));
    };
    let response = result.object("response");
    let lone = |key| response.get(key).filter(|_| response.0.len() == 1);
    let said = lone("output").or(lone("error")).or(result.get("response"));
    let mut parts: Vec<_> = Nearest::texts(said.map(text_of)).collect();
    parts.extend(history.parts(result.get("parts").map(as_the_api_spells).as_ref()));
    history.answer(&result.text("id"), &result.text("name"), parts, lone("error").is_some());
    Vec::new()
}

fn block(part: &Object, draft: &mut Draft) {
    let signature = part.text("thoughtSignature");
    if STAND_INS.iter().any(|start| signature.starts_with(start)) {
        read::add_part(&part.without(&["thoughtSignature"]), draft);
    } else {
        read::add_part(part, draft);
    }
}

fn part(part: &Object) -> Option<Nearest> {
    let blob = Object::of(part.get("inlineData").or(part.get("fileData"))?);
    let (mime, source) =
        (blob.text("mimeType"), blob.text("data").or(&blob.text("fileUri")).clone());
    // Only Google can fetch an upload.
    let is_public = source.starts_with("https://") && !source.contains("//generativelanguage.");
    if blob.has("fileUri") && !is_public {
        return Some(Nearest::partly([]));
    }
    let media = Nearest::media(&mime, &source, &Text::EMPTY);
    let keeps_type = !is_public || Media::of(&media).is_some_and(|media| media.mime == mime);
    let is_whole =
        keeps_type && part.members().count() == 1 && blob.without(&PLAIN_MEDIA).is_empty();
    Some(Nearest { is_whole, parts: vec![media] })
}
