// The lint rule that keeps the imports of lib/ going one way, with the project's own ESLint configuration.
const { root, runNode } = require('../support/process');

const REJECTED = [
  ['lib/util/x.ts', "import { KINDS } from '../format/records';"],
  ['lib/model/x.ts', "import type { Report } from '../analysis/report';"],
  ['lib/model/x.ts', "type Report = import('../analysis/report').Report;"],
  ['lib/analysis/x.ts', "export { formatTable } from '../outputs/table';"],
  ['lib/outputs/html/x.ts', "const load = () => require('../../live');"],
  ['lib/live/x.ts', "const load = () => import('../tracer/tracer');"],
  ['lib/tracer/x.ts', "import { readTrace } from '..';"],
  ['lib/index.ts', "import { measure } from './bench';"],
  ['lib/bench/x.ts', "import { instrument } from '../otel';"],
  ['lib/otel/x.ts', "import { parse } from '../cli/command';"],
  ['lib/analysis/x.ts', "import { loadNative } from '../sources/native/load';"],
  ['lib/outputs/x.ts', "import { webgpuFlags } from '../sources/webgpu/dawn-flags';"],
  ['lib/libraries/x.ts', "import { webgpuFlags } from '../sources/webgpu/dawn-flags';"],
  ['lib/preload/x.ts', "import { parse } from '../cli/command';"],
  ['lib/sources/native/x.ts', "import { webgpuFlags } from '../webgpu/dawn-flags';"],
  ['lib/sources/webgpu/x.ts', "import { loadNative } from '../native/load';"],
];

const ALLOWED = [
  ['lib/outputs/html/x.ts', "import type { Report } from '../../analysis/report';"],
  ['lib/live/x.ts', "import { loadNative } from '../sources/native/load';"],
  ['lib/tracer/x.ts', "const live = require('../live') as typeof import('../live');"],
  ['lib/cli/x.ts', "import { readTrace } from '..';"],
];

// ESLint loads its configuration with import(), which jest does not offer, so it runs in a child process. The files
// do not exist, so it runs without type information.
const LINT = `
  const { ESLint } = require('eslint');
  const eslint = new ESLint({
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId.includes('no-restricted-'),
  });
  const lint = async ([filePath, code]) => (await eslint.lintText(code, { filePath }))[0].messages;
  Promise.all(JSON.parse(process.argv[1]).map(lint)).then((all) => console.log(JSON.stringify(all)));`;

let messagesFor;
beforeAll(async () => {
  const cases = [...REJECTED, ...ALLOWED];
  const { stdout, stderr } = await runNode(['-e', LINT, JSON.stringify(cases)], { cwd: root });
  expect(stderr).toBe('');
  const results = JSON.parse(stdout);
  messagesFor = (file, code) => results[cases.findIndex((each) => each[0] === file && each[1] === code)];
});

test.each(REJECTED)('%s may not hold: %s', (file, code) => {
  expect(messagesFor(file, code)).toMatchObject([
    { severity: 2, ruleId: expect.stringContaining('no-restricted-') },
  ]);
});

test.each(ALLOWED)('%s may hold: %s', (file, code) => {
  expect(messagesFor(file, code)).toEqual([]);
});
