//! A Converse body as a history.

use ce_core::json::ReadError;
use ce_core::{Json, Part, Role, Text};

use super::{formats, read};
use crate::import::{History, Importer, Nearest, Row};
use crate::media::Media;
use crate::object::{Object, json_of, text_of};

pub(super) const IMPORTER: Importer = Importer {
    conversation: "messages",
    signs: &["toolConfig", "inferenceConfig", "modelId", "additionalModelRequestFields"],
    is_row,
    reads_our_rows: false,
    body,
    row,
    owns_block: |_| false,
    block: read::add_block,
    part,
};

const BLOCKS: [&str; 12] = [
    "text",
    "image",
    "document",
    "video",
    "audio",
    "toolUse",
    "toolResult",
    "reasoningContent",
    "citationsContent",
    "guardContent",
    "searchResult",
    "cachePoint",
];

fn is_row(row: &Object) -> bool {
    let is_block = |it: &Object| it.members().count() == 1 && BLOCKS.iter().any(|key| it.has(key));
    row.text("role") != "tool" && row.objects("content").iter().any(is_block)
}

fn body(body: &mut Object, history: &mut History) {
    history.take_system(body, "system");
    if let Some(model) = body.take("modelId") {
        body.set("model", model);
    }
    let mut config = body.take("toolConfig").as_ref().map(Object::of).unwrap_or_default();
    let declared = config.objects("tools").into_iter().filter(|tool| !tool.has("cachePoint"));
    let tools =
        body.list("tools").into_iter().chain(declared.map(|tool| function(&tool).to_json()));
    body.set("tools", json_of(&tools.collect::<Vec<_>>()));
    config.take("tools");
    body.0.extend(config.non_empty_json().map(|rest| ("toolConfig".into(), rest)));
}

fn function(tool: &Object) -> Object {
    let Some(mut spec) = tool.get("toolSpec").map(Object::of) else { return tool.clone() };
    let schema = spec.take("inputSchema").and_then(|it| Object::of(&it).take("json"));
    spec.0.extend(schema.map(|schema| ("parameters".into(), schema)));
    spec
}

#[expect(clippy::unnecessary_wraps, reason = "the importer asks for this signature")]
fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let blocks = row.list("content");
    if row.role() == Role::Assistant {
        history.add_blocks(&blocks);
    } else {
        history.add_user_blocks(row.role(), &blocks, user_block);
    }
    Ok(())
}

fn user_block(json: &Json, history: &mut History) -> Vec<Part> {
    let Some(result) = Object::of(json).get("toolResult").map(Object::of) else {
        return history.parts(Some(json));
    };
    let (content, is_error) =
        (history.parts(result.get("content")), result.text("status") == "error");
    history.answer(&result.text("toolUseId"), &Text::EMPTY, content, is_error);
    Vec::new()
}

fn part(block: &Object) -> Option<Nearest> {
    let (key, value) = block.members().next().filter(|_| !block.has("type"))?;
    let inner = Object::of(value);
    let texts = |blocks: Vec<Object>| {
        Nearest::texts(blocks.iter().map(|it| it.text("text")).collect::<Vec<_>>())
    };
    Some(match key.as_str() {
        "cachePoint" => Nearest::whole([]),
        "json" => Nearest::whole([Nearest::text(text_of(value))]),
        "guardContent" => Nearest::partly(texts(vec![inner.object("text")])),
        "searchResult" => {
            let labels = Nearest::texts(["title", "source"].map(|key| inner.text(key)));
            Nearest::partly(labels.chain(texts(inner.objects("content"))))
        }
        key if formats::KINDS.iter().any(|(_, known, _)| *known == key) => {
            let source = inner.object("source");
            let Some(bytes) = source.get("bytes").and_then(Json::as_text) else {
                return Some(Nearest::partly(texts(
                    [vec![source.clone()], source.objects("content")].concat(),
                )));
            };
            let media = Nearest::media(
                &formats::mime_of(key, &inner.text("format")),
                &bytes,
                &inner.text("name"),
            );
            let is_spelt = Media::of(&media).as_ref().and_then(formats::spelling).is_some();
            let is_whole = is_spelt && inner.without(&["format", "source", "name"]).is_empty();
            Nearest { is_whole, parts: vec![media] }
        }
        _ => return None,
    })
}
