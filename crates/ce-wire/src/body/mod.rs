//! Spelling a plan as a target's JSON.

pub(crate) mod anthropic;
mod chat;
mod gemini;
mod responses;

use ce_core::json::Writer;
use ce_core::{Prompt, Repair, Text};

use crate::plan::{Block, Plan, Words};
use crate::tools::Offered;
use crate::{RenderError, Settings, Target};

impl Target {
    /// Appends the request body for a prompt to `out`, as one line of JSON, and gives a list of
    /// whatever had to be removed, renamed or made up. After an error `out` is as it was.
    ///
    /// Each call in the prompt must have an id of its own, and one result among the turns straight
    /// after it, as the default pipeline ensures. Anything else is mended here.
    pub fn render(
        self,
        prompt: &Prompt,
        settings: &Settings,
        out: &mut Vec<u8>,
    ) -> Result<Vec<Repair>, RenderError> {
        self.write(prompt, settings, &mut Writer::new(out))
    }

    /// Like [`render`](Self::render), to a writer. After an error nothing has been written.
    pub fn write(
        self,
        prompt: &Prompt,
        settings: &Settings,
        writer: &mut Writer<'_>,
    ) -> Result<Vec<Repair>, RenderError> {
        let plan = Plan::new(self, prompt, settings)?;
        writer.object(|writer| {
            match self {
                Self::OpenAiChat | Self::DeepSeek | Self::Mistral => chat::write(&plan, writer),
                Self::OpenAiResponses => responses::write(&plan, writer),
                Self::Anthropic => anthropic::write(&plan, writer),
                Self::Gemini => gemini::write(&plan, writer),
            }
            plan.params.write(writer);
        });
        Ok(plan.repairs)
    }
}

/// Writes one tool's declaration.
pub(crate) fn write_tool(target: Target, tool: &Offered<'_>, writer: &mut Writer<'_>) {
    match target {
        Target::OpenAiChat | Target::DeepSeek | Target::Mistral => chat::write_tool(tool, writer),
        Target::OpenAiResponses => responses::write_tool(tool, writer),
        Target::Anthropic => anthropic::write_tool(tool, None, writer),
        Target::Gemini => gemini::write_tool(tool, writer),
    }
}

/// Writes `tools`, if there are any: what `write_own` writes, then those of `params`.
fn write_tools(plan: &Plan<'_>, writer: &mut Writer<'_>, write_own: impl FnOnce(&mut Writer<'_>)) {
    if plan.tools.is_empty() && plan.params.tools().is_empty() {
        return;
    }
    writer.key("tools").array(|writer| {
        if !plan.tools.is_empty() {
            write_own(writer);
        }
        for tool in plan.params.tools() {
            writer.value(tool);
        }
    });
}

/// Writes the text among `blocks` as one string, a line apart.
fn write_text(blocks: &[Block<'_>], writer: &mut Writer<'_>) {
    static LINE_BREAK: Text = Text::from_static("\n");
    if let [Block::Text(only, _)] = blocks {
        writer.value(only);
        return;
    }
    let each = blocks.iter().filter_map(Block::words).map(Words::texts);
    writer.joined(each.flat_map(|texts| std::iter::once(&LINE_BREAK).chain(texts)).skip(1));
}

fn has_media(blocks: &[Block<'_>]) -> bool {
    blocks.iter().any(|block| matches!(block, Block::Media(..)))
}

/// Writes a list of every block but the calls, with OpenAI's marker on the last if `marked`.
fn write_openai_parts(
    blocks: &[Block<'_>],
    marked: bool,
    writer: &mut Writer<'_>,
    write_fields: impl Fn(&Block<'_>, &mut Writer<'_>),
) {
    let mut parts = blocks.iter().filter(|block| block.call().is_none()).peekable();
    writer.array(|writer| {
        while let Some(block) = parts.next() {
            writer.object(|writer| {
                write_fields(block, writer);
                if marked && parts.peek().is_none() {
                    writer.key("prompt_cache_breakpoint").raw(r#"{"mode":"explicit"}"#);
                }
            });
        }
    });
}
