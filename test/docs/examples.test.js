// Runs every fenced block of the manual, as written, on a software driver. Output goes in blocks of `text`.
const { includeDir } = require('../..');
const { temporaryDirectory } = require('../support/process');
const { ELSEWHERE } = require('./support/elsewhere');
const { blocksOf, importsHarness, needsBrowser, pages } = require('./support/markdown');
const { createProject } = require('./support/project');

const directory = temporaryDirectory();
const isElsewhere = (line) => ELSEWHERE.some((pattern) => pattern.test(line));

/** The pages whose examples are fragments, each with the module that sets up what the page says is there. */
const PRELUDES = { 'docs/guides/benchmarking.md': './bench-prelude.mjs' };

const RUNNERS = {
  js(project, code, page) {
    project.write('example.mjs', code);
    const prelude = page in PRELUDES ? ['--import', PRELUDES[page]] : [];
    return project.run(process.execPath, ...prelude, 'example.mjs');
  },

  sh(project, code) {
    const lines = code.split('\n').filter((line) => !isElsewhere(line));
    const awaited = /&$/m.test(code) ? ['wait $!'] : [];
    return project.run('bash', '-e', '-o', 'pipefail', '-c', [...lines, ...awaited].join('\n'));
  },

  // A part of an addon, which can only be compiled. test/native/session runs the whole one in examples/addon.
  cpp(project, code) {
    project.write('example.cc', code);
    return project.run('c++', '-c', '-Wall', '-Werror', '-I', includeDir, 'example.cc');
  },

  jsonc(project, code) {
    project.write('config.jsonc', code);
    return project.run('gpu-tracer', 'run', '-c', 'config.jsonc', '--', 'node', 'app.js');
  },
};

// test/conda checks the workflow, which is in YAML.
const isRunHere = ({ language, code }) =>
  !['text', 'yaml'].includes(language) &&
  !importsHarness({ code }) &&
  !needsBrowser({ code }) &&
  !(language === 'sh' && code.trim().split('\n').every(isElsewhere));

describe.each(pages.filter((page) => blocksOf(page).some(isRunHere)))('%s', (page) => {
  // The blocks of a page run in order, and may use the files that earlier ones made.
  let project;
  beforeAll(() => (project = createProject(directory)));

  test.each(blocksOf(page).filter(isRunHere))('line $line, in $language', async ({ language, code }) => {
    expect(Object.keys(RUNNERS)).toContain(language);
    const { status, stdout, stderr } = await RUNNERS[language](project, code, page);
    expect({ status, output: stdout + stderr }).toEqual({
      status: 0,
      output: expect.not.stringContaining('GpuTracerWarning'),
    });
  });
});

test('every command that is left to another check is still in the manual', () => {
  const lines = pages.flatMap(blocksOf).flatMap(({ code }) => code.split('\n'));
  expect(ELSEWHERE.filter((pattern) => !lines.some((line) => pattern.test(line)))).toEqual([]);
});
