// A command under `gpu-tracer run`, and what its report says.
const { execFileSync } = require('node:child_process');
const { cli } = require('../test/support/process');

/** The arguments with which Node runs `program` into `trace`. With `flags` null it has nothing of ours. */
const commandOf = (program, trace, flags) =>
  flags ? [cli, 'run', '-o', trace, ...flags, '--', process.execPath, ...program] : program;

function reportOn(trace, ...flags) {
  const args = [cli, 'report', '--format=json', ...flags, trace];
  return JSON.parse(execFileSync(process.execPath, args, { maxBuffer: 2 ** 28 }));
}

/** The stated cost once the limit has begun, since the rates leave the warm-up out too. */
function statedCostOf(trace) {
  const { cost } = reportOn(trace);
  return { share: cost.limitedShare ?? cost.share, message: cost.message };
}

/** The verdict on the end of a trace: its last `seconds`, or else its later half. */
function verdictOn(trace, seconds) {
  const find = ({ findings }, wanted) => findings.find(({ type }) => type === wanted);
  const all = find(reportOn(trace), 'causes').spanNs / 1e9;
  const report = reportOn(trace, `--from=${seconds ? Math.max(0, all - seconds) : all / 2}`);
  const { spanNs, timesNs, message } = find(report, 'causes');
  const [gpuShare, tracerShare] = [timesNs.gpu / spanNs, timesNs.tracer / spanNs];
  return { cause: find(report, 'verdict').cause, gpuShare, tracerShare, message };
}

module.exports = { commandOf, reportOn, statedCostOf, verdictOn };
