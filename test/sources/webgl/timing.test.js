// The times and counts of WebGL, under `gpu-tracer run URL`.
const fs = require('node:fs');
const path = require('node:path');
const { openTrace } = require('../../..');
const { runCli } = require('../../support/process');
const { readsPlantedRatio } = require('../../support/webgl/ratio-suite');
const { useWebglPages } = require('../../support/webgl/run');

const { traced, alone } = useWebglPages();
const scene = (name, options) => ['scenes.mjs', name, options];

readsPlantedRatio(traced);

test('a frame gives the times of its draws, or else those of its passes and its own', async () => {
  const run = await traced(scene('pair', { alike: true }));
  const { zones } = await run.read();
  const framesOf = (wanted) => new Set(zones.flatMap(({ kind, frame }) => (kind === wanted ? frame : [])));
  const [ofDraws, ofPasses] = [framesOf('draw'), framesOf('renderPass')];
  expect([ofDraws.size + ofPasses.size, new Set([...ofDraws, ...ofPasses]).size]).toEqual([48, 48]);
  expect(ofDraws.size).toBeLessThan(20);
  expect(zones.every(({ kind, timedApart }) => kind !== 'draw' || timedApart)).toBe(true);
  expect(run.findings.find(({ type }) => type === 'frames')).toMatchObject({
    count: 48,
    leftOut: ofDraws.size,
  });
  const withoutGpuTime = [];
  for await (const { frame, gpuNs } of (await openTrace(run.trace)).rows('frames'))
    if (!gpuNs) withoutGpuTime.push(frame);
  expect(withoutGpuTime).toEqual([...ofDraws]);
  expect(run.stderr).toMatch(/A draw's time is an estimate/);

  // Only their order tells these two apart, and the frames that timed neither must go by it.
  const byPosition = JSON.parse(
    (await runCli(['report', '--format=json', '--by=position', run.trace])).stdout,
  );
  const [first, second] = ['light #1', 'light #2'].map((name) =>
    byPosition.zones.find((row) => row.name === name),
  );
  expect(second.totalNs / first.totalNs).toBeGreaterThan(1.5);
});

test('one heavy draw among 300 small ones is timed in each sampled frame, and is named', async () => {
  const { row, advice } = await traced(scene('crowd', { rounds: 600 }));
  expect(['heavy', 'odd', 'even'].map((name) => row('draw', name).count)).toEqual([60, 9000, 9000]);
  const { count, timed } = row('renderPass', 'pass 1 to canvas');
  expect(row('draw', 'heavy').timed).toBe(count - timed);
  expect(advice.find(({ type }) => type === 'gpu').message).toMatch(/^heavy in pass 1 to canvas is about/);
});

test("a slow script in and after a pass is no part of that pass's time", async () => {
  const { row } = await traced(scene('slowScript'));
  expect(row('renderPass', 'pass 1 to canvas')).toMatchObject({ count: 16 });
  expect(row('renderPass', 'pass 1 to canvas').medianNs).toBeLessThan(15e6);
});

test.each([1, 2])('WebGL %d: every command is counted, and the pixels are as untraced', async (version) => {
  const call = scene('everyCommand', { version });
  const { result, counts, zones, dropped } = await traced(call);
  expect([result, result.error, dropped]).toEqual([await alone(call), 0, 0]);
  expect(counts).toMatchObject({
    ...result.counts,
    draws: 48,
    submits: 12,
    bytesUploaded: 24 + 12 * (6 + 128 + 16),
    bytesReadBack: 64 * 64 * 4,
    peakBytes: 24 + 32 * 32 * 4 + 6 + 128,
  });
  const rows = zones.flatMap(({ kind, name, count }) =>
    /label|submit/.test(kind) ? [] : `${count} ${kind} ${name}`,
  );
  expect(rows.map((row) => row.replace(/shader_\w{8}/, 'shader')).sort()).toEqual([
    ...(version === 2 ? ['12 copy blitFramebuffer'] : []),
    '12 copy clear',
    '12 copy texImage2D',
    '12 copy texSubImage2D',
    '12 renderPass pass 1 to 32x32 framebuffer',
    '12 renderPass pass 1 to canvas',
    '48 draw shader',
  ]);
});

test.each([1, 2])('WebGL %d: a canvas that was handed to a Worker is traced there', async (version) => {
  const { row, counts, dropped } = await traced(scene('inWorker', { version }));
  expect([row('draw', 'painted').count, counts.perFrame.draws, dropped]).toEqual([24, 2, 0]);
  expect(row('renderPass', 'pass 1 to canvas').medianNs).toBeGreaterThan(0);
});

test('a program is a kernel with its GLSL and its lines, and is the same one in another run', async () => {
  const call = scene('pair', { rounds: 1, size: 8 });
  const [run, again] = [await traced(call, { flags: ['--shaders', '--stacks'] }), await traced(call)];
  const kernelOf = async ({ trace }) =>
    JSON.parse((await runCli(['kernel', '--format=json', trace, 'heavy'])).stdout);
  const [kernel, bare] = [await kernelOf(run), await kernelOf(again)];
  expect(kernel).toMatchObject({
    identity: bare.identity,
    glsl: expect.stringContaining('SHADER_NAME heavy'),
  });
  expect(kernel.stacks).toHaveLength(1);
  expect(fs.readFileSync(again.trace, 'latin1')).not.toContain('gl_FragColor');
  const file = path.join(run.cwd, 'heavy.glsl');
  await runCli(['kernel', run.trace, 'heavy', '-o', file]);
  expect(fs.readFileSync(file, 'utf8')).toBe(kernel.glsl);
  expect(await runCli(['diff', '--counts', run.trace, again.trace])).toMatchObject({ status: 0 });
});

test('a program is advised on by its time in all passes, a pass is no run beside its draw, and a URL stays out', async () => {
  const { advice, trace, stderr } = await traced(scene('severalPasses'), { flags: ['--shaders'] });
  expect(advice.find(({ type }) => type === 'gpu').message).toMatch(/^blur is \d+% of/);
  expect(stderr).toMatch(/^name .*\nblur +draw +72 /m);
  const { zones } = JSON.parse((await runCli(['report', '--format=json', '--by=zone', trace])).stdout);
  expect(zones.find(({ name }) => name.startsWith('pass 2'))).toMatchObject({ kind: 'draw', count: 24 });
  expect(fs.readFileSync(trace, 'latin1')).not.toContain('not-a-real-token');
});
