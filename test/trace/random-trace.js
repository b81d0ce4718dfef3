// Makes random traces, and knows the true figures of each.
const { HostTrace } = require('../support/outputs/host-trace');
const { writeTrace } = require('../support/outputs/trace-writer');

const KERNELS = ['blur', 'scan', 'step', 'step'];
const [UPLOAD, READBACK] = [5, 4];

function randomOf(seed) {
  const fraction = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    chance: (share) => fraction() < share,
    pick: (list) => list[between(0, list.length - 1)],
  };
}

/** Writes the zones of one submission, from `now` on. */
class Submission {
  events = [];
  /** Each piece of work, with its time apart from any draws in it. */
  work = [];

  constructor(random, now, isTimed) {
    Object.assign(this, { random, now, isTimed });
  }

  add(depth = 0) {
    const { random } = this;
    this.now += random.chance(0.5) ? random.between(1, 3000) : 0;
    const what = random.pick([
      'dispatch',
      'dispatch',
      'overlap',
      'copy',
      'pass',
      ...(depth < 2 ? ['label'] : []),
    ]);
    if (what === 'label') {
      this.#around({ name: random.pick(['conv', 'norm']), kind: 'label' }, () => {
        for (let left = random.between(1, 3); left > 0; left--) this.add(depth + 1);
      });
    } else if (what === 'copy') {
      const attributes = {
        bytes: 1024 * random.between(1, 3),
        activity: random.pick([UPLOAD, READBACK, undefined]),
      };
      this.#work({ name: 'copy', kind: 'copy', attributes });
    } else if (what === 'pass') {
      this.#pass();
    } else {
      const dispatch = () => ({ ...this.#kernel(), kind: 'dispatch', groups: [random.pick([1, 64]), 1, 1] });
      this.#work(dispatch());
      // As in a CUDA stream, the next kernel starts before this one ends.
      if (what === 'overlap') this.#work(dispatch(), random.between(1, 900));
    }
  }

  #kernel() {
    const kernel = this.random.between(1, KERNELS.length);
    return { name: KERNELS[kernel - 1], kernel, attributes: { stack: this.random.pick([1, 2, undefined]) } };
  }

  #pass() {
    const pass = { ...this.#kernel(), kind: 'renderPass' };
    const [start, draws] = [this.now, this.random.between(0, 3)];
    let drawsNs = 0;
    this.#around(pass, () => {
      for (let left = draws; left > 0; left--) drawsNs += this.#work({ ...pass, kind: 'draw' });
      this.now += this.random.between(1000, 40_000);
    });
    this.work.push({
      ...pass,
      kernel: draws > 0 ? undefined : pass.kernel,
      ns: this.now - start - drawsNs,
      drawsNs,
    });
  }

  #work(zone, earlyNs = 0) {
    const ns = this.random.between(1000, 90_000);
    this.now -= earlyNs;
    this.#around(zone, () => (this.now += ns));
    this.work.push({ ...zone, ns, drawsNs: 0 });
    return ns;
  }

  #around(zone, fill) {
    this.events.push({ begin: zone, at: this.isTimed ? this.now : undefined });
    fill();
    this.events.push({ end: zone, at: this.isTimed ? this.now : undefined });
  }
}

function writeProcess(app, random, { isLimited, hasFrames }) {
  const host = new HostTrace(app);
  KERNELS.forEach((_, i) => app.kernel(i + 1, `${i + 1}`.repeat(16), {}));
  for (const id of [1, 2])
    app.stackFrame(id, 0, { function: 'run', file: '/app/app.js', line: id, column: 1 });
  const queues = ['main', 'side'].slice(0, random.between(1, 2)).map((name) => ({ name, freeNs: 0 }));
  const [submissions, marksNs] = [[], []];
  for (let left = random.between(4, 24), now = 1e6; left > 0; left--) {
    if (hasFrames && random.chance(0.4)) app.frame(marksNs[marksNs.push((now += 1000)) - 1]);
    const uploadNs = random.between(1000, 300_000);
    if (random.chance(0.3))
      host.span('upload', now / 1e6, (now + uploadNs) / 1e6, { name: 'writeBuffer', bytes: 64 });
    const submitNs = (now += uploadNs);
    const queue = random.pick(queues);
    const startNs = Math.max(queue.freeNs, submitNs) + random.between(1, 20_000);
    const isTimed = !isLimited || submissions.length < 2 || random.chance(0.5);
    const submission = new Submission(random, startNs, isTimed);
    for (let zones = random.between(1, 4); zones > 0; zones--) submission.add();
    const { events, work } = submission;
    const endNs = (queue.freeNs = submission.now + random.between(0, 2000));
    const window = random.chance(0.3) && app.beginWindow('request', submitNs);
    host.span('submit', submitNs / 1e6, submitNs / 1e6);
    app.submit({
      queue: queue.name,
      submitted: submitNs,
      start: startNs,
      end: endNs,
      events,
      chance: isLimited ? 5e5 : undefined,
    });
    if (window) app.endWindow(window, submitNs + 1);
    app.counter('power', 'W', submitNs, random.between(50, 300));
    submissions.push({
      pid: app.pid,
      submitNs,
      startNs,
      endNs,
      work: work.map((each) => ({ ...each, isTimed })),
    });
  }
  return { pid: app.pid, submissions, marksNs };
}

/** Returns the processes of the trace that it wrote, each with its `submissions` and its frames' `marksNs`. */
function writeRandomTrace(file, { seed, processes, ...traits }) {
  const random = randomOf(seed);
  const written = [];
  writeTrace(file, (add) => {
    for (let i = 0; i < processes; i++) written.push(writeProcess(add({ pid: 100 + i }), random, traits));
  });
  return written;
}

module.exports = { randomOf, writeRandomTrace };
