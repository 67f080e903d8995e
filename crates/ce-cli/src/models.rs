//! `ce models`.

use anyhow::Result;
use ce_messages::models::{self, Model};

use crate::output;
use ce_report::Report;

/// Prints one model's entry, or a table of all that are listed.
pub(crate) fn run(id: Option<&str>) -> Result<()> {
    let Some(id) = id else { return output::print_styled(table().styled()) };
    let model = Model::named(id);
    if model.family.is_none() {
        output::say(&format!("{id} is of no known family, so this entry has no rule"));
    }
    output::print(serde_json::to_string_pretty(&model)? + "\n")
}

fn table() -> Report {
    let row = |id: &str| {
        let model = Model::named(id);
        let tokens = |count: Option<u32>| count.map(|it| it.to_string()).unwrap_or_default();
        let [input, output] = model
            .prices
            .map(|it| [it.input, it.output].map(|it| format!("{it:.2}")))
            .unwrap_or_default();
        [tokens(model.context_window), tokens(model.output_limit), input, output, id.to_owned()]
    };
    let mut report = Report::default();
    let headings = [">Window", ">Output", ">$/M in", ">$/M out", "Model"];
    report.table(headings, models::ids().map(row));
    report
}
