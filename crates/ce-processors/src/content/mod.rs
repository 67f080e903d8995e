//! Turning attachments and reasoning into content parts that the model can take.

mod attachments;
mod capabilities;
mod stored_parts;

use std::mem::take;

use ce_core::{
    Content, Context, MediaUpload, Message, Part, Passage, Repair, RepairKind, Role, Segment, Text,
};
use ce_slots::wrapper;
use foldhash::HashSet;

use crate::report::Report;
pub use attachments::{FileContext, attachment_text, inject_attachments};
pub use capabilities::Capabilities;
pub(crate) use stored_parts::decode_stored_parts;

const OMITTED: &str = "[image omitted: not supported by this model]";

/// Turns attachments, stored parts and signed reasoning into content parts. For a model without
/// vision, each image becomes a line of text.
pub fn convert_content(context: &mut Context<'_>, capabilities: Capabilities, files: FileContext) {
    let mut converter = Converter {
        capabilities,
        files,
        step: context.step(),
        repairs: &mut context.metadata.repairs,
    };
    let (mut users, mut assistants, mut tools) = (0, 0, 0);
    for message in &mut context.messages {
        match message.role {
            Role::User => {
                converter.user(message);
                users += 1;
            }
            Role::Assistant => {
                converter.assistant(message);
                assistants += 1;
            }
            Role::Tool => {
                tools += usize::from(!message.images().is_empty());
                converter.add_images(message);
            }
            _ => converter.leave_out_attachments(message),
        }
    }
    context.metadata.set("userMessagesProcessed", users);
    context.metadata.set("assistantMessagesProcessed", assistants);
    context.metadata.set("toolMessagesProcessed", tools);
    context.metadata.set("messageContentProcessed", users + assistants + tools);
}

struct Converter<'a> {
    capabilities: Capabilities,
    files: FileContext,
    step: &'static str,
    repairs: &'a mut Vec<Repair>,
}

fn is_image(part: &Part) -> bool {
    matches!(part, Part::Image { .. })
}

fn image_parts(images: Vec<MediaUpload>) -> impl Iterator<Item = Part> {
    images.into_iter().filter(|image| !image.url.is_empty()).map(|image| Part::image(image.url))
}

/// A reply that made an image often lists it as an attachment too, which is then no loss.
fn forget_images_in_content(message: &mut Message) {
    let Some(attachments) = &mut message.attachments else { return };
    let urls = message.content.parts().iter().filter_map(|part| match part {
        Part::Image { url, .. } => Some(url),
        _ => None,
    });
    let urls: HashSet<&Text> = urls.collect();
    attachments.images.retain(|image| !urls.contains(&image.url));
    message.attachments.take_if(|rest| rest.is_empty());
}

impl Converter<'_> {
    fn user(&mut self, message: &mut Message) {
        let sees = self.capabilities.sees();
        if message.attachments.is_none() && (sees || !message.content.parts().iter().any(is_image))
        {
            return;
        }
        let has_block = self.files.enabled && message.attachments.is_some();
        let attachments = *message.attachments.take().unwrap_or_default();
        let (mut text, others) = self.join_text(take(&mut message.content));
        let (given_images, others): (Vec<_>, Vec<_>) = others.into_iter().partition(is_image);
        let mut media: Vec<Part> = image_parts(attachments.images).chain(given_images).collect();
        wrapper::edit_words(&mut text, |words| {
            if has_block {
                trim_start(words);
            }
            if !sees {
                self.note_omitted(&message.id, words, take(&mut media).len());
            }
        });

        let videos = attachments
            .videos
            .into_iter()
            .map(|video| (Part::Video(video.url), self.capabilities.watches()));
        let audios = attachments
            .audios
            .into_iter()
            .map(|audio| (Part::Audio(audio.url), self.capabilities.hears()));
        for (part, supported) in videos.chain(audios) {
            if supported {
                media.push(part);
            } else {
                let detail = "left out video or audio that the model does not take";
                self.repairs.report(RepairKind::MediaOmitted, &message.id, detail);
            }
        }
        media.extend(others);
        message.content = if media.is_empty() && !has_block {
            text.into()
        } else {
            Content::from(text).into_parts().into_iter().chain(media).collect::<Vec<_>>().into()
        };
    }

    fn assistant(&mut self, message: &mut Message) {
        let mut reasoning = message.reasoning.take();
        match reasoning.as_deref_mut() {
            Some(reasoning) if !reasoning.signature.is_empty() => {
                decode_stored_parts(message);
                let mut parts = take(&mut message.content).into_parts();
                if !parts.iter().any(|part| matches!(part, Part::Thinking { .. })) {
                    let (thinking, signature) =
                        (reasoning.text().clone(), reasoning.signature.clone());
                    parts.insert(0, Part::Thinking { thinking, signature });
                }
                message.content = parts.into();
                self.leave_out_attachments(message);
            }
            reasoning => {
                let flattened = reasoning.is_some_and(stored_parts::flatten_reasoning);
                if decode_stored_parts(message) || flattened {
                    self.leave_out_attachments(message);
                }
            }
        }
        message.reasoning = reasoning;
        self.add_images(message);
    }

    fn leave_out_attachments(&mut self, message: &mut Message) {
        forget_images_in_content(message);
        if message.attachments.take().is_some() {
            let detail = "left out attachments that this kind of message cannot carry";
            self.repairs.report(RepairKind::MediaOmitted, &message.id, detail);
        }
    }

    /// Adds the stored images of an assistant or tool message to its content.
    fn add_images(&mut self, message: &mut Message) {
        let sees = self.capabilities.sees();
        if message.attachments.is_none() && sees {
            return;
        }
        let images =
            message.attachments.as_mut().map(|all| take(&mut all.images)).unwrap_or_default();
        self.leave_out_attachments(message);
        if !images.is_empty() {
            crate::calls::fall_back_on_error(message);
            message.content = match take(&mut message.content) {
                content if sees || matches!(content, Content::Parts(_)) => content
                    .into_parts()
                    .into_iter()
                    .chain(image_parts(images))
                    .collect::<Vec<_>>()
                    .into(),
                content => {
                    let (mut text, _) = self.join_text(content);
                    self.note_omitted(&message.id, &mut text, images.len());
                    text.into()
                }
            };
        }
        if !sees && let Content::Parts(parts) = &mut message.content {
            for part in parts {
                if let Part::Image { signature, .. } = part {
                    let (mut text, signature) = (Passage::default(), take(signature));
                    self.note_omitted(&message.id, &mut text, 1);
                    *part = Part::Text { text, signature };
                }
            }
        }
    }

    /// The text parts joined by blank lines, and the other parts.
    fn join_text(&self, content: Content) -> (Passage, Vec<Part>) {
        let (mut joined, mut others) = (Passage::default(), Vec::new());
        for part in content.into_parts() {
            match part {
                Part::Text { text, .. } if text.is_empty() => {}
                Part::Text { text, .. } if joined.segments().is_empty() => joined = text,
                Part::Text { text, .. } => {
                    joined.extend([Segment::data("\n\n", self.step)].into_iter().chain(text));
                }
                other => others.push(other),
            }
        }
        (joined, others)
    }

    fn note_omitted(&mut self, id: &Text, text: &mut Passage, images: usize) {
        if images > 0 {
            let separator = if text.is_empty() { "" } else { "\n\n" };
            text.push(Segment::data(
                separator.to_owned() + &vec![OMITTED; images].join("\n"),
                self.step,
            ));
            let detail = "replaced images by a note, as the model has no vision";
            self.repairs.report(RepairKind::MediaOmitted, id, detail);
        }
    }
}

fn trim_start(passage: &mut Passage) {
    for segment in passage.segments_mut() {
        segment.text = segment.text.slice(segment.text.trim_start());
        if !segment.text.is_empty() {
            return;
        }
    }
}
