'use strict';

// Values cross to the native part as JSON whose strings are not escaped yet: each stands between two
// bytes that UTF-8 never has. `JSON.stringify` and its string would take ten times as long.

const { classes } = require('./errors.cjs');

const MARK = 0xff;
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, COMMA, COLON] = Buffer.from('[]{},:');
/** Only a cycle gets this deep: the native part has a lower limit. */
const MOST_LEVELS = 1000;
const MOST_KEPT_BYTES = 4 << 20;

/** @type {Buffer | undefined} */
let spare;

/** @param {string} message */
const refusal = (message) => new classes.RequestError({ kind: 'request', message });

/** What `JSON.stringify` would make an empty or a useless object of. @param {any} value */
function plain(value) {
  if (typeof value.then === 'function') throw refusal('a value is a promise; await it first');
  if (value instanceof ArrayBuffer) value = new Uint8Array(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? String(value) : value;
}

class Packer {
  buffer = spare ?? Buffer.allocUnsafeSlow(1 << 16);
  at = 0;

  /** @param {number} bytes */
  reserve(bytes) {
    if (this.at + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.at + bytes, 2 * this.buffer.length));
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
  }

  /** @param {number} byte */
  byte(byte) {
    this.reserve(1);
    this.buffer[this.at++] = byte;
  }

  /** @param {string} text */
  raw(text) {
    const { length } = text;
    this.reserve(3 * length);
    const { buffer, at } = this;
    // For a short name, a loop beats the call into Node.
    let all = length < 32 ? 0 : 0x80;
    for (let index = 0; all < 0x80 && index < length; index++) {
      all |= buffer[at + index] = text.charCodeAt(index);
    }
    this.at += all < 0x80 ? length : buffer.write(text, at);
  }

  /** @param {string} text */
  string(text) {
    this.byte(MARK);
    this.raw(text);
    this.byte(MARK);
  }

  /** As `JSON.stringify` has it, but for what `plain` mends. @param {any} value @param {number} depth */
  value(value, depth) {
    if (typeof value === 'string') return this.string(value);
    if (typeof value === 'bigint') return this.string(String(value));
    if (typeof value !== 'object' || value === null) return this.raw(JSON.stringify(value) ?? 'null');
    if (depth > MOST_LEVELS) throw refusal('a value contains itself');
    if (!Array.isArray(value) && value.constructor !== Object) value = plain(value);
    if (typeof value.toJSON === 'function') value = value.toJSON();
    if (typeof value !== 'object' || value === null) this.value(value, depth);
    else if (Array.isArray(value)) this.list(value, depth + 1);
    else this.object(value, depth + 1);
  }

  /** @param {unknown[]} items @param {number} depth */
  list(items, depth) {
    this.byte(OPEN_LIST);
    for (let index = 0; index < items.length; index++) {
      if (index) this.byte(COMMA);
      this.value(items[index], depth);
    }
    this.byte(CLOSE_LIST);
  }

  /** @param {Record<string, unknown>} members @param {number} depth */
  object(members, depth) {
    this.byte(OPEN_OBJECT);
    const start = this.at;
    for (const key of Object.keys(members)) {
      const value = members[key];
      if (value === undefined || typeof value === 'function' || typeof value === 'symbol') continue;
      if (this.at > start) this.byte(COMMA);
      this.string(key);
      this.byte(COLON);
      this.value(value, depth);
    }
    this.byte(CLOSE_OBJECT);
  }
}

/** The bytes last only until the next call. @param {(packer: Packer) => void} write */
function pack(write) {
  const packer = new Packer();
  // A getter that we call may pack something itself.
  spare = undefined;
  write(packer);
  if (packer.buffer.length <= MOST_KEPT_BYTES) spare = packer.buffer;
  return packer.buffer.subarray(0, packer.at);
}

/** @param {unknown} value */
const packed = (value) => pack((packer) => packer.value(value, 0));

/** Bytes by themselves, such as a command's output, are text. @param {unknown} value */
const decoded = (value) => (value instanceof Uint8Array ? new TextDecoder().decode(value) : value);

/** As `packed`, where text and bytes are JSON already. @param {unknown} value */
function packedDocument(value) {
  const text = decoded(value);
  return typeof text === 'string' ? pack((packer) => packer.raw(text)) : packed(value);
}

module.exports = { decoded, packed, packedDocument };
