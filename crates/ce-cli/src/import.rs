//! `ce import`.

use anyhow::Result;
use ce_messages::Role;
use ce_messages::wire::import::read_result;

use crate::args::InputArgs;
use crate::{input, output};

pub(crate) fn run(args: &InputArgs) -> Result<()> {
    let mut request = input::request(&args.file, args.from)?;
    let mut repairs = std::mem::take(&mut request.repairs);
    for result in request.messages.iter_mut().filter(|message| message.role == Role::Tool) {
        read_result(result, &mut repairs);
    }
    for repair in &repairs {
        output::say(&repair.detail);
    }
    output::print_json(&request)
}
