//! The library's main paths, on a short chat and on a long agent run.
#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use ce_messages::base::{CountTokens, Passage};
use ce_messages::json::Writer;
use ce_messages::tokens::{Counter, Encoding, Estimator, Memo};
use ce_messages::tools::{Api, Manifest, NameResolver};
use ce_messages::wire::Asked;
use ce_messages::{Budget, Engine, Message, Request, Target, Text};
use criterion::{Criterion, Throughput};
use serde_json::json;

// As in `ce`, so that the figures can be compared.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1200))
        .sample_size(20)
        .nresamples(10_000)
        .configure_from_args();
    for name in ["chat", "agent"] {
        let source = workload(name);
        let request = Request::from_json(source.as_str()).unwrap();
        from_json(&mut criterion, name, &source);
        from_values(&mut criterion, name, &request);
        counting(&mut criterion, name, &request);
    }
    names(&mut criterion);
    criterion.final_summary();
}

fn workload(name: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/workloads.py");
    let output = Command::new("python3").args([script, name]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// JSON text in and JSON text out.
fn from_json(criterion: &mut Criterion, name: &str, source: &str) {
    let engine = Engine::new();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Bytes(source.len() as u64));
    let mut bench = |id: &str, write: &dyn Fn(&Request, &mut Vec<u8>)| {
        let mut out = Vec::new();
        group.bench_function(id, |bencher| {
            bencher.iter(|| {
                out.clear();
                write(&Request::from_json(source).unwrap(), black_box(&mut out));
            });
        });
    };
    bench("floor", &|request, out| {
        Writer::new(out).array(|writer| {
            writer.value(&request.system_role);
            visit_texts(&request.messages, &mut |text| _ = writer.value(text));
        });
    });
    bench("json-to-json", &|request, out| {
        Writer::new(out).value(&engine.build(request).unwrap());
    });
    for target in Target::ALL {
        bench(&format!("json-to-{target}"), &|request, out| {
            engine.render_into(request, target, out).unwrap();
        });
    }
}

/// A request that is in memory already.
fn from_values(criterion: &mut Criterion, name: &str, request: &Request) {
    let engine = Engine::new();
    let mut group = criterion.benchmark_group(name);
    group.bench_function("build", |bencher| bencher.iter(|| engine.build(request).unwrap()));

    // The first window holds it all, and the second is small enough to force cuts.
    let tokens = engine.explain(request, None).unwrap().total_tokens;
    for (id, context_window) in [("budget-fits", tokens * 2), ("budget-cuts", tokens)] {
        let budget = Some(Budget { context_window, ..Budget::default() });
        let request = Request { budget, ..request.clone() };
        group.bench_function(id, |bencher| bencher.iter(|| engine.build(&request).unwrap()));
    }
    group.bench_function("explain", |bencher| {
        bencher.iter(|| engine.explain(request, None).unwrap());
    });

    // The same body with and without its ticket.
    let (built, settings) = (engine.build(request).unwrap(), request.settings());
    let (target, manifests) = (Target::OpenAiChat, &request.tools_config.manifests);
    let (asked, mut out) =
        (Asked { prompt: &built.prompt, settings: &settings, manifests }, Vec::new());
    group.bench_function("write", |bencher| {
        bencher.iter(|| {
            out.clear();
            target.render(asked.prompt, asked.settings, &mut out).unwrap()
        });
    });
    group.bench_function("write-with-ticket", |bencher| {
        bencher.iter(|| {
            out.clear();
            target.write_with_ticket(&asked, &mut Writer::new(&mut out)).unwrap()
        });
    });
    let (ticket, reply) = (target.ticket(&asked).unwrap(), reply_to(&engine, request));
    group.bench_function("read-reply", |bencher| {
        bencher.iter(|| ticket.read_reply(reply.as_bytes()).unwrap());
    });
}

/// A reply that calls up to three of the tools on offer.
fn reply_to(engine: &Engine, request: &Request) -> String {
    let arguments = json!({"path": "src/lib.rs", "query": "fn main"}).to_string();
    let tools = engine.build(request).unwrap().prompt.tools;
    let calls = tools.iter().take(3).enumerate().map(|(at, tool)| {
        let function = json!({"name": tool.name, "arguments": arguments});
        json!({"id": format!("call_{at}"), "type": "function", "function": function})
    });
    let message = json!({"content": request.system_role, "tool_calls": calls.collect::<Vec<_>>()});
    json!({"choices": [{"finish_reason": "stop", "message": message}]}).to_string()
}

/// Every text of the history. Cold is with the tables loaded and no count remembered.
fn counting(criterion: &mut Criterion, name: &str, request: &Request) {
    let mut texts = Vec::new();
    visit_texts(&request.messages, &mut |text| texts.push(text.clone()));
    let memo = Memo::new(Encoding::O200kBase);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Bytes(texts.iter().map(|text| text.len() as u64).sum()));
    let mut bench = |id: &str, count: &dyn Fn(&Text) -> usize| {
        group.bench_function(id, |bencher| {
            bencher.iter(|| black_box(&texts).iter().map(count).sum::<usize>());
        });
    };
    bench("estimate", &|text| Estimator.count(text));
    bench("exact-cold", &|text| Encoding::O200kBase.count(text));
    bench("exact-warm", &|text| memo.count_text(text));
}

fn names(criterion: &mut Criterion) {
    let api = |n| Api { name: format!("action{n}").into(), ..Api::default() };
    let manifest = |n| Manifest {
        identifier: format!("plugin-{n}").into(),
        api: (0..10).map(api).collect(),
        ..Manifest::default()
    };
    let manifests: Vec<_> = (0..50).map(manifest).collect();
    let offered: Vec<_> = manifests.iter().flat_map(Manifest::tools).map(|t| t.name).collect();
    let index = || NameResolver::new(&manifests, Some(&offered));
    let resolver = index();

    let mut group = criterion.benchmark_group("500-tools");
    group.bench_function("index", |bencher| bencher.iter(index));
    for (id, name) in [("exact", "plugin-31____action7"), ("garbled", "Plugin_31.Action7")] {
        group.bench_function(id, |bencher| {
            bencher.iter(|| resolver.resolve(black_box(name)).unwrap());
        });
    }
}

fn visit_texts<'a>(messages: impl IntoIterator<Item = &'a Message>, visit: &mut dyn FnMut(&Text)) {
    for message in messages {
        let results = message.calls.iter().filter_map(|call| call.result.as_ref());
        for content in results.map(|result| &result.content).chain([&message.content]) {
            content.passages().flat_map(Passage::texts).for_each(&mut *visit);
        }
        for call in &message.calls {
            visit(&call.arguments);
        }
        visit_texts(message.nested(), visit);
    }
}
