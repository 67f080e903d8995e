use ce_models::{Model, ids};
use serde_json::json;

use crate::check;

#[test]
fn spellings_lead_to_one_entry() {
    for (plain, spellings) in [
        (
            "claude-sonnet-4-5",
            "claude-sonnet-4-5-20250929 anthropic/claude-sonnet-4.5 CLAUDE-Sonnet-4-5 \
             vertex_ai/claude-sonnet-4-5@20250929 anthropic:claude-sonnet-4-5 \
             claude-sonnet-4-5[1m] anthropic/claude-sonnet-4.5:thinking \
             databricks-claude-sonnet-4-5",
        ),
        ("claude-sonnet-4", "claude-sonnet-4-0 claude-sonnet-4-20250514"),
        ("claude-3-5-sonnet", "claude-3-5-sonnet-latest claude-3-5-sonnet-v2@20241022"),
        (
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0 \
             arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        ),
        ("amazon.nova-pro-v1:0", "us.amazon.nova-pro-v1:0 amazon.nova-pro-v1:0:300k"),
        ("gemini-2.5-pro", "models/gemini-2.5-pro gemini-2.5-pro-preview-05-06 gemini-2.5-pro-001"),
        ("gpt-4o", "gpt-4o-2024-08-06 GPT-4o openai:gpt-4o"),
        ("gpt-5.4-mini", "gpt-5.4-mini-2026-03-17 gpt-mini-latest"),
        ("kimi-k2.5", "moonshotai/kimi-k2.5 moonshot/kimi-k2.5"),
        ("glm-5.2", "zai/GLM-5.2 z-ai/glm-5.2:nitro"),
    ] {
        assert!(Model::named(plain).prices.is_some(), "{plain}");
        for name in spellings.split_whitespace() {
            assert_eq!(Model::named(name), Model::named(plain), "{name}");
        }
    }
}

#[test]
fn families() {
    check(&[
        ("o3 chatgpt-4o-latest codex-mini-latest azure/gpt-35-turbo", json!({"family": "openai"})),
        ("claude-next anthropic.claude-v2:1 fable-5-1", json!({"family": "anthropic"})),
        ("deepseek-ai/DeepSeek-R1 us.deepseek.r1-v1:0", json!({"family": "deepseek"})),
        ("pixtral-12b-latest open-mistral-nemo mistral:7b", json!({"family": "mistral"})),
        ("us.amazon.nova-2-lite-v1:0 amazon/nova-pro-v1", json!({"family": "nova"})),
        ("us.writer.palmyra-x5-v1:0", json!({"family": "writer"})),
        ("zai-glm-5-2 mistral/glm-5-2", json!({"family": "glm"})),
        ("x-ai/grok-4", json!({"family": "xai"})),
        ("google/gemma-3-27b-it", json!({"family": "gemma"})),
        ("gpt-oss:20b openai/gpt-oss-120b openai.gpt-oss-120b-1:0", json!({"family": "gpt-oss"})),
        (
            "DeepSeek-R1-Distill-Llama-70B llama3.1:8b meta.llama3-3-70b-instruct-v1:0",
            json!({"family": "llama", "tokenizer": "llama3", "reasoningField": null}),
        ),
        (
            "DeepSeek-R1-0528-Qwen3-8B Qwen3-14B-Claude-4.5-Opus-Distill ollama/qwen3",
            json!({"family": "qwen", "tokenizer": "qwen2", "sampling": "always"}),
        ),
    ]);
}

#[test]
fn a_name_of_no_family_gets_no_rule() {
    for name in [
        "",
        "sonar",
        "openai/",
        "模型",
        "gpt-j-6b",
        "gpt-4all",
        "Marco-o1",
        "o1x",
        "opus-mt-en-de",
        "supernova",
        "Falcon-7B-Claude-Distill",
        "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
    ] {
        assert_eq!(Model::named(name), Model::default(), "{name}");
    }
}

#[test]
fn who_serves_it() {
    check(&[
        (
            "gpt-4o gpt-9 o3-mini chatgpt-4o-latest computer-use-preview ft:gpt-4o:acme::x1",
            json!({"servedByOpenai": true}),
        ),
        (
            "openai/gpt-5 openai.gpt-5.5 us.openai.gpt-5.5 openai-gpt-5 openai-o3 my-gpt-4o \
             gpt-oss-120b claude-opus-5",
            json!({"servedByOpenai": false}),
        ),
    ]);
}

#[test]
fn weights_do_not_tell_their_server() {
    check(&[(
        "qwen3:8b Qwen/Qwen3.6-27B qwen3-30b-a3b /models/GLM-4.7.gguf glm-4.7-flash:latest \
         zai-org/glm-4.7-flash ollama/glm-4.7 ollama:glm-4.7 moonshotai/Kimi-K2.5 deepseek-r1:8b \
         gpt-oss-120b openai/gpt-oss-20b gemma-3-27b-it Devstral-Small-2-24B-Instruct-2512 \
         meta-llama/Llama-3.3-70B-Instruct",
        json!({"contextWindow": null, "outputLimit": null, "prices": null, "limits/images": null,
               "reasoningBesideCalls": false, "structuredOutput": true, "forcedTool": "always"}),
    )]);
}

#[test]
fn windows() {
    let sizes = |window: u32, input: Option<u32>, output: Option<u32>| {
        json!({"contextWindow": window, "inputLimit": input,
               "outputLimit": output})
    };
    check(&[
        ("gpt-4o ft:gpt-4o:acme::x1", sizes(128_000, None, Some(16_384))),
        ("gpt-5 gpt-5.1-codex gpt-5.10", sizes(400_000, Some(272_000), Some(128_000))),
        ("gpt-5.5 gpt-6-sol", sizes(1_050_000, Some(922_000), Some(128_000))),
        ("claude-3-7-sonnet claude-haiku-4-5", sizes(200_000, None, Some(64_000))),
        ("claude-opus-4-1-20250805", sizes(200_000, None, Some(32_000))),
        ("claude-opus-4-6 claude-opus-5-6", sizes(1_000_000, None, Some(128_000))),
        ("gemini-2.0-flash", sizes(1_048_576, None, Some(8_192))),
        ("gemini-4-argon mistral-large-latest", sizes(1_048_576, None, None)),
        ("ministral-8b-latest", sizes(262_144, None, None)),
        ("groq/openai/gpt-oss-120b", json!({"contextWindow": 131_072})),
        ("gemini-2.5-flash-image gpt-4-0125-preview deepseek-v3.2", json!({"contextWindow": null})),
    ]);
}

#[test]
fn no_name_panics() {
    let pieces = ["", "é", ":", "/", ".", "-", "4", "v1", "ft:", "gpt-", "us.", "deepseek", "7b"];
    for a in pieces {
        for b in pieces {
            for c in pieces {
                Model::named(&[a, b, c].concat());
                Model::named(&[a, "claude", b, c].concat());
            }
        }
    }
    for id in ids().step_by(7) {
        for end in 0..id.len() {
            Model::named(&format!("{}é{}", &id[..end], &id[end..]));
        }
    }
    Model::named(&format!("gpt-4o{}", "-0".repeat(50_000)));
}
