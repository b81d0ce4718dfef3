// Writes traces of made-up programs, and compares them.
const path = require('node:path');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
let files = 0;

/** The keys of two attributes of a submission. */
const [UNSEEN_WORK, MOST_UNSEEN] = [25, 26];

/** Submits work to one process, each submission after the last. */
class Program {
  #at = 1000;
  #kernels = new Map();

  constructor(writer) {
    this.writer = writer;
  }

  /** Each piece of work is `{ name, ns, groups?, code?, label?, line?, kind?, workgroupSize? }`. By default its code is its name. */
  submit(...work) {
    const start = this.#at;
    const zones = work.map(
      ({ name, ns, groups = [1, 1, 1], code = name, label, line, kind, workgroupSize }) => {
        const times = { start: this.#at, end: (this.#at += Math.round(ns)) };
        const source = line && { file: `/checkout-${files}/app.js`, line };
        const zone = kind
          ? { name, kind, ...times }
          : { name, groups, kernel: this.#kernel(code, workgroupSize), source, ...times };
        return label ? { name: label, kind: 'label', ...times, zones: [zone] } : zone;
      },
    );
    this.writer.submit({ start, end: (this.#at += 100), zones });
    this.#at += 5000;
  }

  repeat(times, ...work) {
    for (let i = 0; i < times; i++) this.submit(...work);
  }

  /** Submits `work` with more that has no time. The trace gives that the `reason`, and says it takes `mostNs` at most. */
  submitWithUntimed({ reason, mostNs }, ...work) {
    this.writer.extra = { [UNSEEN_WORK]: reason, [MOST_UNSEEN]: mostNs };
    this.submit(...work);
    this.writer.extra = {};
  }

  /** Counts zones that have no time. */
  lose(reason, count) {
    this.writer.untimedWork({ reason, count, name: 'lost', at: this.#at });
  }

  frame() {
    this.writer.frame(this.#at++);
  }

  #kernel(code, workgroupSize) {
    if (!this.#kernels.has(code)) {
      this.#kernels.set(code, this.#kernels.size + 1);
      this.writer.kernel(this.#kernels.size, Buffer.from(code).toString('hex'), { workgroupSize });
    }
    return this.#kernels.get(code);
  }
}

/** Returns the path of a trace of what `run(program)` submits. */
function traceOf(run, options) {
  return writeTrace(path.join(directory, `${++files}.gputrace`), (addProcess) =>
    run(new Program(addProcess(options))),
  );
}

/** A trace of 20 equal submissions. */
const loopOf = (...work) => traceOf((program) => program.repeat(20, ...work));

/** The ratio is that of the two times, and lies well inside its interval. */
function expectRatioOf({ beforeNs, afterNs }, { ratio, interval: [low, high] }) {
  expect(ratio / (afterNs / beforeNs)).toBeCloseTo(1, 9);
  if (high === null) return;
  const [below, above] = [Math.log(ratio / low), Math.log(high / ratio)];
  expect(Math.min(below, above)).toBeGreaterThan(0.2 * (below + above) - 1e-9);
}

/** Resolves to the JSON of `gpu-tracer diff`, with its `status` and `stderr`. It checks that the figures agree. */
async function diff(...args) {
  const { status, stdout, stderr } = await runCli(['diff', ...args, '--format=json']);
  if (stdout === '') return { status, stderr };
  const result = JSON.parse(stdout);
  const added = result.changes.filter(({ inTotal }) => inTotal);
  for (const field of ['beforeNs', 'afterNs', 'changeNs'])
    expect(added.reduce((sum, change) => sum + change[field], 0)).toBeCloseTo(result.total[field], 0);
  for (const { split, changeNs } of result.changes.filter(({ split }) => split))
    expect(split.runsNs + split.shapesNs + split.speedNs).toBeCloseTo(changeNs);
  if (!result.refusal) {
    expectRatioOf(result.total, result.total);
    for (const change of result.changes.filter(({ eachRun }) => eachRun))
      expectRatioOf(change.eachRun, change);
  }
  return { ...result, status, stderr };
}

module.exports = { diff, loopOf, traceOf };
