// Builds the native part with Cargo, and puts it where the package loads it from.
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';

const options = '--profile bindings --package ce-node --message-format json-render-diagnostics';
const report = execFileSync('cargo', ['build', ...options.split(' ')], {
  cwd: new URL('.', import.meta.url),
  encoding: 'utf8',
  maxBuffer: Infinity,
  stdio: ['ignore', 'pipe', 'inherit'],
});
const artifacts = report.trim().split('\n').map((line) => JSON.parse(line));
const library = artifacts.findLast((artifact) => artifact.target?.kind.includes('cdylib'));
copyFileSync(library.filenames[0], new URL('lib/native.node', import.meta.url));
