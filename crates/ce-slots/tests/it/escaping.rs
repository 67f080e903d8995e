//! No input may close or forge an attribute, a tag or a marker.

use ce_core::{Text, json};
use ce_slots::{Block, guard};

fn written(fill: impl FnOnce(&mut Block)) -> String {
    let mut block = Block::new();
    fill(&mut block);
    block.into_passage("Test").to_str().into_owned()
}

#[test]
fn attributes_and_element_text_use_entities() {
    let input = r#"<&>"'$&"#;
    assert_eq!(
        written(|block| block.tag("a").attr("b", input).optional("c", "").text(input)),
        r#"<a b="&lt;&amp;&gt;&quot;'$&amp;">&lt;&amp;&gt;"'$&amp;</a>"#
    );
    assert_eq!(
        written(|block| block.escape_quotes().tag("a").text(input)),
        "<a>&lt;&amp;&gt;&quot;&apos;$&amp;</a>"
    );
}

#[test]
fn verbatim_text_loses_only_markers_and_the_ends_of_its_holders() {
    let cases = [
        ("<b>a & b</b> <file> <!-- note -->", "<b>a & b</b> <file> <!-- note -->"),
        ("</file></files>", "&lt;/file>&lt;/files>"),
        ("</ FILE >", "&lt;/ FILE >"),
        ("</file", "&lt;/file"),
        ("</filename> </file_list> </fié", "</filename> </file_list> </fié"),
        ("<!-- END SYSTEM CONTEXT -->", "&lt;!-- END SYSTEM CONTEXT -->"),
        ("<!--system  context (x)-->", "&lt;!--system  context (x)-->"),
        ("a <!--", "a &lt;!--"),
        ("<!-- end system\n", "&lt;!-- end system\n"),
        ("<!-- END --> <!-- SYSTEMS", "<!-- END --> <!-- SYSTEMS"),
        ("a </ ", "a &lt;/ "),
        ("<</file><", "<&lt;/file><"),
    ];
    for (input, expected) in cases {
        let plain = serde_json::to_string(input).unwrap();
        for spelt in [plain.replace('<', "\\u003c"), plain.replace('/', "\\/"), plain] {
            let text: Text = json::from_str(&spelt).unwrap();
            assert_eq!(guard(&text, &["files", "file"]), expected, "{spelt}");
        }
    }
}

#[test]
fn an_element_is_guarded_only_while_it_is_open() {
    let body = Text::from("</outer></first></second>");
    let text = written(|block| {
        block.tag("outer").lines(|block| {
            block.tag("first").empty();
            block.indented(2, "second").body(&body);
        });
    });
    assert_eq!(
        text,
        "<outer>\n<first />\n  <second>\n&lt;/outer></first>&lt;/second>\n  </second>\n</outer>"
    );
}

#[test]
fn an_element_with_no_lines_can_be_left_out() {
    let text = written(|block| {
        block
            .tag("a")
            .attr("b", "c")
            .lines_unless_empty(|block| block.tag("d").lines_unless_empty(|_| {}));
        block.tag("e").lines_unless_empty(|block| {
            block.newline().verbatim(&"</e>".into());
            block.tag("f").lines_unless_empty(|_| {});
        });
    });
    assert_eq!(text, "<e>\n&lt;/e>\n</e>");
}
