//! The golden conversations, as the prompts that a model gets.

use std::collections::BTreeSet;
use std::fmt::Write;

use ce_messages::Engine;
use serde_json::Value;

use crate::support::{build, find_all, fixture, fixtures, items, string};

fn names() -> BTreeSet<String> {
    let files = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.to_owned())).collect()
}

fn as_text(built: &Value) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    for tool in items(&built["tools"]).iter().map(|tool| &tool["function"]) {
        writeln!(
            out,
            "━━ function {}\n{}\n{}\n",
            string(&tool["name"]),
            string(&tool["description"]),
            tool["parameters"]
        )?;
    }
    for message in items(&built["messages"]) {
        let heading =
            ["role", "name", "tool_call_id"].into_iter().filter_map(|key| message[key].as_str());
        writeln!(out, "━━ {}", heading.collect::<Vec<_>>().join(" "))?;
        if let Some(reasoning) = message.get("reasoning") {
            writeln!(out, "‹reasoning› {reasoning}")?;
        }
        if !string(&message["content"]).is_empty() {
            writeln!(out, "{}", string(&message["content"]))?;
        }
        for part in items(&message["content"]) {
            match string(&part["type"]) {
                "text" => writeln!(out, "{}", string(&part["text"]))?,
                kind => writeln!(out, "‹{kind}› {}", part[kind])?,
            }
        }
        for call in items(&message["tool_calls"]) {
            let [name, arguments] = ["name", "arguments"].map(|key| string(&call["function"][key]));
            writeln!(out, "‹call {}› {name}({arguments})", string(&call["id"]))?;
        }
        writeln!(out)?;
    }
    for repair in items(&built["metadata"]["repairs"]) {
        let about = ["kind", "messageId"].into_iter().filter_map(|key| repair[key].as_str());
        writeln!(
            out,
            "── repair {}: {}",
            about.collect::<Vec<_>>().join(" "),
            string(&repair["detail"])
        )?;
    }
    if let Some(budget) = built["metadata"].get("budget") {
        writeln!(out, "── budget {budget}")?;
    }
    Ok(out)
}

#[test]
fn each_gives_its_prompt() {
    let engine = Engine::new();
    insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
        for name in names() {
            insta::assert_snapshot!(name.as_str(), as_text(&build(&engine, &fixture(&name))).unwrap());
        }
    });
}

#[test]
fn they_cover_every_role_injector_and_layout() {
    let engine = crate::support::engine();
    let mut covered = BTreeSet::new();
    for request in names().iter().map(|name| fixture(name)) {
        let roles = find_all(&request["messages"], "role").into_iter().chain([&request["layout"]]);
        covered.extend(roles.map(|role| string(role).to_owned()));
        let built = build(&engine, &request);
        covered.extend(
            built["metadata"]["injected"]
                .as_object()
                .into_iter()
                .flat_map(|steps| steps.keys().cloned()),
        );
    }
    let roles = "user assistant tool system developer assistantGroup supervisor agentCouncil tasks groupTasks \
        task taskCallback verify compressedGroup compare compareGroup";
    let injectors = engine.pipeline().names().filter(|name| name.ends_with("Injector"));
    let wanted = roles.split(' ').chain(injectors).chain(["classic", "cache"]);
    assert_eq!(wanted.filter(|name| !covered.contains(*name)).collect::<Vec<_>>(), [""; 0]);
}
