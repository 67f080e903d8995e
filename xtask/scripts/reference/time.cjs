// node time.cjs FILE: microseconds per request, JSON text in to JSON text out, once the JIT is warm.
// install.sh copies this file beside the engine that it bundles.
const { MessagesEngine, ToolsEngine } = require(`${__dirname}/engine.cjs`);
const lines = require('fs').readFileSync(process.argv[2], 'utf8').trim().split('\n');

/** @param {string} line */
async function build(line) {
  const request = JSON.parse(line);
  const variables = Object.entries(request.variables ?? {});
  request.variableGenerators = Object.fromEntries(variables.map(([name, value]) => [name, () => value]));
  const result = await new MessagesEngine(request).process();
  const { manifests = [], tools: toolIds } = request.toolsConfig ?? {};
  const { model, provider } = request;
  result.tools = new ToolsEngine({ manifestSchemas: manifests }).generateTools({ toolIds, model, provider });
  return JSON.stringify(result);
}

(async () => {
  let best = Infinity;
  const deadline = performance.now() + 2500;
  for (let pass = 0; pass < 3 || performance.now() < deadline; pass++) {
    const start = performance.now();
    for (const line of lines) await build(line);
    best = Math.min(best, performance.now() - start);
  }
  console.log((best * 1000) / lines.length);
})();
