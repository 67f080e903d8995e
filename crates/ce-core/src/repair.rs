//! What a step, a target or a reader removed, renamed or made up.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Text;
use crate::json::{WriteJson, Writer};

const MAX_ID_BYTES: usize = 256;

macro_rules! kinds {
    ($($variant:ident $name:literal $doc:literal)*) => {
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
    ArgumentsMended "arguments_mended" "A call's arguments were misspelt, and what could be read is kept."
    ArgumentsRewritten "arguments_rewritten" "Arguments that are no object are sent as one."
    BlankText "blank_text" "Text of only whitespace is left out."
    BlockDropped "block_dropped" "A block that only its issuer can read is left out."
    BridgingTurn "bridging_turn" "A short turn is added to keep roles in an order that the target takes."
    CallIdRewritten "call_id_rewritten" "A call is sent under an id that the target takes."
    CallRenamed "call_renamed" "An empty or reused call id was replaced."
    CallsRemoved "calls_removed" "Calls were removed for a model that calls no tools."
    CallsSplit "calls_split" "Calls past the target's limit go in another turn."
    DisabledCall "disabled_call" "A call of a disabled tool was removed."
    EmptyCard "empty_card" "A card with nothing in it was removed."
    EmptyMessage "empty_message" "A message with nothing to send was removed."
    EmptyReply "empty_reply" "A failed reply was removed."
    EmptyResult "empty_result" "A blank result is sent as a short note."
    HistoryTruncated "history_truncated" "The history limit made a cut."
    LateSystem "late_system" "A later system message is sent as the user's."
    MediaMoved "media_moved" "A result's media follows it in a user turn."
    MediaOmitted "media_omitted" "Media was left out or replaced by a note."
    MessageDropped "message_dropped" "The budget dropped a message."
    MissingResult "missing_result" "A call had no result, and is reported as failed."
    NameDropped "name_dropped" "The target has no place for a participant's name."
    NameRewritten "name_rewritten" "A participant's name is sent in a form that the target takes."
    Orchestration "orchestration" "A supervisor's orchestration is hidden from a member."
    OrphanResult "orphan_result" "A result had no call, or its call had one already."
    OtherAnswers "other_answers" "Answers other than the chosen one were left out."
    PatternsSkipped "patterns_skipped" "Some document patterns were not tried."
    ReasoningDropped "reasoning_dropped" "Reasoning is left out."
    RepeatedCall "repeated_call" "An exact repeat of a call was removed."
    RepeatedTool "repeated_tool" "Two tools had one name, or two manifests one identifier."
    ReplyWaits "reply_waits" "A reply waits for something other than a tool's result."
    ResultClipped "result_clipped" "The budget clipped a result."
    ResultMasked "result_masked" "The budget replaced a result by a stub."
    ResultMoved "result_moved" "A result was put after its call."
    SchemaRewritten "schema_rewritten" "A schema is sent in a form that the target takes."
    SettingChanged "setting_changed" "A setting is sent with the nearest value that is taken."
    SettingDropped "setting_dropped" "A setting is left out."
    SignatureDropped "signature_dropped" "A signature goes back only to its issuer."
    SignatureStandIn "signature_stand_in" "An unsigned call gets Gemini's stand-in signature."
    SkillSkipped "skill_skipped" "A skill file could not be read."
    SourceFailed "source_failed" "A source failed or gave no answer in time."
    TextReplaced "text_replaced" "A template or a document took the place of other text."
    ToolDropped "tool_dropped" "A tool is not offered."
    ToolRenamed "tool_renamed" "A tool is sent under a name that the target takes."
    ToolStandIn "tool_stand_in" "A stand-in is declared where past calls need some tool."
    UnfinishedBlock "unfinished_block" "A reply ended inside a block, which is left out."
    UnknownRole "unknown_role" "A message of an unknown role is sent as the user's."
    UnknownTimezone "unknown_timezone" "UTC was used for an unknown time zone."
    VariableFailed "variable_failed" "A lazy variable failed."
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
}

impl Repair {
    /// A repair. `message_id` may be empty.
    pub fn new(kind: impl Into<RepairKind>, message_id: &Text, detail: impl Into<Text>) -> Self {
        // One message can have any number of repairs, so its id must not make them large.
        let id = &message_id[..message_id.floor_char_boundary(MAX_ID_BYTES)];
        Self { kind: kind.into(), message_id: message_id.slice(id), detail: detail.into() }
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
