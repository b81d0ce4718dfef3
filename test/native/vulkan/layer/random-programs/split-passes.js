// Random batches in which render passes are suspended and resumed, cut anywhere into primary and secondary buffers,
// with labels and zones at every place between.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { of } = require('./programs');

const ns = fc.integer({ min: 1, max: 5000 });
const shader = fc.constantFrom('floor', 'ball', 'sky');

/** A step that cannot go where it is, such as a dispatch while a pass is suspended, is left out. */
const step = fc.oneof(
  of(2, 'dispatch', { ns }),
  of(1, 'barrier'),
  of(4, 'part', { ns, shader, suspend: fc.boolean(), inSecondary: fc.boolean() }),
  of(3, 'begin', { kind: fc.constantFrom('label', 'zone') }),
  of(3, 'end'),
  of(3, 'nextPrimary'),
  of(2, 'enterSecondary'),
  of(2, 'nextSecondary'),
  of(2, 'leaveSecondary'),
);

const batch = fc.record({
  detail: fc.constantFrom('zones', 'submit', 'barrier', 'dispatch', 'draw'),
  hostQueryReset: fc.boolean(),
  submit2: fc.boolean(),
  steps: fc.array(step, { maxLength: 40, size: 'max' }),
});

/** Records the steps, and notes the true zones. Only work takes time, so each lasts for the sum of the work in it. */
class BatchWriter {
  primaries = [];
  /** `{ kind, name, ns }`, with `forbidden` if one of its ends lies between the parts of a pass. */
  truth = [];
  #nowNs = 0;
  #open = [];
  /** `{ startNs, shaders }` of the pass that is suspended. */
  #pass;
  /** The buffers being recorded, from the primary inwards, each with the secondaries that it is about to execute. */
  #stack = [];

  constructor(gpu) {
    this.gpu = gpu;
    this.#push(false);
  }

  get #commands() {
    return this.#stack.at(-1).commands;
  }

  dispatch({ ns }) {
    if (this.#pass) return;
    this.#commands.dispatch(ns);
    this.#work('dispatch', 'kernel', ns);
  }

  barrier() {
    if (!this.#pass) this.#commands.barrier();
  }

  part({ ns, shader, suspend, inSecondary }) {
    const draw = (commands) => commands.draw(ns, 1, shader);
    const body = (commands) =>
      inSecondary ? commands.execute(this.gpu.record(draw, { secondary: true, inPass: {} })) : draw(commands);
    this.#commands.rendering(body, { resume: Boolean(this.#pass), suspend, secondaries: inSecondary });
    const { startNs, shaders } = (this.#pass ??= { startNs: this.#nowNs, shaders: new Set() });
    shaders.add(shader);
    this.#work('draw', shader, ns);
    if (suspend) return;
    this.truth.push({ kind: 'renderPass', name: [...shaders].join(' + '), ns: this.#nowNs - startNs });
    this.#pass = undefined;
  }

  begin({ kind }) {
    const name = `${kind} ${this.truth.length} ${this.#open.length}`;
    const id =
      kind === 'zone'
        ? this.gpu.tracer.beginZone(name, { commandBuffer: this.#commands.handle })
        : this.#commands.beginLabel(name);
    this.#open.push({ kind, name, id, startNs: this.#nowNs, forbidden: Boolean(this.#pass) });
  }

  end() {
    if (this.#open.length === 0) return;
    const { kind, name, id, startNs, forbidden } = this.#open.pop();
    if (kind === 'zone') this.gpu.tracer.endZone(id, this.#commands.handle);
    else this.#commands.endLabel();
    this.truth.push({ kind, name, ns: this.#nowNs - startNs, forbidden: forbidden || Boolean(this.#pass) });
  }

  nextPrimary() {
    this.#endPrimary();
    this.#push(false);
  }

  enterSecondary() {
    if (this.#stack.length < 3) this.#push(true);
  }

  nextSecondary() {
    if (this.#stack.length === 1) return;
    this.#endSecondary();
    this.#push(true);
  }

  leaveSecondary() {
    if (this.#stack.length === 1) return;
    this.#endSecondary();
    const { commands, secondaries } = this.#stack.at(-1);
    commands.execute(...secondaries.splice(0));
  }

  finish() {
    if (this.#pass) this.part({ ns: 1, shader: 'floor' });
    while (this.#open.length > 0) this.end();
    this.#endPrimary();
    this.truth.push({ kind: 'submit', name: 'submit', ns: this.#nowNs });
  }

  #work(kind, name, ns) {
    this.#nowNs += ns;
    this.truth.push({ kind, name, ns });
  }

  #push(secondary) {
    this.#stack.push({ commands: this.gpu.allocate({ secondary }).begin(), secondaries: [] });
  }

  #endSecondary() {
    const { commands } = this.#stack.pop();
    this.#stack.at(-1).secondaries.push(commands.end());
  }

  #endPrimary() {
    while (this.#stack.length > 1) this.leaveSecondary();
    this.primaries.push(this.#stack.pop().commands.end());
  }
}

const FINEST_KINDS = {
  zones: ['zone'],
  submit: ['submit'],
  barrier: [],
  dispatch: ['label', 'dispatch', 'renderPass'],
  draw: ['draw'],
};

/** Throws unless every zone that Vulkan allows has its true time and name, and every other is counted. */
async function checkBatch({ sim, open }, { detail, hostQueryReset, submit2, steps }) {
  sim.set({ hostQueryReset });
  const { gpu, queue, finish } = open({ detail });
  const writer = new BatchWriter(gpu);
  for (const each of steps) writer[each.type](each);
  writer.finish();
  queue.submit(writer.primaries, { submit2 });
  const { zones, dropped } = await finish();

  const details = Object.keys(FINEST_KINDS);
  const kinds = details.slice(0, details.indexOf(detail) + 1).flatMap((each) => FINEST_KINDS[each]);
  const wanted = writer.truth.filter(({ kind }) => kinds.includes(kind));
  const allowed = wanted.filter(({ forbidden }) => !forbidden);
  const [stretches, others] = [true, false].map((is) =>
    zones.filter(({ kind }) => (kind === 'barrier') === is),
  );
  assert.deepEqual(
    others.map(({ kind, name, durationNs }) => `${kind} ${name}: ${durationNs}`).sort(),
    allowed.map(({ kind, name, ns }) => `${kind} ${name}: ${ns}`).sort(),
  );
  assert.equal(dropped, wanted.length - allowed.length, 'drops are counted exactly');
  if (details.indexOf(detail) >= details.indexOf('barrier')) {
    const stretchesNs = stretches.reduce((sum, { durationNs }) => sum + durationNs, 0);
    assert.equal(stretchesNs, writer.truth.at(-1).ns, 'the stretches hold all the work');
  }
  return { checked: allowed.length, dropped };
}

module.exports = { batch, checkBatch };
