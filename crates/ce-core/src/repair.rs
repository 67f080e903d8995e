//! What a step, a target or a reader removed, renamed or made up.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Text;
use crate::json::{WriteJson, Writer};

const MAX_ID_BYTES: usize = 256;

/// Whether a kind loses content or a setting, other than by a cut that the request asks for.
const LOSES: bool = true;
const KEEPS: bool = false;

macro_rules! kinds {
    ($($variant:ident $name:literal $loses:ident $doc:literal)*) => {
        /// What happened. It compares equal to its name, and any other name makes a custom kind.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RepairKind {
            $(#[doc = $doc] $variant,)*
            /// The kind of a caller's own step.
            Custom(Cow<'static, str>),
        }

        impl RepairKind {
            /// Every kind but the custom ones.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in JSON, such as `orphan_result`.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(name) => name,
                }
            }

            fn loses(&self) -> bool {
                match self {
                    $(Self::$variant => $loses,)*
                    Self::Custom(_) => KEEPS,
                }
            }

            fn named(name: Cow<'static, str>) -> Self {
                match &*name {
                    $($name => Self::$variant,)*
                    _ => Self::Custom(name),
                }
            }
        }
    };
}

kinds! {
    ArgumentsMended "arguments_mended" LOSES "A call's arguments were misspelt, and what could be read is kept."
    ArgumentsRewritten "arguments_rewritten" KEEPS "Arguments that are no object are sent as one."
    BlankText "blank_text" KEEPS "Text of only whitespace is left out."
    BlockDropped "block_dropped" LOSES "A block that only its issuer can read is left out."
    BridgingTurn "bridging_turn" KEEPS "A short turn is added to keep roles in an order that the target takes."
    CallIdRewritten "call_id_rewritten" KEEPS "A call is sent under an id that the target takes."
    CallRenamed "call_renamed" KEEPS "An empty or reused call id was replaced."
    CallsRemoved "calls_removed" KEEPS "Calls were removed for a model that calls no tools."
    CallsSplit "calls_split" KEEPS "Calls past the target's limit go in another turn."
    DisabledCall "disabled_call" KEEPS "A call of a disabled tool was removed."
    DocumentSkipped "document_skipped" LOSES "A document's position or rule cannot be read, so it is not sent."
    EmptyCard "empty_card" KEEPS "A card with nothing in it was removed."
    EmptyMessage "empty_message" KEEPS "A message with nothing to send was removed."
    EmptyReply "empty_reply" KEEPS "A failed reply was removed."
    EmptyResult "empty_result" KEEPS "A blank result is sent as a short note."
    FileInlined "file_inlined" KEEPS "A text file is sent as text."
    HistoryTruncated "history_truncated" KEEPS "The history limit made a cut."
    LateSystem "late_system" KEEPS "A later system message is sent as the user's."
    MediaMoved "media_moved" KEEPS "A result's media follows it in a user turn."
    MediaOmitted "media_omitted" LOSES "Media was left out or replaced by a note."
    MessageClipped "message_clipped" KEEPS "The budget shortened a message that is no result."
    MessageDropped "message_dropped" KEEPS "The budget dropped a message."
    MissingResult "missing_result" KEEPS "A call had no result, and is reported as failed."
    NameDropped "name_dropped" LOSES "The target has no place for a participant's name."
    NameRewritten "name_rewritten" KEEPS "A participant's name is sent in a form that the target takes."
    Orchestration "orchestration" KEEPS "A supervisor's orchestration is hidden from a member."
    OrphanResult "orphan_result" LOSES "A result had no call, or its call had one already."
    OtherAnswers "other_answers" KEEPS "Answers other than the chosen one were left out."
    PatternsSkipped "patterns_skipped" LOSES "Some document patterns were not tried."
    ReasoningDropped "reasoning_dropped" LOSES "Reasoning is left out."
    RepeatedCall "repeated_call" KEEPS "An exact repeat of a call was removed."
    RepeatedTool "repeated_tool" LOSES "Two tools had one name, or two manifests one identifier."
    ReplyWaits "reply_waits" KEEPS "A reply waits for something other than a tool's result."
    ResultClipped "result_clipped" KEEPS "The budget clipped a result."
    ResultMasked "result_masked" KEEPS "The budget replaced a result by a stub."
    ResultMoved "result_moved" KEEPS "A result was put after its call."
    SchemaRewritten "schema_rewritten" KEEPS "A schema is sent in a form that the target takes."
    SettingAdded "setting_added" KEEPS "A setting that the model demands is added."
    SettingChanged "setting_changed" LOSES "A setting is sent with the nearest value that is taken."
    SettingDropped "setting_dropped" LOSES "A setting is left out."
    SignatureDropped "signature_dropped" KEEPS "A signature goes back only to its issuer."
    SignatureStandIn "signature_stand_in" KEEPS "An unsigned call gets Gemini's stand-in signature."
    SkillSkipped "skill_skipped" LOSES "A skill file could not be read."
    SourceFailed "source_failed" LOSES "A source failed or gave no answer in time."
    SummaryIgnored "summary_ignored" KEEPS "A summary failed, or its rows have changed, so it covers nothing."
    TextReplaced "text_replaced" LOSES "A template or a document took the place of other text."
    ToolDropped "tool_dropped" LOSES "A tool is not offered."
    ToolRenamed "tool_renamed" KEEPS "A tool is sent under a name that the target takes."
    ToolStandIn "tool_stand_in" KEEPS "A stand-in is declared where past calls need some tool."
    UnfinishedBlock "unfinished_block" LOSES "A reply ended inside a block, which is left out."
    UnknownField "unknown_field" LOSES "A top-level field is not one that is read."
    UnknownRole "unknown_role" KEEPS "A message of an unknown role is sent as the user's."
    UnknownTimezone "unknown_timezone" LOSES "UTC was used for an unknown time zone."
    VariableFailed "variable_failed" LOSES "A lazy variable failed."
}

impl From<&'static str> for RepairKind {
    fn from(name: &'static str) -> Self {
        Self::named(name.into())
    }
}

impl PartialEq<&str> for RepairKind {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl fmt::Display for RepairKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for RepairKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for RepairKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::named(Text::deserialize(deserializer)?.to_string().into()))
    }
}

/// Something that was removed, renamed or made up.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Repair {
    /// What happened.
    pub kind: RepairKind,
    /// The message that it happened to. May be empty.
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub message_id: Text,
    /// The same in words.
    pub detail: Text,
    #[serde(skip)]
    is_asked_for: bool,
}

impl Repair {
    /// A repair. `message_id` may be empty.
    pub fn new(kind: impl Into<RepairKind>, message_id: &Text, detail: impl Into<Text>) -> Self {
        // One message can have any number of repairs, so its id must not make them large.
        let id = &message_id[..message_id.floor_char_boundary(MAX_ID_BYTES)];
        let (kind, message_id, detail) = (kind.into(), message_id.slice(id), detail.into());
        Self { kind, message_id, detail, is_asked_for: false }
    }

    /// Says that the request asked for this, so that it is no loss whatever its kind.
    pub fn asked_for(self) -> Self {
        Self { is_asked_for: true, ..self }
    }

    /// Whether content or a setting was lost, other than by a cut that the request asked for.
    pub fn is_loss(&self) -> bool {
        self.kind.loses() && !self.is_asked_for
    }
}

impl WriteJson for Repair {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.field("kind", self.kind.as_str());
            writer.optional("messageId", self.message_id.non_empty()).field("detail", &self.detail);
        });
    }
}
