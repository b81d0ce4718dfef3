// Writes traces of made-up programs, and compares them.
const path = require('node:path');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
let files = 0;

/** Submits work to one process, each submission after the last. */
class Program {
  #at = 1000;
  #kernels = new Map();

  constructor(writer) {
    this.writer = writer;
  }

  /** Each piece of work is `{ name, ns, groups?, code?, label?, line?, kind? }`. By default its code is its name. */
  submit(...work) {
    const start = this.#at;
    const zones = work.map(({ name, ns, groups = [1, 1, 1], code = name, label, line, kind }) => {
      const times = { start: this.#at, end: (this.#at += Math.round(ns)) };
      const source = line && { file: `/checkout-${files}/app.js`, line };
      const zone = kind
        ? { name, kind, ...times }
        : { name, groups, kernel: this.#kernel(code), source, ...times };
      return label ? { name: label, kind: 'label', ...times, zones: [zone] } : zone;
    });
    this.writer.submit({ start, end: (this.#at += 100), zones });
    this.#at += 5000;
  }

  repeat(times, ...work) {
    for (let i = 0; i < times; i++) this.submit(...work);
  }

  frame() {
    this.writer.frame(this.#at++);
  }

  #kernel(code) {
    if (!this.#kernels.has(code)) {
      this.#kernels.set(code, this.#kernels.size + 1);
      this.writer.kernel(this.#kernels.size, Buffer.from(code).toString('hex'));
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

/** Resolves to the JSON of `gpu-tracer diff`, with its `status` and `stderr`. It checks that the rows add up. */
async function diff(...args) {
  const { status, stdout, stderr } = await runCli(['diff', ...args, '--format=json']);
  if (stdout === '') return { status, stderr };
  const result = JSON.parse(stdout);
  const added = result.changes.filter(({ inTotal }) => inTotal);
  for (const field of ['beforeNs', 'afterNs', 'changeNs'])
    expect(added.reduce((sum, change) => sum + change[field], 0)).toBeCloseTo(result.total[field], 0);
  for (const { split, changeNs } of result.changes.filter(({ split }) => split))
    expect(split.runsNs + split.shapesNs + split.speedNs).toBeCloseTo(changeNs);
  return { ...result, status, stderr };
}

module.exports = { diff, loopOf, traceOf };
