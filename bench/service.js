// What an always-on tracer costs a service that has four requests in flight, each in a zone of its own.
//
//   node bench/service.js [--pairs 5] [--turns 5]    requests a second, untraced and traced
//   node bench/service.js --soak 1000000 [--us 100]  its memory and its rate over so many requests, and then one save
//
// The untraced service loads nothing of the package. Each is a process of its own, and the two take turns. Several pairs
// of them are started, because two processes of one program differ by some per cent. Dawn comes from examples/.
//
// The control's requests are too long for the tracer to matter. If its ratio is not 1, the GPU ran the kernel faster for
// one process, and "over the control" is the better figure for requests whose rate the GPU sets.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { pathToFileURL } = require('node:url');
const { parseArgs } = require('node:util');
const { startTurns } = require('./turns');

const TRACER_OPTIONS = { keep: { seconds: 30 }, triggers: { zoneMs: 1000 } };

const IN_FLIGHT = 4;
const TURN_MS = 200;
/** V8 takes some tens of thousands of requests to optimize all the code that they run. */
const WARM_UP_TURNS = 15;
const SOAK_POINTS = 10;
/** `rounds` is the kernel's loop count. */
const TINY = { rounds: 25, dispatches: 1 };

const { values: options } = parseArgs({
  options: {
    pairs: { type: 'string', default: '5' },
    turns: { type: 'string', default: '5' },
    soak: { type: 'string' },
    us: { type: 'string' },
    serve: { type: 'string' },
  },
});

/** All sizes run this one kernel, so that the control's speed is theirs too. Few of its instructions are the loop's own. */
const KERNEL = `
  struct Data { rounds: u32, scores: array<f32> }
  @group(0) @binding(0) var<storage, read_write> data: Data;
  @compute @workgroup_size(64) fn score(@builtin(global_invocation_id) id: vec3u) {
    var x = f32(id.x);
    for (var left = data.rounds; left > 0; left--) { ${'x = sin(x) + 1.0; '.repeat(16)}}
    data.scores[id.x] = x;
  }`;

async function openService(isTraced) {
  const tracer = isTraced ? require('..').createGpuTracer(TRACER_OPTIONS) : undefined;
  const dawn = createRequire(path.join(__dirname, '../examples/package.json')).resolve('webgpu');
  const { create, globals } = await import(pathToFileURL(dawn));
  // Dawn crashes if one of these objects is collected.
  (globalThis.gpus ??= []).push(create([]));
  const adapter = await globalThis.gpus.at(-1).requestAdapter();
  const device = await adapter.requestDevice();
  const { STORAGE, COPY_DST } = globals.GPUBufferUsage;
  const buffer = device.createBuffer({ size: 1 << 20, usage: STORAGE | COPY_DST });
  const module = device.createShaderModule({ code: KERNEL });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  return {
    /** Gives the function that handles one request of this size, until it is called again. */
    handlerOf({ rounds, dispatches }) {
      device.queue.writeBuffer(buffer, 0, Uint32Array.of(rounds));
      const infer = () => {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        for (let i = 0; i < dispatches; i++) pass.dispatchWorkgroups(4);
        pass.end();
        device.queue.submit([encoder.finish()]);
        return device.queue.onSubmittedWorkDone();
      };
      return tracer ? () => tracer.zone('request', infer) : infer;
    },
    save: () => tracer.save(),
    gpuName: adapter.info.device,
    async close() {
      await tracer?.close();
      const { dropped = 0, invalid = 0 } = tracer?.stats() ?? {};
      device.destroy();
      if (dropped + invalid > 0) throw new Error(`${dropped} zones were dropped, and ${invalid} invalid.`);
    },
  };
}

/** Serves requests for as long as `goesOn(requests so far)` holds, and gives how many that was in a second. */
async function serve(handle, goesOn) {
  const startMs = performance.now();
  let served = 0;
  const client = async () => {
    while (goesOn(served)) {
      served++;
      await handle();
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, client));
  return (1000 * served) / (performance.now() - startMs);
}

function serveOneTurn(handle) {
  const endMs = performance.now() + TURN_MS;
  return serve(handle, () => performance.now() < endMs);
}

/** The child's side. Each line holds the size of the turn's requests. */
async function takeTurns(isTraced) {
  const service = await openService(isTraced);
  for await (const line of createInterface(process.stdin))
    console.log(await serveOneTurn(service.handlerOf(JSON.parse(line))));
  await service.close();
}

/** Finds the loop counts that take this GPU a given time, from requests so long that the GPU alone sets their rate. */
async function findSizer() {
  const service = await openService(false);
  let [rounds, requestUs] = [TINY.rounds, 0];
  while (requestUs < 2000) {
    const handle = service.handlerOf({ rounds: (rounds *= 2), dispatches: 1 });
    await handle();
    requestUs = 1e6 / (await serveOneTurn(handle));
  }
  await service.close();
  console.log(`Node ${process.version}, ${service.gpuName}, ${os.cpus()[0].model}`);
  return (us) => ({ rounds: Math.ceil((rounds * us) / requestUs), dispatches: 1 });
}

async function chooseSizes() {
  const taking = await findSizer();
  return {
    'one tiny dispatch': TINY,
    'one dispatch of 100 µs': taking(100),
    'one dispatch of 500 µs': taking(500),
    '48 tiny dispatches': { ...TINY, dispatches: 48 },
    'the control, of 10 ms': taking(10_000),
  };
}

/** For each size, the untraced and the traced rate of each turn of one pair of processes. */
async function measurePair(sizes) {
  const services = ['untraced', 'traced'].map((way) =>
    startTurns(process.execPath, [__filename, `--serve=${way}`], process.env),
  );
  const takeTurnEach = async (size) => [
    await services[0].turn(JSON.stringify(size)),
    await services[1].turn(JSON.stringify(size)),
  ];
  for (let i = 0; i < WARM_UP_TURNS; i++) await takeTurnEach(TINY);
  const rates = [];
  for (const size of sizes) {
    const turns = [];
    for (let i = 0; i < Number(options.turns); i++) turns.push(await takeTurnEach(size));
    rates.push(turns);
  }
  for (const [status] of await Promise.all(services.map((service) => service.end())))
    if (status !== 0) throw new Error('A service failed, or its tracer lost zones.');
  return rates;
}

async function compareRates() {
  const { median } = require('../dist/stats/estimate');
  const sizes = await chooseSizes();
  const ratioOf = ([untraced, traced]) => traced / untraced;
  const pairs = [];
  for (let i = 0; i < Number(options.pairs); i++) pairs.push(await measurePair(Object.values(sizes)));
  const rows = Object.keys(sizes).map((name, index) => {
    const ofEachPair = (figure) => pairs.map((pair) => median(pair[index].map(figure)));
    const ratios = ofEachPair(ratioOf);
    const controls = pairs.map((pair) => median(pair.at(-1).map(ratioOf)));
    const row = {
      'untraced, a second': Math.round(median(ofEachPair(([untraced]) => untraced))),
      traced: Math.round(median(ofEachPair(([, traced]) => traced))),
      ratio: +median(ratios).toFixed(3),
      'worst pair': +Math.min(...ratios).toFixed(3),
      'best pair': +Math.max(...ratios).toFixed(3),
      'over the control': +median(ratios.map((ratio, pair) => ratio / controls[pair])).toFixed(3),
    };
    return [name, row];
  });
  console.table(Object.fromEntries(rows));
}

async function soak(requests) {
  require('node:v8').setFlagsFromString('--expose-gc');
  const collectGarbage = require('node:vm').runInNewContext('gc');
  const service = await openService(true);
  const size = options.us ? (await findSizer())(Number(options.us)) : TINY;
  const untraced = startTurns(process.execPath, [__filename, '--serve=untraced'], process.env);
  const untracedTurns = async (count) => {
    const rates = [];
    while (rates.length < count) rates.push(await untraced.turn(JSON.stringify(size)));
    return rates.sort((a, b) => a - b)[count >> 1];
  };
  await untracedTurns(WARM_UP_TURNS);
  const handle = service.handlerOf(size);
  const step = Math.ceil(requests / SOAK_POINTS);
  const toMiB = (bytes) => +(bytes / 2 ** 20).toFixed(1);
  const rows = {};
  for (let point = 1; point <= SOAK_POINTS; point++) {
    const rate = await serve(handle, (served) => served < step);
    // Dawn frees its objects in a later turn of the event loop.
    for (let i = 0; i < 2; i++) await new Promise((resolve) => setImmediate(resolve, collectGarbage()));
    const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
    rows[point * step] = {
      'a second': Math.round(rate),
      'of untraced': +(rate / (await untracedTurns(Number(options.turns)))).toFixed(3),
      'RSS, MiB': toMiB(rss),
      heap: toMiB(heapUsed),
      'array buffers': toMiB(arrayBuffers),
    };
  }
  console.table(rows);
  await untraced.end();
  await saveUnderLoad(service, handle);
  await service.close();
}

/** Serves requests until `done` settles. Gives its value, how long that took, and the longest time between two requests. */
async function serveUntil(done, handle) {
  let [value, longestMs, lastMs] = [undefined, 0, performance.now()];
  const startMs = lastMs;
  void done.then((result) => (value = result));
  await serve(handle, () => {
    longestMs = Math.max(longestMs, -lastMs + (lastMs = performance.now()));
    return !value;
  });
  return { value, ms: Math.round(performance.now() - startMs), longestMs: longestMs.toFixed(1) };
}

async function saveUnderLoad(service, handle) {
  const { value, ms, longestMs } = await serveUntil(service.save(), handle);
  const without = await serveUntil(require('node:timers/promises').setTimeout(ms, true), handle);
  console.log(
    `A save of ${(value.length / 1e6).toFixed(1)} MB took ${ms} ms. The longest time between two requests was ` +
      `${longestMs} ms, and in as long without a save ${without.longestMs} ms.`,
  );
}

async function main() {
  if (options.serve) return takeTurns(options.serve === 'traced');
  // Whatever the tracer writes goes into this folder.
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
  process.chdir(scratch);
  try {
    await (options.soak ? soak(Number(options.soak)) : compareRates());
  } finally {
    process.chdir(__dirname);
    fs.rmSync(scratch, { recursive: true });
  }
}

main().then(() => process.exit());
