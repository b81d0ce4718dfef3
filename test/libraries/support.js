const fs = require('node:fs');
const path = require('node:path');
const { condaLavapipe } = require('../support/drivers');
const { runNode } = require('../support/process');
const { newFolder, traceRun } = require('../support/run/run');

const programPath = (file) => path.resolve(__dirname, 'programs', file);

/** Each zone of this kind, with the name of the innermost label around it as `label`. */
function withLabels(zones, kind) {
  const byId = new Map(zones.map((zone) => [zone.id, zone]));
  const labelOf = (zone) => (!zone || zone.kind === 'label' ? zone?.name : labelOf(byId.get(zone.parentId)));
  return zones.filter((zone) => zone.kind === kind).map((zone) => ({ zone, label: labelOf(zone) }));
}

/**
 * Runs one of the programs under `gpu-tracer run`. `labels` has the label of each zone of `kind`, in order, and `top`
 * is the one with the most time. `notes` are the summary's lines about names that are missing.
 */
async function traceProgram([file, ...args], { kind = 'dispatch', driver = condaLavapipe, env, flags } = {}) {
  const TMPDIR = newFolder();
  const run = await traceRun([process.execPath, programPath(file), ...args], {
    flags,
    env: { ...driver(), TMPDIR, ...env },
  });
  const trace = await run.read();
  const work = withLabels(trace.zones, kind);
  const totals = new Map();
  for (const { zone, label } of work) totals.set(label, (totals.get(label) ?? 0) + zone.durationNs);
  return {
    ...run,
    ...trace,
    work,
    labels: work.map(({ label }) => label),
    top: [...totals].sort((a, b) => b[1] - a[1])[0]?.[0],
    notes: run.stderr.match(/The \w+ of \S+ are not named.*/g) ?? [],
    files: fs.readdirSync(run.cwd),
    temporaryFiles: fs.readdirSync(TMPDIR).filter((name) => name.startsWith('gpu-tracer')),
  };
}

/** The same program's status and output without the tracer. It throws if that fails. */
async function untraced([file, ...args], driver = condaLavapipe) {
  const { status, stdout, stderr } = await runNode([programPath(file), ...args], {
    cwd: newFolder(),
    env: driver(),
  });
  if (status !== 0 || !stdout) throw new Error(`${file} failed without the tracer: ${stderr}`);
  return { status, stdout };
}

module.exports = { programPath, traceProgram, untraced, withLabels };
