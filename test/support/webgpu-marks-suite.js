// The labels, stacks and zones of WebGPU work, on whichever driver is given.
const fs = require('node:fs');
const path = require('node:path');
const { validationErrors } = require('./drivers');
const { root, runCli, runNode, temporaryDirectory } = require('./process');
const { readRows } = require('./trace-rows');

const PROGRAM = path.join(__dirname, 'webgpu-scenarios.mjs');
const SOURCE = fs.readFileSync(PROGRAM, 'utf8').split('\n');

/** The lines of the statement that has this comment. A formatter may have spread it over several. */
function linesOf(comment) {
  const last = SOURCE.findIndex((line) => line.endsWith(`// ${comment}`)) + 1;
  return Array.from({ length: SOURCE[last - 1].trim().startsWith('})') ? 4 : 1 }, (_, i) => last - i);
}

/** `driver()` returns the environment that selects it, and `validation()` that of the validation layer. */
function webgpuMarksSuite(driver, validation = () => ({})) {
  const directory = temporaryDirectory();
  let traces = 0;

  async function finish(ended, output) {
    expect(await ended).toMatchObject({ status: 0 });
    return { ...(await ended), ...(await readRows(output)), output };
  }
  function underRun(scenario, flags = [], env = {}, program = PROGRAM) {
    const output = path.join(directory, `${traces++}.gputrace`);
    const args = ['run', '-o', output, ...flags, '--', process.execPath, program, scenario];
    return finish(runCli(args, { env: { ...driver(), ...env } }), output);
  }
  function withTracer(scenario, options = {}, env = {}) {
    const output = path.join(directory, `${traces++}.gputrace`);
    return finish(
      runNode([PROGRAM, scenario], {
        env: { ...driver(), TRACER: JSON.stringify({ output, ...options }), ...env },
      }),
      output,
    );
  }

  test.each([
    ['under run', () => underRun('labels')],
    ['with a tracer', () => withTracer('labels')],
    ['with a tracer under run', () => underRun('labels', [], { TRACER: '{}' })],
  ])('%s, the labels of pipelines, modules, passes and encoders name the work', async (_, trace) => {
    const { ofKind, warnings } = await trace();
    expect(ofKind('dispatch').map(({ name, enclosing }) => `${enclosing} > ${name}`)).toEqual([
      'pass > twin',
      'pass > other twin',
      'pass > plain',
      'pass > module',
      'encoder > renamed',
      'encoder > twin',
      'encoder > shared_code',
    ]);
    expect(ofKind('renderPass').map(({ name }) => name)).toEqual(['shadows', 'sky']);
    expect(ofKind('label').map(({ name }) => name)).toEqual(['pass', 'encoder']);
    const [twin, otherTwin] = ofKind('dispatch').map(({ kernel }) => kernel);
    expect(otherTwin).toBe(twin);
    expect(Object.fromEntries(twin.attributes)).toMatchObject({
      entryPoint: 'shared_code',
      workgroupSize: '64,1,1',
    });
    expect([twin.attributes.has('spirv'), twin.attributes.has('wgsl'), warnings]).toEqual([false, false, []]);
  });

  test("work keeps the label that it was encoded under, and Dawn's own work gets none", async () => {
    const { ofKind } = await underRun('changingLabels');
    expect(ofKind('dispatch').map(({ name }) => name)).toEqual([
      ...['one', 'two', 'three', 'second module', 'hidden', 'cleared'],
      "(Dawn's check of an indirect dispatch)",
      ...['indirect', 'indirect'],
    ]);
  });

  test('labels and entry functions name the work even if webgpu was imported before gpu-tracer', async () => {
    const { ofKind } = await withTracer('labels', {}, { WEBGPU_FIRST: '1' });
    expect(ofKind('dispatch').map(({ name }) => name)).toEqual([
      'twin',
      'other twin',
      'plain',
      'module',
      'renamed',
      'twin',
      'shared_code',
    ]);
  });

  test("--shaders keeps each kernel's WGSL and SPIR-V", async () => {
    const { attributes } = (await underRun('labels', ['--shaders'])).ofKind('dispatch')[2].kernel;
    expect(Buffer.from(attributes.get('wgsl')).toString()).toContain('fn plain(');
    expect(Buffer.from(attributes.get('spirv')).readUInt32LE(0)).toBe(0x07230203);
  });

  function expectStacks({ ofKind }) {
    const own = ({ stack }) =>
      stack.filter(({ file }) => path.resolve(root, file) === PROGRAM).map(({ line }) => line);
    const lines = own(ofKind('dispatch').at(-1));
    expect(linesOf('DISPATCH')).toContain(lines[0]);
    expect(lines).toEqual(expect.arrayContaining([...linesOf('AFTER_AWAIT'), ...linesOf('AWAITS')]));
    expect(linesOf('PASS')).toContain(own(ofKind('renderPass').at(-1))[0]);
    // Dawn clears a new buffer for the dispatch that first uses it, so that copy has the dispatch's stack.
    const copies = ofKind('copy').flatMap((row) => own(row).slice(0, 1));
    expect(new Set(copies.filter((line) => line !== lines[0]))).toEqual(new Set(linesOf('COPY')));
  }

  test('--stacks and the option stacks give each dispatch, pass and copy its stack, async frames included', async () => {
    expectStacks(await underRun('stacks', ['--stacks']));
    expectStacks(await withTracer('stacks', { stacks: true }));
    expect((await underRun('stacks')).rows.flatMap(({ stack }) => stack)).toEqual([]);
  });

  test('stacks lead through a source map, and are still there in the newest part of a limited trace', async () => {
    const outfile = path.join(directory, 'minified.mjs');
    const define = { 'import.meta.url': JSON.stringify(`file://${PROGRAM}`) };
    await require('esbuild').build({
      entryPoints: [PROGRAM],
      outfile,
      minify: true,
      sourcemap: true,
      define,
      absWorkingDir: root,
    });
    const traced = await underRun(
      'stacks',
      ['--stacks', '--max-size=64kB', '--keep=newest'],
      { ROUNDS: '1200' },
      outfile,
    );
    expect(traced.warnings).toEqual([expect.stringContaining('only the newest')]);
    expectStacks(traced);
  });

  test('work belongs to the zone in which it was encoded, and otherwise to the one that submits it', async () => {
    const { ofKind, warnings, stdout, stderr } = await withTracer('deferred', {}, validation());
    expect(ofKind('dispatch').map(({ name, enclosing }) => `${enclosing} > ${name}`)).toEqual([
      'first > a',
      'second > b',
      'only submits > c',
      'manual > a',
      'encodes and submits > b',
      'still open > a',
      'inner > b',
      'ordinary > c',
    ]);
    const zones = Object.fromEntries(ofKind('zone').map(({ name, busyNs }) => [name, busyNs]));
    expect([ofKind('zone').length, Object.keys(zones).length, warnings]).toEqual([9, 9, []]);
    const work = ofKind('dispatch').map(({ busyNs }) => busyNs);
    const submits = ofKind('submit').map(({ busyNs }) => busyNs);
    for (const [name, index] of Object.entries({
      first: 0,
      second: 1,
      manual: 3,
      'encodes and submits': 4,
      inner: 6,
    }))
      expect(zones[name]).toBeGreaterThanOrEqual(work[index]);
    expect(zones.first + zones.second).toBeLessThanOrEqual(zones.outer);
    expect(zones.outer).toBeLessThanOrEqual(submits[0] - work[2]);
    expect(zones.manual + zones['encodes and submits']).toBe(submits[1]);
    expect(zones.inner).toBeLessThanOrEqual(submits[2] - work[5]);
    expect([zones['only submits'], zones['still open'], zones.ordinary]).toEqual([
      submits[0],
      submits[2],
      submits[3],
    ]);
    expect(validationErrors(stdout + stderr).filter((id) => /Query|Timestamp|Pipeline/i.test(id))).toEqual(
      [],
    );
  });

  test("a window leaves out a concurrent one's work that it submits", async () => {
    const { ofKind } = await withTracer('concurrent');
    const zones = Object.fromEntries(ofKind('zone').map(({ name, busyNs }) => [name, busyNs]));
    expect(zones.other).toBeGreaterThanOrEqual(ofKind('dispatch')[0].busyNs);
    expect(zones.other + zones.submitter).toBe(ofKind('submit')[0].busyNs);
  });

  test('zones follow the work at the detail "zones" too', async () => {
    const { rows } = await withTracer('deferred', { detail: 'zones' });
    expect(rows.filter(({ busyNs }) => busyNs > 0)).toHaveLength(9);
  });

  test('a program sees the same errors and the same classes as it does untraced', async () => {
    const plain = JSON.parse((await runNode([PROGRAM, 'mistakes'], { env: driver() })).stdout);
    expect(plain.seen.length).toBeGreaterThanOrEqual(11);
    expect(JSON.parse((await withTracer('mistakes', { stacks: true })).stdout)).toEqual(plain);
  });
}

module.exports = { webgpuMarksSuite };
