'use strict';

class EngineError extends Error {
  /** @param {{kind: string, message: string, tokens?: number | null, limit?: number | null}} said */
  constructor({ kind, message, tokens, limit }) {
    super(message);
    this.name = new.target.name;
    this.kind = kind;
    this.tokens = tokens ?? undefined;
    this.limit = limit ?? undefined;
  }
}
class RequestError extends EngineError {}
class OverBudgetError extends EngineError {}
class LossError extends EngineError {}
class StaleTurnError extends EngineError {}
class StalledError extends EngineError {}
class ReplyError extends EngineError {}
class ContextOverflowError extends ReplyError {}
class RetryableError extends ReplyError {}
class ProviderError extends ReplyError {}
class UnreadableReplyError extends ReplyError {}

/** @type {Record<string, typeof EngineError>} */
const BY_KIND = {
  request: RequestError,
  over_budget: OverBudgetError,
  loss: LossError,
  stale_turn: StaleTurnError,
  stalled: StalledError,
  overflow: ContextOverflowError,
  retryable: RetryableError,
  provider: ProviderError,
  unreadable_reply: UnreadableReplyError,
};

/**
 * Calls the native part, whose own errors have JSON as their message.
 * @template T
 * @param {() => T} call
 * @param {unknown} [cause]
 */
function attempt(call, cause) {
  try {
    return call();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (!message?.startsWith('{"kind":')) throw error;
    const said = JSON.parse(message);
    throw Object.assign(new BY_KIND[said.kind](said), cause === undefined ? {} : { cause });
  }
}

const classes = Object.fromEntries(
  [EngineError, ReplyError, ...Object.values(BY_KIND)].map((each) => [each.name, each]),
);

module.exports = { attempt, classes, EngineError };
