// An addon that was built with the first release's header still works, and its source still builds with today's.
const fs = require('node:fs');
const path = require('node:path');
const { includeDir } = require('gpu-tracer');
const { run, temporaryDirectory } = require('../support/process');
const { WAYS, assertClean, runProgram } = require('../support/program');

const directory = temporaryDirectory();

/** Builds native/client.cc with the header that is in the folder `headers`. */
async function build(headers, ...flags) {
  const folder = fs.mkdtempSync(path.join(directory, 'build-'));
  fs.cpSync(headers, path.join(folder, 'include'), { recursive: true });
  fs.copyFileSync(path.join(__dirname, 'native/client.cc'), path.join(folder, 'client.cc'));
  assertClean(
    await run('c++', ['-shared', '-fPIC', ...flags, 'client.cc', '-o', 'client.so'], { cwd: folder }),
  );
  return path.join(folder, 'client.so');
}

async function useLibrary({ require, Device, way, sim }, file) {
  const { createGpuTracer } = require('gpu-tracer');
  const koffi = require('koffi');
  koffi.proto('void RecordWork()');
  koffi.proto('int SubmitWork(void *)');
  const library = koffi.load(file);
  const recordZones = library.func('uint64_t recordZones(void *, uint64_t, uint64_t, RecordWork *)');
  const submitInNewFrame = library.func('int submitInNewFrame(void *, uint64_t, uint64_t, SubmitWork *)');
  const discardZones = library.func('void discardZones(void *, uint64_t)');

  let tracer = way === 'layer' && createGpuTracer({ detail: 'zones' });
  const gpu = new Device();
  tracer ||= createGpuTracer({ vulkan: gpu.handles });
  const [handle, queue, buffer] = [tracer.nativeHandle(), gpu.queue(), gpu.allocate()];
  const record = (ns) => {
    const id = recordZones(handle, buffer.begin().handle, queue.handle, () => void buffer.dispatch(ns));
    buffer.end();
    return id;
  };
  record(999);
  discardZones(handle, buffer.reset().handle);
  const id = record(100);
  const result = submitInNewFrame(
    handle,
    queue.handle,
    buffer.handle,
    () => (queue.submit([buffer]).wait(), 0),
  );
  const zones = [...(await tracer.close())];
  gpu.destroy();
  return { id, result, zones, dispatches: sim.takeRuns().length, warnings: tracer.stats().warnings };
}

describe.each([
  ["the first release's header", path.join(__dirname, 'native/include')],
  ["today's header", includeDir],
])('built with %s', (_, headers) => {
  let library;
  beforeAll(async () => (library = await build(headers)));

  test.each(WAYS)('its zones arrive through %s', async (way) => {
    const { id, zones, ...rest } = await runProgram(useLibrary, { way, args: library });
    const source = { file: expect.stringMatching(/client\.cc$/), line: 9, function: 'recordZones' };
    expect(rest).toEqual({ result: 0, dispatches: 2, warnings: [] });
    expect(zones).toMatchObject([
      { name: 'site', durationNs: 100, frame: 1, parentId: zones[2].id, source },
      { name: 'named at run time', durationNs: 100, id, source },
      { name: 'macro', durationNs: 200, source: { ...source, line: 8 } },
    ]);
  });
});

test('GPU_TRACER_DISABLE leaves the work and no zones', async () => {
  const args = await build(includeDir, '-DGPU_TRACER_DISABLE');
  expect(await runProgram(useLibrary, { args })).toMatchObject({
    id: 0,
    result: 0,
    zones: [],
    dispatches: 2,
  });
});
