const os = require('node:os');
const { cli, runNode } = require('../process');

const TELL_PEAK = "process.on('exit', () => console.log(process.resourceUsage().maxRSS))";

/** Runs `gpu-tracer report`, whose script is `main`. Resolves to the time that it took and its peak resident memory. */
async function measureReport(trace, format, output = os.devNull, main = cli) {
  const args = [
    '--import',
    `data:text/javascript,${TELL_PEAK}`,
    main,
    'report',
    trace,
    '--format',
    format,
    '-o',
    output,
  ];
  const startMs = performance.now();
  const { status, stdout, stderr } = await runNode(args, { timeoutMs: 590_000 });
  if (status !== 0) throw new Error(stderr);
  return { seconds: (performance.now() - startMs) / 1000, peakBytes: 1024 * Number(stdout) };
}

module.exports = { measureReport };
