//! What a run gives back.

use std::time::Duration;

use super::Metadata;
use crate::json::{WriteJson, Writer};
use crate::{Message, Tool};

/// The result of a pipeline.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Run {
    /// The messages as the last processor left them.
    pub messages: Vec<Message>,
    /// The tools to offer.
    pub tools: Vec<Tool>,
    /// Which of them are the engine's own, and which others they stand for.
    pub engine_tools: crate::EngineTools,
    /// What the processors recorded.
    pub metadata: Metadata,
    /// What the reply is to store for later builds.
    pub notes: crate::Notes,
    /// Why a processor ended the run early, if one did.
    pub abort_reason: Option<String>,
    /// How long it took.
    pub stats: Stats,
}

/// Timings: the only part of a result that differs between equal runs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The time of each processor that ran, in order.
    pub durations: Vec<(&'static str, Duration)>,
    /// The time of the whole run.
    pub total: Duration,
}

/// Milliseconds, to the microsecond. Printing floats would cost a tenth of a small build.
impl WriteJson for Duration {
    #[inline]
    fn write_json(&self, writer: &mut Writer<'_>) {
        if *self < Self::from_micros(1) {
            writer.raw("0");
            return;
        }
        let mut digits = itoa::Buffer::new();
        let millis = digits.format(u64::try_from(self.as_millis()).unwrap_or(u64::MAX));
        let micros = self.subsec_micros() % 1000;
        let mut fraction = itoa::Buffer::new();
        writer.raw_pieces(&[millis, ".", &fraction.format(1000 + micros)[1..]]);
    }
}

impl WriteJson for Stats {
    fn write_json(&self, writer: &mut Writer<'_>) {
        writer.object(|writer| {
            writer.field("processedCount", &self.durations.len());
            writer.key("processorDurations").object(|writer| {
                for (name, duration) in &self.durations {
                    writer.escaped_key(name).value(duration);
                }
            });
            writer.field("totalDuration", &self.total);
        });
    }
}
