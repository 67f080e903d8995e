'use strict';

const { attempt, EngineError } = require('./errors.cjs');
const { packed, packedDocument } = require('./packed.cjs');

/** @typedef {import('./index.cjs').Event} Event */
/** @typedef {import('./index.cjs').Reply} Reply */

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
   * Takes bytes or text, cut anywhere, or else an object: one event, or all there is.
   * @param {unknown} piece
   * @returns {Event[]}
   */
  push(piece, isWhole = false) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    const events = attempt(() =>
      bytes instanceof Uint8Array
        ? this.#native.push(bytes, isWhole)
        : this.#native.pushObject(packed(piece), isWhole),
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
    this.push(reply, true);
    return this.finish()[1];
  }

  /** Throws our error for a client's. @param {any} given */
  throwIfFailure(given) {
    if (given instanceof EngineError) throw given;
    if (!(given instanceof Error)) return;
    /** @type {any} */
    const { status, statusCode, $metadata, error, body, name, message, cause } = given;
    const code = [status, statusCode, $metadata?.httpStatusCode].find((it) => it >= 100 && it < 600);
    const kinds = `${name} ${given.constructor.name}`;
    // A fault of the caller's own, and an abort that it asked for, are left as they are.
    if ((given instanceof TypeError && !cause) || /Abort/.test(kinds)) throw given;
    // `fetch` tells of a broken connection only in a cause, which a client may wrap again.
    const isBroken = [cause, cause?.cause, cause?.cause?.cause].some((it) => it?.code);
    const said = packedDocument(error ?? body ?? message);
    attempt(() => this.#native.fail(code, isBroken ? 'connection' : kinds, said), given);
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
      this.#reading.throwIfFailure(error);
      throw error;
    }
    const [events, reply] = this.#reading.finish();
    this.#onReply((this.#reply = reply));
    yield* events;
  }
}

module.exports = { Reading, Stream };
