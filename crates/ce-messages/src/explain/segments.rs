//! Cutting a prompt into segments and counting them.

use ce_core::{
    CountTokens, Message, MessageMetadata, Part, Passage, Prompt, Speaker, Step, TargetCosts, Text,
    Turn, json,
};

use super::{PromptSegment, PromptSegmentKind, TOOLS};

pub(super) fn split(
    prompt: &Prompt,
    counter: &dyn CountTokens,
    costs: &dyn TargetCosts,
) -> Vec<PromptSegment> {
    let tools = prompt.tools.iter().map(|tool| PromptSegment {
        message: None,
        role: None,
        message_id: Text::EMPTY,
        origin: TOOLS,
        kind: PromptSegmentKind::Tool,
        tokens: costs.tool(tool, counter),
        volatile: false,
        text: json::to_string(tool).into(),
        identity: Text::EMPTY,
    });
    let mut segments: Vec<_> = tools.collect();
    for (index, turn) in prompt.messages.iter().enumerate() {
        Splitter { index, turn, counter, costs, segments: &mut segments }.turn();
    }
    segments
}

/// What a budget would count.
pub(super) fn total(prompt: &Prompt, counter: &dyn CountTokens, costs: &dyn TargetCosts) -> usize {
    let tools = prompt.tools.iter().map(|tool| costs.tool(tool, counter));
    let messages = prompt.messages.iter().map(|turn| costs.whole(&turn.clone().into(), counter));
    costs.request(!prompt.tools.is_empty(), counter) + tools.chain(messages).sum::<usize>()
}

struct Splitter<'a> {
    index: usize,
    turn: &'a Turn,
    counter: &'a dyn CountTokens,
    costs: &'a dyn TargetCosts,
    segments: &'a mut Vec<PromptSegment>,
}

impl Splitter<'_> {
    fn turn(&mut self) {
        let (turn, before) = (self.turn, self.segments.len());
        if let Speaker::Assistant(step) = &turn.speaker {
            self.reasoning(step);
        }
        if let ce_core::Content::Text(passage) = &turn.content {
            self.text(passage);
        }
        for part in turn.content.parts() {
            match part {
                Part::Text { text, .. } => self.text(text),
                Part::Thinking { .. } => {}
                media => {
                    let tokens = self.extra(|message| message.content = vec![media.clone()].into());
                    self.push(PromptSegmentKind::Media, describe(media).into(), tokens).identity =
                        json::to_string(media).into();
                }
            }
        }
        if let Speaker::Assistant(step) = &turn.speaker {
            for call in &step.calls {
                let tokens = self.extra(|message| message.calls = vec![call.clone()]);
                self.push(
                    PromptSegmentKind::Call,
                    format!("{} {}({})", call.id, call.function_name(), call.arguments).into(),
                    tokens,
                );
            }
        }
        if self.segments.len() == before {
            self.push(PromptSegmentKind::Text, Text::EMPTY, 0);
        }
    }

    fn text(&mut self, passage: &Passage) {
        for run in passage.segments().chunk_by(|a, b| a.origin == b.origin) {
            let texts = || run.iter().map(|segment| &segment.text);
            let text = match run {
                [only] => only.text.clone(),
                _ => texts().map(Text::as_str).collect::<String>().into(),
            };
            if !text.is_empty() {
                let segment = self.push(
                    PromptSegmentKind::Text,
                    text,
                    self.counter.count_joined(&mut texts()),
                );
                (segment.origin, segment.volatile) = (run[0].origin, run[0].volatile);
            }
        }
    }

    fn reasoning(&mut self, step: &Step) {
        let signed =
            self.turn.content.parts().iter().filter(|part| matches!(part, Part::Thinking { .. }));
        let signed: Vec<Part> = signed.cloned().collect();
        let text = match (&step.reasoning, signed.first()) {
            (Some(reasoning), _) => reasoning.text().clone(),
            (None, Some(Part::Thinking { thinking, .. })) => thinking.clone(),
            (None, _) if step.replay.is_some() => Text::EMPTY,
            (None, _) => return,
        };
        let tokens = self.extra(|message| {
            message.content = signed
                .into_iter()
                .chain(std::mem::take(&mut message.content).into_parts())
                .collect::<Vec<_>>()
                .into();
            message.reasoning.clone_from(&step.reasoning);
            message.model = step.model.clone();
            message.metadata = Some(Box::new(MessageMetadata {
                replay: step.replay.clone(),
                ..MessageMetadata::default()
            }));
        });
        self.push(PromptSegmentKind::Reasoning, text, tokens);
    }

    /// What the target sends more for a message once `add` has put something in it.
    fn extra(&self, add: impl FnOnce(&mut Message)) -> usize {
        let mut message = Message::new(self.turn.speaker.role(), ".");
        let bare = self.costs.message(&message, self.counter);
        add(&mut message);
        self.costs.message(&message, self.counter).saturating_sub(bare)
    }

    fn push(&mut self, kind: PromptSegmentKind, text: Text, tokens: usize) -> &mut PromptSegment {
        self.segments.push_mut(PromptSegment {
            message: Some(self.index),
            role: Some(self.turn.speaker.role()),
            message_id: self.turn.id.clone(),
            origin: self.turn.trace.origin,
            kind,
            tokens,
            volatile: false,
            text,
            identity: Text::EMPTY,
        })
    }
}

fn describe(media: &Part) -> String {
    let located = |kind: &str, url: &str| match url.strip_prefix("data:") {
        Some(inline) => {
            let mime: String =
                inline.chars().take_while(|c| !matches!(c, ';' | ',')).take(60).collect();
            format!("[{kind}: {mime}, {} bytes inline]", url.len())
        }
        None => format!("[{kind}: {url}]"),
    };
    match media {
        Part::Image { url, .. } => located("image", url),
        Part::Video(url) => located("video", url),
        Part::Audio(url) => located("audio", url),
        Part::InputAudio { data, format } => {
            format!("[audio: {format}, {} bytes inline]", data.len())
        }
        Part::File(file) => format!("[file: {}]", file.filename.or(&file.file_id)),
        Part::Text { .. } | Part::Thinking { .. } | Part::Other(_) => "[other part]".to_owned(),
    }
}
