// Keep `ce` open, and ask it for one prompt after another.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const ce = spawn('ce', ['build', '--jsonl'], { stdio: ['pipe', 'pipe', 'inherit'] });
const lines = createInterface({ input: ce.stdout })[Symbol.asyncIterator]();

for (const question of ['Hello', 'And again']) {
  const request = { systemRole: 'Be brief.', messages: [{ role: 'user', content: question }] };
  ce.stdin.write(JSON.stringify(request) + '\n');
  const answer = JSON.parse((await lines.next()).value);
  if (answer.error) throw new Error(answer.error.message);
  console.log(answer.messages.at(-1).content);
}
ce.stdin.end();
