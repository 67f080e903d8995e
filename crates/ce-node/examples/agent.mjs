// An agent with an MCP server's tools, which streams, summarises, and resumes from chat.json.
//
//     npm install @modelcontextprotocol/sdk
//     node agent.mjs BASE_URL MODEL FOLDER "What is in the folder?"
//
// It can read and change all that is in FOLDER. `API_KEY` is sent as the key, and `WINDOW` gives the
// context window of a local server.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Conversation } from 'ce-engine';

const SAVED = 'chat.json';
const MOST_STEPS = 20;

/** A model's text must not steer the terminal. @param {string} text */
const show = (text) => process.stdout.write(text.replace(/[^\P{Cc}\n\t]/gu, ''));

const [baseUrl, model, folder, question] = process.argv.slice(2);
if (!question) throw new Error('usage: node agent.mjs BASE_URL MODEL FOLDER QUESTION');

const files = new Client({ name: 'agent', version: '1' });
const args = ['-y', '@modelcontextprotocol/server-filesystem', folder];
await files.connect(new StdioClientTransport({ command: 'npx', args }));
try {
  const chat = Conversation.fromJSON(existsSync(SAVED) ? readFileSync(SAVED) : [], {
    model,
    to: 'openai-chat',
    system: `You work in the folder ${resolve(folder)}.`,
    tools: (await files.listTools()).tools,
    budget: { contextWindow: Number(process.env.WINDOW ?? 0) },
    compaction: {},
    maxTokens: 1000,
  });
  chat.user(question);
  for (let step = 1; step <= MOST_STEPS; step++) {
    chat.set({ forceFinish: step === MOST_STEPS });
    const turn = chat.prepare({ stream: true });
    const headers = { ...turn.headers, authorization: `Bearer ${process.env.API_KEY ?? 'none'}` };
    const post = { method: 'POST', headers, body: turn.body };
    const stream = turn.stream(fetch(`${baseUrl.replace(/\/$/, '')}/chat/completions`, post));
    for await (const event of stream) show(event.type === 'call' ? `\n> ${event.name} ` : event.text);
    show('\n');
    for (const call of stream.reply.calls) {
      chat.result(call, await files.callTool({ name: call.name, arguments: call.arguments }));
    }
    writeFileSync(SAVED, JSON.stringify(chat));
    if (stream.reply.done) break;
  }
} finally {
  await files.close();
}
