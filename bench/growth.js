// `npm run bench:growth`: what each frame, tracer, device, window, name or process costs when there are ten times as
// many. It runs on the simulated driver, so that the time is the tracer's own.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { manyProcesses, nestedWindows } = require('../test/support/outputs/crowded');
const { measureReport } = require('../test/support/outputs/measure');
const { writeTrace } = require('../test/support/outputs/trace-writer');
const { runProgram } = require('../test/support/program');

const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
process.on('exit', () => fs.rmSync(directory, { recursive: true, force: true }));

/** The seconds that `work(opened, count, context)` and a flush take, in a process of their own. */
const timed = (work) => (count) =>
  runProgram(
    `async (context, count) => {
      const opened = context.open({ detail: 'dispatch', output: context.directory + '/trace' });
      const startMs = performance.now();
      await (${work})(opened, count, context);
      await opened.tracer.flush();
      return (performance.now() - startMs) / 1000;
    }`,
    { args: count, driver: { keepRuns: false }, nodeFlags: ['--no-warnings'], timeoutMs: 600_000 },
  );

const html = (fill) => async (count) => {
  const trace = writeTrace(path.join(directory, 'trace'), (addProcess) => fill(addProcess, count));
  return (await measureReport(trace, 'html')).seconds;
};

/** Each has its smaller count, and a function from a count to seconds. */
const CASES = {
  'frames, each begun inside the last': [
    5000,
    timed(({ tracer, gpu, queue }, count) => {
      const buffer = gpu.record((commands) => commands.dispatch(10));
      const frame = (index, done) =>
        tracer.zone('frame', async () => {
          queue.submit([buffer]).wait();
          setImmediate(index < count ? frame : done, index + 1, done);
          await new Promise(setImmediate);
        });
      return new Promise((done) => frame(1, done));
    }),
  ],
  'open tracers, and 1,000 awaits for each': [
    40,
    timed(async (_, count, { product }) => {
      const tracers = Array.from({ length: count }, () => product.createGpuTracer());
      for (const tracer of tracers) tracer.zone('once', () => {});
      for (let i = 0; i < 1000 * tracers.length; i++) await i;
    }),
  ],
  devices: [
    160,
    timed(({ gpu: { instance } }, count, { Device }) => {
      for (let i = 0; i < count; i++) {
        const gpu = new Device({ instance, queuesPerFamily: 1 });
        gpu.run((commands) => commands.dispatch(10));
        gpu.destroy();
      }
    }),
  ],
  'windows open at once': [
    5000,
    timed(({ tracer, gpu, queue }, count) => {
      const buffer = gpu.record((commands) => commands.dispatch(10));
      const begin = () => [tracer.beginZone('request'), queue.submit([buffer]).wait()][0];
      for (const window of Array.from({ length: count }, begin)) tracer.endZone(window);
    }),
  ],
  names: [
    5000,
    timed(({ gpu }, count) => {
      for (let i = 0; i < count; i++) gpu.run((commands) => commands.timed(`layer ${i}`, 10));
    }),
  ],
  'processes in an HTML report': [2000, html(manyProcesses)],
  'nested windows in an HTML report': [2000, html(nestedWindows)],
};

async function main() {
  console.log(`Node ${process.version} on ${os.availableParallelism()} cores of ${os.cpus()[0].model}`);
  const rows = {};
  for (const [name, [count, seconds]] of Object.entries(CASES)) {
    const [few, many] = [(await seconds(count)) / count, (await seconds(10 * count)) / (10 * count)];
    const [each, tenfold] = [few, many].map((value) => Math.round(value * 1e6));
    rows[name] = {
      count,
      'µs each': each,
      'at ten times the count': tenfold,
      ratio: +(many / few).toFixed(2),
    };
  }
  console.table(rows);
}

main();
