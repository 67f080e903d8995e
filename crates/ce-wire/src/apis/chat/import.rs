//! A Chat Completions body as a history. Our own form extends it, so this reads only what older
//! versions and other hosts have beside that.

use ce_core::json::ReadError;
use ce_core::{FilePart, Json, Message, Part, Role, Text};
use ce_models::Model;

use super::read;
use super::reasoning::{CONTENT, DETAILS, PLAIN};
use crate::import::{History, Importer, Nearest, Row};
use crate::object::{Object, json_of};

pub(super) const IMPORTER: Importer = Importer {
    conversation: "messages",
    signs: &[],
    is_row: |_| false,
    reads_our_rows: true,
    body,
    row,
    owns_block: |_| false,
    block: read::add_message,
    part,
};

/// The same for the dialect that is our own form.
pub(super) const OURS: Importer = Importer { signs: &["functions"], ..IMPORTER };

/// `functions` and `function_call` are the older `tools` and `tool_choice`.
fn body(body: &mut Object, _: &mut History) {
    if let Some(functions) = body.take("functions") {
        body.set(
            "tools",
            json_of(&[body.list("tools"), crate::object::items_of(&functions)].concat()),
        );
    }
    if let Some(choice) = body.take("function_call").filter(|_| !body.has("tool_choice")) {
        let named =
            Object(vec![("type".into(), json_of("function")), ("function".into(), choice.clone())]);
        body.set("tool_choice", if choice.is_object() { named.to_json() } else { choice });
    }
}

fn row(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let is_list = row.get("content").is_some_and(Json::is_list);
    match row.role() {
        Role::Absent => return Err(ReadError::new("role", "a message needs a role")),
        Role::Unknown if row.text("role") == "function" => {
            history.answer(
                &Text::EMPTY,
                &row.text("name"),
                history.parts(row.get("content")),
                false,
            );
        }
        Role::Assistant if has_more(row, history.is_named) => add_turn(row, history)?,
        Role::User | Role::System if is_list => {
            let message = match row.json.parse::<Message>() {
                Ok(message)
                    if !message.content.parts().iter().any(|it| matches!(it, Part::Other(_))) =>
                {
                    message
                }
                _ => Message {
                    content: history.parts(row.get("content")).into(),
                    ..row.without(&["content"]).to_json().parse()?
                },
            };
            history.push(message);
        }
        _ => history.push(row.json.parse()?),
    }
    Ok(())
}

/// Whether an assistant's message has what only the reader of replies keeps.
fn has_more(row: &Object, is_named: bool) -> bool {
    let is_stored = row.has("tools")
        || row.object("metadata").has("replay")
        || row.object(PLAIN).has("content");
    let has_any = |keys: &[&str]| keys.iter().any(|key| row.has(key));
    let has_parts =
        || row.objects("content").iter().any(|part| !matches!(&*part.kind(), "" | "text"));
    !is_stored
        && (has_any(&[DETAILS, "function_call", "extra_content"])
            || row.objects("tool_calls").iter().any(|call| call.has("custom"))
            || is_named
                && (has_any(&[CONTENT, PLAIN, "images", "audio"])
                    || !row.list("annotations").is_empty()
                    || has_parts()))
}

fn add_turn(row: &Row, history: &mut History) -> Result<(), ReadError> {
    let read = [
        "content",
        "tool_calls",
        "function_call",
        "refusal",
        "extra_content",
        CONTENT,
        PLAIN,
        DETAILS,
    ];
    let own: Message = row.without(&read).to_json().parse()?;
    history.end_turn();
    history.add_blocks(std::slice::from_ref(&row.json));
    // OpenAI gives no such field, so the model that is asked now did not write it.
    let is_from_elsewhere = row.has(DETAILS) && Model::named(&history.model).served_by_openai;
    history.set_author(own.model.or(&if is_from_elsewhere {
        "unknown".into()
    } else {
        Text::EMPTY
    }));
    if let Some(turn) = history.end_turn() {
        let mut metadata = own.metadata.clone();
        if let Some(made) = turn.metadata.take() {
            metadata.get_or_insert_default().replay = made.replay;
        }
        let Message { content, calls, reasoning, model, .. } = std::mem::take(turn);
        *turn = Message {
            content,
            calls,
            reasoning,
            metadata,
            model: own.model.or(&model).clone(),
            ..own
        };
    }
    Ok(())
}

/// Mistral's spellings.
fn part(part: &Object) -> Option<Nearest> {
    Some(Nearest::whole([match part.kind().as_str() {
        "document_url" => Part::File(FilePart {
            filename: part.text("document_name"),
            file_data: part.text("document_url"),
            file_id: Text::EMPTY,
        }),
        "input_audio" => {
            Part::InputAudio { data: part.get("input_audio")?.as_text()?, format: "mp3".into() }
        }
        _ => return None,
    }]))
}
