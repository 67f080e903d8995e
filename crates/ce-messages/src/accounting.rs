//! Counting a whole request by source.

use ce_core::{Context, FnProcessor, Role};
use ce_processors::{FileContext, attachment_text, inject_attachments};
use ce_tokens::{
    Accounting, AttachmentTokens, Counter, DEFAULT_DRIFT, MediaSupport, Threshold, account,
};
use serde::Serialize;

use crate::{Engine, Error, Request, budget, engine, pipeline};

/// A request's tokens by source, and whether its history should be compressed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TokenReport {
    /// The counts. A card counts as all that it flattens to.
    #[serde(flatten)]
    pub accounting: Accounting,
    /// Half of `budget.contextWindow`, or of 128,000.
    pub threshold: usize,
    /// Whether the adjusted total is over the threshold.
    pub needs_compression: bool,
    /// A separate estimate for the attachments of user messages.
    pub attachments: AttachmentTokens,
}

impl Engine {
    /// Counts all that the pipeline would send for `request` before any budget cuts it.
    pub fn count_tokens(
        &self,
        request: &Request,
        counter: &dyn Counter,
    ) -> Result<TokenReport, Error> {
        let mut steps = self.pipeline.clone();
        let without_urls = FnProcessor::new(pipeline::ATTACHMENTS, |context, request: &Request| {
            inject_attachments(
                context,
                FileContext { include_file_url: Some(false), ..request.file_context },
            );
            Ok(())
        });
        // If the caller removed that step, there are no URLs to leave out.
        let _ = steps
            .replace(budget::STEP, budget::step(self.memory.clone(), budget::Overflow::IsLeft));
        let _ = steps.replace(pipeline::ATTACHMENTS, without_urls);
        let (context, settings) = (Context::new(&request.messages), request.settings());
        let mut run = engine::run(&steps, context, request, None, &settings)?;

        // A task's recorded usage is its sub-agent's, not the size of the report that is sent.
        let tasks =
            run.messages.iter_mut().filter(|message| message.trace.stored_role == Role::Task);
        for metadata in tasks.filter_map(|task| task.metadata.as_mut()) {
            metadata.usage = None;
        }
        let mut accounting = account(&run.messages, &run.tools, counter, DEFAULT_DRIFT);
        for row in &mut accounting.messages {
            row.role = row
                .index
                .and_then(|index| request.messages.get(index))
                .map_or(row.role, |m| m.role);
        }

        let mut threshold = Threshold::default();
        if let Some(window) = request.budget.as_ref().and_then(|_| request.window(&settings)) {
            threshold.max_window_tokens = window;
        }
        let check = threshold.check(accounting.raw_total);
        let support = MediaSupport {
            can_use_vision: request.capabilities.sees(),
            can_use_video: request.capabilities.watches(),
            can_use_audio: request.capabilities.hears(),
        };
        Ok(TokenReport {
            accounting,
            threshold: check.threshold,
            needs_compression: check.needs_compression,
            attachments: AttachmentTokens::of_messages(
                &request.messages,
                support,
                counter,
                attachment_text,
            ),
        })
    }
}
