/** A model API. */
export type Target =
  | 'openai-chat'
  | 'openai-responses'
  | 'anthropic'
  | 'gemini'
  | 'deepseek'
  | 'mistral'
  | 'bedrock';

/** The fields of a request. `null` gives one its default, and a name that no request has is an error. */
export interface Fields {
  model?: string;
  /** The API. Default the model's own, or else `openai-chat`. */
  to?: Target | null;
  system?: string | null;
  /** In OpenAI's, Anthropic's or MCP's form. */
  tools?: readonly object[] | null;
  /** The history so far, in any shape. */
  messages?: readonly object[];
  maxTokens?: number | null;
  budget?: Budget | null;
  compaction?: { at?: number } | null;
  toolSearch?: { keep?: string[] } | null;
  context?: { name: string; text: string; slot?: string; state?: boolean }[] | null;
  /** Merged into the body. */
  params?: object | null;
  [field: string]: unknown;
}

export interface Budget {
  /** Default the model's. */
  contextWindow?: number;
  reserveOutput?: number;
  maxToolResultTokens?: number;
  keepTools?: string[];
  thrift?: boolean | 'lean';
  recall?: boolean;
  tokenizer?: string;
}

/** Something that was removed, renamed or made up. */
export interface Repair {
  kind: string;
  detail: string;
  messageId?: string;
}

/** A call that is whole, and of a tool that was offered. */
export interface Call {
  id: string;
  name: string;
  arguments: Record<string, any>;
  /** The manifest that has the tool, if one does. */
  identifier?: string;
}

export interface Usage {
  /** The whole prompt, with what was read from and written to the cache. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  /** The whole reply, with its reasoning. */
  outputTokens: number;
  reasoningTokens: number;
  /** In US dollars, where the model's prices are known. */
  cost?: number;
}

export interface Reply {
  text: string;
  reasoning: string;
  calls: Call[];
  /** False while the model has more to do: give the calls' results, and call it again. */
  done: boolean;
  finishReason: 'stop' | 'tool_calls' | 'length' | 'refusal' | 'paused' | 'interrupted' | 'other';
  /** The provider's own words for that. */
  detail?: string;
  usage: Usage;
  /** The calls that must not run. The model has been told why. */
  rejected: { id: string; name: string; reason: string }[];
  repairs: Repair[];
  /** The rows to store. A conversation has stored them already. */
  messages: object[];
}

export type Event =
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'call'; id: string; name: string; identifier?: string }
  | { type: 'arguments'; id: string; text: string };

/** A reply's events. Once they end, `reply` has the whole of it. */
export interface Stream extends AsyncIterable<Event> {
  readonly reply: Reply;
}

/** A prompt, piece by piece: what `ce explain --json` prints, and the same to show. */
export interface Explanation {
  totalTokens: number;
  limit?: number;
  segments: { message: number | null; origin: string; kind: string; tokens: number; text: string }[];
  repairs: Repair[];
  /** As tables. */
  text: string;
  /** As a whole web page, with no script. */
  html: string;
}

/** One request, ready to send: post `body`, or pass `kwargs` to the API's official client. */
export class Turn {
  private constructor();
  /** The request as JSON. It is a `Buffer`. */
  readonly body: Uint8Array<ArrayBuffer>;
  /** The same request, as the official client's method takes it. */
  readonly kwargs: any;
  readonly target: Target;
  /** Where to post `body`, after the provider's host name. */
  readonly urlPath: string;
  /** The headers to post it with. Add your key. */
  readonly headers: Record<string, string>;
  /** What `readReply` needs, for reading the reply somewhere else. */
  readonly ticket: object;
  /** What the build recorded, such as `budget`, and `purpose` if it asks for a summary. */
  readonly metadata: Record<string, any>;
  readonly repairs: Repair[];
  /** The reply, once it has been read or its stream has ended. */
  readonly reply: Reply | undefined;
  explain(): Explanation;
  /**
   * Reads a whole reply: bytes, text or the client's object. A conversation's turn adds it to the
   * history. Given the client's error, it throws ours.
   */
  read(reply: unknown): Reply;
  /** Reads a `Response`, its body or a client's stream, or a promise of one. */
  stream(source: unknown): Stream;
}

/** A request and its history, parsed once. It has the cache layout, the model's window and `recall`. */
export class Conversation {
  /** Takes fields, or only a model. `tokenizer` is the path of a local model's `tokenizer.json`. */
  constructor(fields: string | (Fields & { model: string; tokenizer?: string }));
  /** Loads a saved conversation, or a request in any other shape, and then sets `fields`. */
  static fromJSON(
    saved: string | Uint8Array | object,
    fields?: Fields & { tokenizer?: string },
  ): Conversation;
  /** The whole conversation as a request, which `JSON.stringify(chat)` saves. */
  toJSON(): Fields;
  readonly target: Target;
  set(fields: Fields): void;
  /** A copy of a field. */
  get(name: string): any;
  /** Adds the user's text, or list of parts. No limit ever cuts a `pinned` message. */
  user(content: string | readonly object[], options?: { pinned?: boolean }): void;
  /** Adds what a call gave: text, an MCP result or any other JSON. An `Error` is a failure. */
  result(call: Call | string, output: unknown, options?: { error?: boolean; pinned?: boolean }): void;
  /** Adds messages in any shape. */
  extend(messages: Iterable<object>): void;
  /** Builds the next request. With `stream`, it asks for its reply as a stream. */
  prepare(options?: { stream?: boolean }): Turn;
}

/** Builds a request in any shape, as objects or JSON text. It gives the same body as `ce build --to`. */
export function build(request: object | string, options?: { to?: Target }): Turn;

/** Reads a whole reply, or all of a stream, with the `ticket` of the turn that it answers. */
export function readReply(ticket: object | string, reply: unknown): Reply;

/** Any error of the engine's. */
export class EngineError extends Error {
  readonly kind: string;
  /** The size of a prompt that does not fit, where that is known. */
  readonly tokens?: number;
  /** The most that would fit, likewise. */
  readonly limit?: number;
}
/** The request cannot be read, or cannot be sent to this API however it is rewritten. */
export class RequestError extends EngineError {}
/** The system text, the tools, the pinned messages and the question do not fit by themselves. */
export class OverBudgetError extends EngineError {}
/** Content or a setting would be lost, and the request has `failOnLoss`. */
export class LossError extends EngineError {}
/** The turn has been read already, or another turn of its conversation has. */
export class StaleTurnError extends EngineError {}
/** Ten replies in a row were not done, and had no call to run. */
export class StalledError extends EngineError {}
/** There is no reply to store. */
export class ReplyError extends EngineError {}
/** The provider says that the prompt is too long. A conversation's next turn is smaller. */
export class ContextOverflowError extends ReplyError {}
/** The provider or the connection failed, and the same request may work later. */
export class RetryableError extends ReplyError {}
/** The provider refused the request, and would again. */
export class ProviderError extends ReplyError {}
/** What was read is no reply of this API's. */
export class UnreadableReplyError extends ReplyError {}
