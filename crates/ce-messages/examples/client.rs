//! A client pulls what a prompt needs from its own stores: slow ones through sources, which run
//! side by side, and quick ones through lazy variables. It also adds a step of its own.
//!
//! ```sh
//! cargo run -p ce-messages --example client --features sources
//! ```
#![expect(clippy::print_stdout)]

use std::sync::Arc;
use std::time::Duration;

use ce_messages::providers::topics::{Lookup, Topic, TopicStore};
use ce_messages::sources::Sources;
use ce_messages::{BoxError, Built, Context, Engine, FnProcessor, Message, Request, json};

const CARD_NUMBER: &str = "4242 4242 4242 4242";

/// Stands for the client's database.
struct Database;

impl Database {
    async fn memory(&self) -> &'static str {
        tokio::time::sleep(Duration::from_millis(20)).await;
        r#"{"enabled": true, "memories": {"preferences": [{"id": "p1", "conclusionDirectives": "Vegetarian"}]}}"#
    }
}

impl TopicStore for Database {
    fn topic<'a>(&'a self, id: &'a str) -> Lookup<'a, Option<Topic>> {
        Box::pin(async move {
            tokio::time::sleep(Duration::from_millis(30)).await;
            Ok((id == "t1").then(|| Topic {
                title: "Bergen trip".into(),
                history_summary: "We chose the night train on 14 May.".into(),
            }))
        })
    }
}

/// Keeps the user's card number from the model.
fn hide_card_number(context: &mut Context<'_>) {
    let passages = context.messages.iter_mut().flat_map(|message| message.content.passages_mut());
    for segment in passages.flat_map(ce_messages::base::Passage::segments_mut) {
        if segment.text.contains(CARD_NUMBER) {
            segment.text = segment.text.replace(CARD_NUMBER, "[hidden]").into();
        }
    }
}

pub(crate) async fn assemble() -> Result<Built, BoxError> {
    // Once, at the start. The step goes where cards are open and all text is in place.
    let mut engine = Engine::new();
    let hide = FnProcessor::new("HideCardNumber", |context, _: &Request| {
        hide_card_number(context);
        Ok(())
    });
    engine.pipeline_mut().insert_before("BudgetProcessor", hide)?;
    let sources = Sources::new().topics(Arc::new(Database)).with("memory", |_| async {
        let memory = json::from_str(Database.memory().await)?;
        Ok(|request: &mut Request| request.user_memory = Some(memory))
    });

    // For each call.
    let typed =
        format!(r#"Book the train from <refer_topic id="t1" />. My card is {CARD_NUMBER}."#);
    let mut request = Request {
        system_role: "You are {{user}}'s assistant.".into(),
        messages: vec![Message::user(typed)],
        ..Request::default()
    };
    request.variables.set_lazy("user", || Ok("Maya".to_owned()));
    // No text names this one, so it never runs.
    request.variables.set_lazy("folder", || Ok(std::env::current_dir()?.display().to_string()));
    sources.gather(&mut request).await;
    Ok(engine.build(&request)?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    for turn in assemble().await?.prompt.messages {
        println!("[{}]\n{}\n", turn.speaker.role().as_str(), turn.content.text());
    }
    Ok(())
}
