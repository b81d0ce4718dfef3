// Captures every compute kernel in one run of a command or a page, and prints what `explain` finds of each, as JSON.
//   node every-kernel.js COMMAND...      node every-kernel.js URL BROWSER BROWSER_FLAG...
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { readInbox } = require('../../../dist/capture/inbox');
const { captureCommand, captureUrl } = require('../../../dist/cli/explain/capture');
const { hostFor } = require('../../../dist/cli/explain/replay-host');
const { InheritedResources } = require('../../../dist/cli/run/inherited-resources');
const { candidatesIn } = require('../../../dist/replay/choose');
const { explain } = require('../../../dist/replay/explain');
const { Replay } = require('../../../dist/replay/replay');

/** An ellipsis stands for a part of a name that a table has left out, so this is every name. */
const request = { name: '…' };

async function main(words) {
  const inbox = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-test-'));
  process.on('exit', () => fs.rmSync(inbox, { recursive: true }));
  const [url, browser, ...browserArg] = words;
  const settings = { browser, browserArg, headless: true, until: 'document.title === "done"' };
  const inherited = new InheritedResources();
  inherited.divertStdout();
  const problems = await (url.startsWith('http:')
    ? captureUrl(inbox, request, url, settings)
    : captureCommand(inbox, request, words, inherited));
  const found = readInbox(inbox);
  const all = candidatesIn(found);
  const replay = new Replay(hostFor(all[0].capture.origin, settings, false, found.surveys[0].dawn), all[0]);
  const kernels = [];
  for (const stored of all) {
    replay.use(stored);
    kernels.push(await explain(replay, undefined, () => {}));
  }
  await replay.close();
  const refusals = found.surveys.flatMap(({ shapes }) => shapes.flatMap(({ refusal }) => refusal ?? []));
  console.log(JSON.stringify({ problems, refusals, kernels }));
}

main(process.argv.slice(2));
