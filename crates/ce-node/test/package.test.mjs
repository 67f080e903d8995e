// Copy this folder anywhere, and install the packed `ce-engine` in it. `REPOSITORY` is the checkout,
// and `CE` the command that the package must agree with.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { after, test } from 'node:test';
import { inspect } from 'node:util';

import Anthropic from '@anthropic-ai/sdk';
import * as ce from 'ce-engine';
import OpenAI from 'openai';

const { Conversation, build, readReply } = ce;
const root = process.env.REPOSITORY;
const provider = spawn('python3', ['-B', `${root}/crates/ce-python/tests/provider.py`]);
const url = String(await once(provider.stdout, 'data')).trim();
after(() => provider.kill());

const options = { apiKey: 'test', maxRetries: 0 };
const openai = new OpenAI({ ...options, baseURL: `${url}/v1` });
const anthropic = new Anthropic({ ...options, baseURL: url });
const post = (turn) =>
  fetch(url + turn.urlPath, { method: 'POST', headers: turn.headers, body: turn.body });
const WAYS = [
  ['openai-chat', 'gpt-4o', (turn) => openai.chat.completions.create(turn.kwargs)],
  ['openai-responses', 'gpt-5.5', (turn) => openai.responses.create(turn.kwargs)],
  ['anthropic', 'claude-sonnet-4-6', (turn) => anthropic.messages.create(turn.kwargs)],
  ['gemini', 'gemini-3-pro', post],
  ['bedrock', 'us.anthropic.claude-sonnet-4-6', post],
];

async function ask(turn, send, stream) {
  if (!stream) {
    const answer = await send(turn).catch((error) => error);
    return turn.read(answer instanceof Response ? await answer.arrayBuffer() : answer);
  }
  let text = '';
  for await (const event of turn.stream(send(turn))) text += event.type === 'text' ? event.text : '';
  assert.equal(text, turn.reply.text);
  return turn.reply;
}

for (const [to, model, send] of WAYS) {
  for (const stream of [false, true]) {
    test(`a tool loop and each error through ${to}, stream ${stream}`, async () => {
      const chat = new Conversation({ model, to, tools: [{ name: 'add' }], temperature: 0.5 });
      chat.user('What is 2 + 40?');
      const first = await ask(chat.prepare({ stream }), send, stream);
      const [call] = first.calls;
      assert.deepEqual([first.done, call.name], [false, 'add']);
      chat.result(call, call.arguments.a + call.arguments.b_value);
      const turn = chat.prepare({ stream });
      const reply = await ask(turn, send, stream);
      assert.deepEqual([reply.done, reply.text, reply.usage.inputTokens], [true, 'It is 42 ✓', 9]);
      assert.deepEqual((await (await fetch(url)).json()).body, JSON.parse(turn.body));

      const errors = { overflow: ce.ContextOverflowError, denied: ce.ProviderError };
      if (send !== post || stream) errors.busy = ce.RetryableError;
      for (const [question, kind] of Object.entries(errors)) {
        const failing = new Conversation({ model, to });
        failing.user(question);
        await assert.rejects(ask(failing.prepare({ stream }), send, stream), kind);
        assert.equal(failing.get('messages').length, 1);
      }
    });
  }
}

test('it gives the same bytes as the command', () => {
  const targets = 'openai-chat openai-responses anthropic gemini deepseek mistral bedrock';
  for (const name of readdirSync(`${root}/fixtures`).filter((it) => it.endsWith('.json'))) {
    const text = readFileSync(`${root}/fixtures/${name}`, 'utf8');
    for (const to of targets.split(' ')) {
      const expected = spawnSync(process.env.CE ?? 'ce', ['build', '--to', to], { input: text });
      for (const request of [text, JSON.parse(text)]) {
        if (expected.status) assert.throws(() => build(request, { to }), ce.EngineError);
        else assert.equal(`${build(request, { to }).body}\n`, String(expected.stdout));
      }
    }
  }
});

test('CommonJS has the same exports', () => {
  assert.deepEqual({ ...createRequire(import.meta.url)('ce-engine') }, { ...ce });
});

test('a conversation is saved, explained and shown', () => {
  const chat = new Conversation({ model: 'gpt-4o', system: 'half \ud83d', now: new Date(0) });
  chat.user('Hello', { pinned: true });
  const turn = chat.prepare();
  assert.deepEqual(Conversation.fromJSON(JSON.stringify(chat)).prepare().body, turn.body);
  assert.match(turn.explain().text, /Hello/);
  assert.equal(inspect(chat), 'Conversation(gpt-4o, to openai-responses, 1 messages)');
  const reply = { status: 'completed', output: [] };
  assert.deepEqual(readReply(turn.ticket, reply), turn.read(reply));
  assert.throws(() => turn.read(reply), ce.StaleTurnError);
  assert.throws(() => turn.read(new Response('{}')), /arrayBuffer/);
  assert.throws(() => chat.set({ sytem: '' }), ce.RequestError);
  assert.throws(() => build(undefined), Error);
});

test('objects are read as JSON.stringify reads them', () => {
  const inner = { get nested() { return String(build({ model: 'm', messages: [] }).body); } };
  const odd = [undefined, NaN, -1.5e300, new Date(0), () => {}, '', 'é"\\\n\0ÿ😀', 'x'.repeat(1e5), inner];
  const params = { odd, gone: undefined, 'é"': { method() {} }, 1: [[], {}] };
  const { body } = build({ model: 'm', messages: [], params });
  assert.deepEqual(JSON.parse(body), JSON.parse(build(JSON.stringify({ model: 'm', messages: [], params })).body));
  odd.push(params);
  assert.throws(() => build({ model: 'm', messages: [], params }), ce.RequestError);
});

test('a connection that breaks can be tried again', async () => {
  const turn = build({ model: 'gpt-4o', messages: [] });
  const broken = new TypeError('terminated', { cause: { code: 'UND_ERR_SOCKET' } });
  await assert.rejects(ask(turn, () => Promise.reject(broken), true), ce.RetryableError);
  assert.throws(() => turn.read(new Error('terminated', { cause: broken })), ce.RetryableError);
  assert.throws(() => turn.read(new OpenAI.APIUserAbortError()), OpenAI.APIUserAbortError);
});

test('a result that JSON would empty is kept or refused', () => {
  const chat = new Conversation('gpt-4o');
  assert.throws(() => chat.result('a', Promise.resolve(1)), /await it/);
  assert.throws(() => (chat.model = 'other'), TypeError);
  chat.result('a', Buffer.from('hello'));
  chat.result('b', { seen: new Set([1]), by: new Map([['k', new Error('no')]]) });
  const [first, second] = chat.get('messages');
  assert.equal(first.content, 'hello');
  assert.match(JSON.stringify(second).replaceAll('\\', ''), /"seen":\[1\],"by":\{"k":"Error: no"/);
});
