//! Placeholders and code spans. The input is a text, an input template and the values of `a` and
//! `b`, with `|` between them.
#![no_main]

use ce_fuzz::{ENGINE, check_outputs};
use ce_messages::processors::render_template;
use ce_messages::{Message, Request, Text, Variables};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut pieces = input.splitn(4, '|');
    let [text, template, a, b] = std::array::from_fn(|_| pieces.next().unwrap_or_default());
    let mut request = Request {
        messages: vec![Message::user(Text::new(text))],
        enable_system_date: Some(false),
        ..Request::default()
    };
    assert_eq!(render_template(text, &Variables::default()).unwrap(), text);
    ENGINE.build(&request).expect("without variables nothing is refused");

    request.system_role = Text::new(text);
    request.input_template = Text::new(template);
    request.variables.set("a", Text::new(a)).set("b", Text::new(b));
    let _ = render_template(text, &request.variables);
    check_outputs(&request, &[]);
});
