//! A stored conversation, replayed call by call.

use ce_core::{Context, Date, Layout, Message, Role, Text};
use ce_wire::Target;
use serde::{Deserialize, Serialize};

use super::{Circumstances, Explanation, diff};
use crate::{Engine, Error, Request, Thrift};

/// The most calls that are replayed. Each builds all the history before it.
pub const MOST_CALLS: usize = 2_000;

/// What each call of a conversation sent and cost, and what other settings would have.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunReport {
    /// One for each of the model's replies, with the request's own settings.
    pub calls: Vec<CallReport>,
    /// The sums: first for those settings, and then for each alternative.
    pub totals: Vec<Total>,
    /// The budget's limit, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

/// The prompt that one reply answered.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallReport {
    /// The reply's stored id. May be empty.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub message_id: Text,
    /// Its size.
    pub tokens: usize,
    /// How much of it the call before had put in the cache.
    pub cached_tokens: usize,
    /// Its price in US dollars, where the catalogue has the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// If some of the call before was not read from the cache, the origin of what caused that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub miss: Option<&'static str>,
    /// What would avoid that miss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'static str>,
}

/// All the prompts of a run, under one choice of settings.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Total {
    /// The layout.
    pub layout: Layout,
    /// The budget's `thrift`.
    pub thrift: Thrift,
    /// Their sizes.
    pub tokens: usize,
    /// How much of that was cached.
    pub cached_tokens: usize,
    /// Their price in US dollars, where the catalogue has the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Their price over that of the first total. With no prices, a cached token counts as 0.1 and
    /// any other as 1.25.
    pub relative_cost: f64,
}

impl Engine {
    /// Replays the conversation in `request`, with its configuration at every call and each reply's
    /// `createdAt` as the time. It does so again with the other layout, and with `thrift` switched.
    pub fn explain_run(
        &self,
        request: &Request,
        target: Option<Target>,
    ) -> Result<RunReport, Error> {
        let rows = flat_rows(&request.messages);
        let count = rows.iter().filter(|row| is_call(row, request)).count();
        if count > MOST_CALLS {
            return Err(Error::TooManyCalls(count));
        }
        let own_layout = request.layout.unwrap_or_default();
        let other_layout =
            if own_layout == Layout::Cache { Layout::Classic } else { Layout::Cache };
        let own_thrift = request.budget.as_ref().map_or(Thrift::Off, |budget| budget.thrift);
        let other_thrift = if own_thrift == Thrift::Off { Thrift::On } else { Thrift::Off };

        let mut report = RunReport { calls: Vec::new(), totals: Vec::new(), limit: None };
        for (layout, thrift) in [own_thrift, other_thrift]
            .into_iter()
            .flat_map(|it| [(own_layout, it), (other_layout, it)])
        {
            // The stored summaries apply, and no new one is asked for.
            let mut variant = Request { layout: Some(layout), compaction: None, ..request.clone() };
            if thrift != own_thrift {
                variant.budget.get_or_insert(crate::Budget::new(usize::MAX >> 16)).thrift = thrift;
            }
            let (calls, limit) = self.explain_each_call(variant, &rows, target)?;
            report.totals.push(Total::new(layout, thrift, &calls, report.totals.first()));
            if report.totals.len() == 1 {
                (report.calls, report.limit) = (calls, limit);
            }
        }
        Ok(report)
    }

    fn explain_each_call(
        &self,
        mut request: Request,
        rows: &[Message],
        target: Option<Target>,
    ) -> Result<(Vec<CallReport>, Option<usize>), Error> {
        let (mut calls, mut previous) = (Vec::new(), None::<Explanation>);
        request.messages.clear();
        for row in rows {
            let mut row = row.clone();
            if is_call(&row, &request) {
                request.now = created_at(&row).or(request.now);
                let mut prompt = self.explain(&request, target)?;
                let counter = self.counter(&Circumstances::of(&request))?;
                prompt.diff = previous.map(|previous| diff::compare(&previous, &prompt, &counter));
                calls.push(CallReport::new(&row, &prompt));
                target.unwrap_or(Target::OpenAiChat).store_notes(&mut row, &prompt.notes);
                previous = Some(prompt);
            }
            request.messages.push(row);
        }
        Ok((calls, previous.and_then(|last| last.limit)))
    }
}

/// The history with each step of a card as a row of its own.
fn flat_rows(stored: &[Message]) -> Vec<Message> {
    let mut context = Context::new(stored);
    ce_processors::flatten_councils(&mut context);
    ce_processors::flatten_groups(&mut context);
    context.messages
}

fn is_call(row: &Message, request: &Request) -> bool {
    let agent = request.agent_group.as_ref().and_then(|group| group.current_agent_id.non_empty());
    row.role == Role::Assistant
        && agent.zip(row.agent_id.non_empty()).is_none_or(|(ours, its)| ours == its)
}

fn created_at(row: &Message) -> Option<Date> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Times {
        created_at: Date,
    }

    let Times { created_at } = row.source.row()?.parse().ok()?;
    created_at.instant().map(Date::from)
}

impl CallReport {
    fn new(reply: &Message, prompt: &Explanation) -> Self {
        let (tokens, diff) = (prompt.counted_tokens, prompt.diff.as_ref());
        // The framing is spread over the segments.
        let cached_tokens =
            diff.map_or(0, |it| it.shared_tokens.saturating_mul(tokens) / it.total_tokens.max(1));
        let miss = diff.filter(|diff| diff.is_miss);
        Self {
            message_id: reply.id.clone(),
            tokens,
            cached_tokens,
            cost: prompt.caching.cost(cached_tokens, tokens),
            miss: miss.and_then(|diff| diff.origin),
            advice: miss.map(|diff| diff.advice),
        }
    }
}

impl Total {
    fn new(layout: Layout, thrift: Thrift, calls: &[CallReport], first: Option<&Self>) -> Self {
        let sum = |part: fn(&CallReport) -> usize| calls.iter().map(part).sum();
        let cost =
            calls.iter().map(|call| call.cost).sum::<Option<f64>>().filter(|_| !calls.is_empty());
        let mut total = Self {
            layout,
            thrift,
            tokens: sum(|it| it.tokens),
            cached_tokens: sum(|it| it.cached_tokens),
            cost,
            relative_cost: 1.0,
        };
        if let Some(first) = first.map(Self::weight).filter(|&weight| weight > 0.0) {
            total.relative_cost = total.weight() / first;
        }
        total
    }

    #[expect(clippy::cast_precision_loss, reason = "real counts are far below 2^53")]
    fn weight(&self) -> f64 {
        let written = self.tokens.saturating_sub(self.cached_tokens);
        self.cost.unwrap_or(0.1 * self.cached_tokens as f64 + 1.25 * written as f64)
    }
}
