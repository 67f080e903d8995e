// Times `ce-engine` and the AI SDK, from a history held as objects to bytes. Nothing is sent.
// Its argument is a JSON file of stored requests by workload.
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, jsonSchema, tool } from 'ai';
import { build, Conversation } from 'ce-engine';

/** @typedef {{model: string, max_tokens: number, messages: any[], tools: any[]}} History */

const MODEL = 'claude-sonnet-5-5';
const STEPS = 10;
const ANSWER = { type: 'message', content: [{ type: 'text', text: 'Done.' }], stop_reason: 'end_turn' };

/** Microseconds of processor time. */
function now() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** The request in OpenAI's form. @param {string} stored @returns {History} */
function historyOf(stored) {
  const { messages, tools = [] } = JSON.parse(String(build(stored, { to: 'openai-chat' }).body));
  return { model: MODEL, max_tokens: 1024, messages, tools };
}

/** The AI SDK's own form, which is made before the clock starts. @param {any[]} messages @returns {any[]} */
function modelMessages(messages) {
  const names = new Map();
  return messages.map(({ role, content, tool_calls: calls = [], tool_call_id: toolCallId }) => {
    if (role === 'tool') {
      const output = { type: 'text', value: content };
      return { role, content: [{ type: 'tool-result', toolCallId, toolName: names.get(toolCallId), output }] };
    }
    /** @type {object[]} */
    const parts = content ? [{ type: 'text', text: content }] : [];
    for (const { id, function: call } of calls) {
      names.set(id, call.name);
      parts.push({ type: 'tool-call', toolCallId: id, toolName: call.name, input: JSON.parse(call.arguments) });
    }
    return { role, content: parts };
  });
}

/** Ends when the SDK hands its body to `fetch`, so that no reply is timed. @param {History} history */
function aiSdk({ messages: [system, ...rest], tools: offered }) {
  const tools = Object.fromEntries(
    offered.map(({ function: { name, description, parameters } }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters) }),
    ]),
  );
  /** @type {(body: Buffer) => void} */
  let sent;
  const model = createAnthropic({
    apiKey: 'none',
    fetch: (_url, init) => new Promise(() => sent(Buffer.from(String(init?.body)))),
  })(MODEL);
  const settings = { model, tools, system: system.content, maxOutputTokens: 1024, maxRetries: 0 };
  const messages = modelMessages(rest);
  return () =>
    new Promise((resolve, reject) => {
      sent = resolve;
      generateText({ ...settings, messages }).catch(reject);
    });
}

/** Microseconds for a job, in the best pass. @param {(() => unknown)[]} jobs */
async function best(jobs) {
  let least = Infinity;
  for (let passes = 0, deadline = now() + 1.5e6; passes < 3 || now() < deadline; passes++) {
    const start = now();
    for (const job of jobs) await job();
    // Node frees native memory only between turns of its loop, which any real call has.
    await setImmediate();
    least = Math.min(least, now() - start);
  }
  return least / jobs.length;
}

/** Microseconds to add a question and get the body, with the default layout and budget. @param {History} history */
async function step(history) {
  let least = Infinity;
  for (let pass = 0; pass < 3; pass++) {
    const chat = new Conversation(history);
    let [turn, spent] = [chat.prepare(), 0];
    for (let number = 0; number < STEPS; number++) {
      turn.read(ANSWER);
      await setImmediate();
      const start = now();
      chat.user(`And number ${number}?`);
      turn = chat.prepare();
      spent += now() - start;
    }
    least = Math.min(least, spent);
  }
  return least / STEPS;
}

/** @type {Record<string, object>[]} */
const [builds, steps] = [{}, {}];
for (const [name, stored] of Object.entries(JSON.parse(readFileSync(process.argv[2], 'utf8')))) {
  /** @type {History[]} */
  const histories = stored.map(historyOf);
  const theirs = { 'the AI SDK': await best(histories.map(aiSdk)) };
  const ours = await best(histories.map((it) => () => build(it, { to: 'anthropic' }).body));
  builds[name] = { '`build`': ours, ...theirs };
  let spent = 0;
  for (const history of histories) spent += await step(history);
  steps[name] = { 'A step': spent / histories.length, ...theirs };
}
console.log(JSON.stringify({ 'Node: one request': builds, "Node: a conversation's step": steps }));
