use ce_core::ToolCall;
use ce_tools::{Manifest, NameResolver, generate_name};

use crate::{manifest, texts};

#[test]
fn names_are_joined_and_hashed() {
    let (a, b) = (|count| "a".repeat(count), |count| "b".repeat(count));
    let table: &[(&str, &str, &str, &str)] = &[
        ("weather", "forecast", "", "weather____forecast"),
        ("weather", "forecast", "default", "weather____forecast"),
        ("weather", "forecast", "builtin", "weather____forecast"),
        ("weather", "forecast", "function", "weather____forecast"),
        ("weather", "forecast", "mcp", "weather____forecast____mcp"),
        ("notes", "read.page", "standalone", "notes____MD5HASH_0b97aa23a063____standalone"),
        ("@acme/crm", "find", "mcp", "MD5HASH_258f9bed3bfb____find____mcp"),
        ("maps", "查询路线", "mcp", "maps____MD5HASH_73cf8c478637____mcp"),
        (&a(29), &b(30), "", &format!("{}____{}", a(29), b(30))),
        (&a(30), &b(30), "", &format!("{}____MD5HASH_f604ad3a2bf4", a(30))),
        (&a(40), &b(20), "", "MD5HASH_4697843037d9____MD5HASH_085a8cdaee82"),
        (&a(60), "go", "mcp", "MD5HASH_cc7ed669cf88____MD5HASH_34d1f91fb2e5____mcp"),
        (&a(60), "go", &b(17), "MD5HASH_cc7ed669cf88____MD5HASH_34d1f91fb2e5"),
        ("db", "run____sql", "", "db____run____sql"),
        ("weather", "", "", "weather____"),
        ("", "read.page", "mcp", "read.page"),
    ];
    for (identifier, api, kind, name) in table {
        assert_eq!(generate_name(identifier, api, kind), *name);
    }
}

/// Each row is a name and `identifier|api|type`, then `|unknown` and `|not offered` if they apply.
fn check(manifests: &[Manifest], offered: Option<&[&str]>, table: &[(&str, &str)]) {
    let resolver = NameResolver::new(manifests, offered.map(texts).as_deref());
    for (name, expected) in table {
        let found = resolver.resolve(name).map_or("dropped".to_owned(), |api| {
            let unknown = if api.in_manifests { "" } else { "|unknown" };
            let unoffered = if api.offered { "" } else { "|not offered" };
            format!("{}|{}|{}{unknown}{unoffered}", api.identifier, api.api_name, api.kind)
        });
        assert_eq!(found, *expected, "{name}");
    }
}

#[test]
fn offered_names_guard_the_guesses() {
    check(
        &[manifest("sh", &["run"], ""), manifest("w", &["get"], "mcp")],
        Some(&["w____get____mcp"]),
        &[
            ("w____get____mcp", "w|get|mcp"),
            ("get", "w|get|mcp"),
            ("w____get", "w|get|mcp"),
            ("run", "dropped"),
            ("sh____run", "sh|run|builtin|not offered"),
            ("sh_run", "dropped"),
            ("w____put", "dropped"),
            ("x____get", "dropped"),
            ("W.Get-MCP", "w|get|mcp"),
            ("W____GET____mcp", "w|get|mcp"),
            ("", "dropped"),
        ],
    );
}

#[test]
fn without_offered_names_any_full_name_resolves() {
    check(
        &[
            manifest("db", &["run____sql", "list", "list"], ""),
            manifest("@acme/crm", &["find", "read.page"], "mcp"),
            manifest("web", &["find"], "default"),
        ],
        None,
        &[
            ("db____run____sql", "db|run____sql|builtin"),
            ("MD5HASH_258f9bed3bfb____MD5HASH_0b97aa23a063", "@acme/crm|read.page|mcp"),
            (
                "MD5HASH_000000000000____find",
                "MD5HASH_000000000000|find|builtin|unknown|not offered",
            ),
            ("web____MD5HASH_0b97aa23a063", "web|MD5HASH_0b97aa23a063|default|unknown|not offered"),
            ("web____find", "web|find|default"),
            ("web____find____standalone", "web|find|standalone"),
            ("list", "db|list|builtin"),
            ("list____", "db|list|builtin"),
            ("find", "dropped"),
            ("nothing", "dropped"),
        ],
    );
}

#[test]
fn offered_tools_without_a_manifest_go_by_their_name() {
    check(
        &[manifest("w", &["get"], "")],
        Some(&["w____get", "get", "read_file", "read_file", "a____b", "to_do", "todo", "_"]),
        &[
            ("get", "|get||unknown"),
            ("a____b", "|a____b||unknown"),
            ("ReadFile", "|read_file||unknown"),
            ("todo", "|todo||unknown"),
            ("ToDo", "dropped"),
            ("?", "dropped"),
        ],
    );
}

#[test]
fn calls_keep_their_order_arguments_and_signatures() {
    let signed = ToolCall { thought_signature: "sig".into(), ..ToolCall::new("1", "get", "{bad") };
    let calls =
        [signed.clone(), ToolCall::new("2", "nothing", ""), ToolCall::new("3", "w____get", "")];
    let resolved = NameResolver::new([&manifest("w", &["get"], "mcp")], None).resolve_calls(calls);
    let in_w = |call| ToolCall { identifier: "w".into(), kind: "mcp".into(), ..call };
    assert_eq!(resolved, [in_w(signed), in_w(ToolCall::new("3", "get", ""))]);
}

#[test]
fn many_tools_resolve() {
    let manifests: Vec<_> =
        (0..5_000).map(|n| manifest(&format!("@p/{n}"), &["a.b"], "")).collect();
    let resolver = NameResolver::new(&manifests, None);
    for Manifest { identifier, .. } in &manifests {
        let misspelt = generate_name(identifier, "a.b", "mcp");
        assert_eq!(resolver.resolve(&misspelt).unwrap().identifier, *identifier);
    }
}
