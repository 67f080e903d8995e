'use strict';

const { attempt, EngineError } = require('./errors.cjs');

/** @typedef {import('./index.cjs').Event} Event */
/** @typedef {import('./index.cjs').Reply} Reply */

/**
 * JSON in which bytes are base64, as they are on the wire.
 * @param {unknown} value
 */
function withBase64(value) {
  return JSON.stringify(value ?? null, function (key, plain) {
    const own = this[key];
    if (typeof own === 'bigint') return String(own);
    return own instanceof Uint8Array ? Buffer.from(own).toString('base64') : plain;
  });
}

/** A call or an event also has its tool's name as `name`. @param {any} it */
function named(it) {
  if (it.apiName !== undefined) it.name = it.apiName;
  return it;
}

/** One reply, as it is read. */
class Reading {
  #native;

  /** @param {any} native */
  constructor(native) {
    this.#native = native;
  }

  /**
   * Takes bytes or text, cut anywhere, or else one event.
   * @param {unknown} piece
   * @returns {Event[]}
   */
  push(piece) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    const events = attempt(() =>
      bytes instanceof Uint8Array
        ? this.#native.push(bytes)
        : this.#native.pushEvent(withBase64(piece)),
    );
    return JSON.parse(events).map(named);
  }

  /** @returns {[Event[], Reply]} */
  finish() {
    const [events, reply] = JSON.parse(attempt(() => this.#native.finish()));
    reply.calls.forEach(named);
    return [events.map(named), reply];
  }

  /** @param {unknown} reply */
  whole(reply) {
    this.throwIfFailure(reply);
    if (reply instanceof Promise || reply instanceof Response) {
      throw new TypeError('the reply has not arrived: await it or its `arrayBuffer()`, or use `stream`');
    }
    if (reply instanceof ArrayBuffer) reply = new Uint8Array(reply);
    const isText = typeof reply === 'string' || reply instanceof Uint8Array;
    this.push(isText ? reply : withBase64(reply));
    return this.finish()[1];
  }

  /** Throws our error for a client's. @param {any} given */
  throwIfFailure(given) {
    if (given instanceof EngineError) throw given;
    if (!(given instanceof Error)) return;
    /** @type {any} */
    const { status, statusCode, $metadata, error, body, name, message, cause } = given;
    const code = [status, statusCode, $metadata?.httpStatusCode].find((it) => it >= 100 && it < 600);
    // `fetch` tells of a broken connection only in its error's cause.
    const kinds = [name, given.constructor.name, cause?.code && 'connection'].join(' ');
    const said = error ?? body ?? message;
    const text = typeof said === 'string' ? said : withBase64(said);
    attempt(() => this.#native.fail(code, kinds, text), given);
  }
}

/** A reply's events. Once they end, `reply` has the whole of it. */
class Stream {
  #reading;
  #source;
  #onReply;
  /** @type {Reply | undefined} */
  #reply;

  /** @param {Reading} reading @param {unknown} source @param {(reply: Reply) => void} onReply */
  constructor(reading, source, onReply) {
    this.#reading = reading;
    this.#source = source;
    this.#onReply = onReply;
  }

  get reply() {
    if (!this.#reply) throw new Error('the stream has not ended; go through its events first');
    return this.#reply;
  }

  async *[Symbol.asyncIterator]() {
    try {
      /** @type {any} */
      const source = await this.#source;
      if (source instanceof Error) throw source;
      if (source?.ok === false) {
        const said = { status: source.status, body: await source.text() };
        throw Object.assign(new Error(`HTTP ${source.status}`), said);
      }
      const isWhole = typeof source === 'string' || source instanceof Uint8Array;
      const isIterable = source?.[Symbol.asyncIterator] || source?.[Symbol.iterator];
      // A `Response` has its bytes as `body`, and AWS's client its events as `stream`.
      const pieces = isWhole ? [source] : isIterable ? source : (source.body ?? source.stream);
      for await (const piece of pieces) {
        for (const event of this.#reading.push(piece)) yield event;
      }
    } catch (error) {
      // A fault of the caller's own, and an abort that it asked for, are left as they are.
      const { name, cause, constructor } = /** @type {any} */ (error) ?? {};
      const isOwn = (error instanceof TypeError && !cause) || /Abort/.test(name + constructor?.name);
      if (!isOwn) this.#reading.throwIfFailure(error);
      throw error;
    }
    const [events, reply] = this.#reading.finish();
    this.#onReply((this.#reply = reply));
    yield* events;
  }
}

module.exports = { Reading, Stream, withBase64 };
