//! The blocks of a user's message or of a result, in any shape.

use ce_core::{Json, Part, Passage, Text};

use super::Shape;
use crate::Target;
use crate::media::{inline_part, is_url, part_at};
use crate::object::{Object, items_of, text_of};

/// A block in our terms.
pub(crate) struct Nearest {
    pub(crate) parts: Vec<Part>,
    /// Whether the parts say all that it did.
    pub(crate) is_whole: bool,
}

impl Nearest {
    pub(crate) fn whole(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { parts: parts.into_iter().collect(), is_whole: true }
    }

    pub(crate) fn partly(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { is_whole: false, ..Self::whole(parts) }
    }

    pub(crate) fn text(text: Text) -> Part {
        Passage::from(text).into()
    }

    /// The texts that are not empty.
    pub(crate) fn texts(texts: impl IntoIterator<Item = Text>) -> impl Iterator<Item = Part> {
        texts.into_iter().filter(|text| !text.is_empty()).map(Self::text)
    }

    /// Media from a URL or bare base64.
    pub(crate) fn media(mime: &str, source: &Text, filename: &Text) -> Part {
        let mut part =
            if is_url(source) { part_at(mime, source.clone()) } else { inline_part(mime, source) };
        if let Part::File(file) = &mut part {
            file.filename = filename.clone();
        }
        part
    }
}

/// A block that says more than our parts can: `{type: "opaque", target, block}`. Its own API gets it
/// as it is, and any other the nearest parts.
pub(crate) struct ForeignBlock {
    pub(crate) target: Target,
    pub(crate) block: Json,
}

impl ForeignBlock {
    pub(crate) fn read(part: &Object) -> Option<Self> {
        let block =
            part.get("block").filter(|it| part.kind() == "opaque" && it.is_object())?.clone();
        Some(Self { target: part.text("target").parse().ok()?, block })
    }

    pub(crate) fn nearest(&self) -> Vec<Part> {
        let nearest = (self.target.importer().part)(&Object::of(&self.block));
        nearest.map(|nearest| nearest.parts).unwrap_or_default()
    }

    fn part(target: Target, block: &Object) -> Part {
        let block = block.without(&["cache_control", "prompt_cache_breakpoint"]);
        Part::Other(Json::written(|writer| {
            writer.object(|writer| {
                writer
                    .field("type", "opaque")
                    .field("target", target.name())
                    .field("block", &block);
            });
        }))
    }
}

/// `is_home` says that a block that nobody knows is one of `shape`'s.
pub(super) fn read(content: &Json, shape: Shape, is_home: bool) -> Vec<Part> {
    let one = |json: Json| {
        if !json.is_object() {
            return (!json.is_null()).then(|| Nearest::text(text_of(&json))).into_iter().collect();
        }
        let block = Object::of(&json);
        if ForeignBlock::read(&block).is_some() {
            return vec![Part::Other(json)];
        }
        by(shape, &block).or_else(|| typed(&block, &json)).unwrap_or_else(|| {
            vec![match (block.get("text").and_then(Json::as_text), shape.api()) {
                (Some(text), _) if matches!(&*block.kind(), "" | "text") => Nearest::text(text),
                (_, Some(target)) if is_home => ForeignBlock::part(target, &block),
                _ => Part::Other(json),
            }]
        })
    };
    items_of(content).into_iter().flat_map(one).collect()
}

/// A block that has a type of ours, or of any shape's.
pub(super) fn typed(block: &Object, json: &Json) -> Option<Vec<Part>> {
    block.has("type").then(|| own(json).map(|part| vec![part]).or_else(|| foreign(block)))?
}

/// A block that has a type of any shape's.
pub(super) fn foreign(block: &Object) -> Option<Vec<Part>> {
    block.has("type").then(|| Shape::BY_SIGNS.into_iter().find_map(|shape| by(shape, block)))?
}

/// A block that has a type of ours.
pub(super) fn own(json: &Json) -> Option<Part> {
    json.parse().ok().filter(|part| !matches!(part, Part::Other(_)))
}

fn by(shape: Shape, block: &Object) -> Option<Vec<Part>> {
    let Nearest { parts, is_whole } = (shape.importer().part)(block)?;
    Some(shape.api().filter(|_| !is_whole).map_or(parts, |it| vec![ForeignBlock::part(it, block)]))
}
