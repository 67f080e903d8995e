import engine from './index.cjs';

export const {
  Conversation,
  Turn,
  build,
  readReply,
  EngineError,
  RequestError,
  OverBudgetError,
  LossError,
  StaleTurnError,
  StalledError,
  ReplyError,
  ContextOverflowError,
  RetryableError,
  ProviderError,
  UnreadableReplyError,
} = engine;
