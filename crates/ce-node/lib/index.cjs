'use strict';

const { inspect } = require('node:util');

const { attempt, classes } = require('./errors.cjs');
const native = require('./native.cjs');
const { decoded, packed, packedDocument } = require('./packed.cjs');
const { Reading, Stream } = require('./reading.cjs');

class Turn {
  #native;
  /** @type {unknown} */
  reply;

  /** @param {any} turn */
  constructor(turn) {
    this.#native = turn;
    this.body = turn.takeBody();
  }

  get kwargs() {
    const [all, blobs] = JSON.parse(attempt(() => this.#native.arguments(this.body)));
    for (const path of blobs) {
      const key = path.pop();
      let holder = all;
      for (const step of path) holder = holder[step];
      holder[key] = Buffer.from(holder[key], 'base64');
    }
    return all;
  }

  get target() {
    return JSON.parse(this.#native.address())[0];
  }

  get urlPath() {
    return JSON.parse(this.#native.address())[1];
  }

  get headers() {
    return Object.fromEntries(JSON.parse(this.#native.address())[2]);
  }

  get ticket() {
    return JSON.parse(this.#native.ticket());
  }

  get metadata() {
    return JSON.parse(this.#native.metadata());
  }

  get repairs() {
    return this.metadata.repairs;
  }

  explain() {
    return JSON.parse(attempt(() => this.#native.explain()));
  }

  /** @param {unknown} reply */
  read(reply) {
    return (this.reply = new Reading(new native.Reading(this.#native)).whole(reply));
  }

  /** @param {unknown} source */
  stream(source) {
    const reading = new Reading(new native.Reading(this.#native));
    return new Stream(reading, source, (reply) => (this.reply = reply));
  }

  [inspect.custom]() {
    return `Turn(${this.target}, ${this.body.length} bytes, ${this.repairs.length} repairs)`;
  }
}

class Conversation {
  #native;

  /** @param {Record<string, unknown> | string} given @param {unknown} saved */
  constructor(given, saved = '[]') {
    /** @type {Record<string, unknown>} */
    const { tokenizer, ...fields } = typeof given === 'string' ? { model: given } : given;
    // Fields are set with `set`, and an assignment must not look as if it worked.
    if (new.target === Conversation) Object.preventExtensions(this);
    this.#native = attempt(() => new native.Conversation(packedDocument(saved), tokenizer));
    this.set(fields);
  }

  /** @param {unknown} saved @param {Record<string, unknown>} fields */
  static fromJSON(saved, fields = {}) {
    return new Conversation(fields, saved);
  }

  toJSON() {
    return JSON.parse(attempt(() => this.#native.save()));
  }

  /** @param {Record<string, unknown>} fields */
  set(fields) {
    for (const [name, value] of Object.entries(fields)) {
      attempt(() => this.#native.set(name, packed(value)));
    }
  }

  /** @param {string} name */
  get(name) {
    return JSON.parse(attempt(() => this.#native.get(name)));
  }

  get target() {
    return this.#native.target();
  }

  /** @param {unknown} content */
  user(content, { pinned = false } = {}) {
    if (typeof content === 'string') this.#native.user(content, Boolean(pinned));
    else this.extend([{ role: 'user', content: decoded(content), ...(pinned && { pinned }) }]);
  }

  /** @param {{id: string} | string} call @param {unknown} output */
  result(call, output, { error = false, pinned = false } = {}) {
    const id = typeof call === 'string' ? call : call.id;
    const json = packed(decoded(output));
    attempt(() => this.#native.result(id, json, error || output instanceof Error, pinned));
  }

  /** @param {Iterable<unknown>} messages */
  extend(messages) {
    attempt(() => this.#native.extend(packed([...messages])));
  }

  prepare({ stream = false } = {}) {
    const turn = attempt(() => this.#native.prepare(stream));
    const warning = turn.warning();
    if (warning) process.emitWarning(warning);
    return new Turn(turn);
  }

  [inspect.custom]() {
    const { length } = this.get('messages');
    return `Conversation(${this.get('model')}, to ${this.target}, ${length} messages)`;
  }
}

/** @param {unknown} request @param {{to?: string}} options */
function build(request, { to } = {}) {
  return new Turn(attempt(() => native.build(packedDocument(request), to)));
}

/** @param {unknown} ticket @param {unknown} reply */
function readReply(ticket, reply) {
  return new Reading(attempt(() => native.Reading.ofTicket(packedDocument(ticket)))).whole(reply);
}

module.exports = { Conversation, Turn, build, readReply, ...classes };
