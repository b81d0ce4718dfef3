// Runs a program of programs.js on the simulated driver, and notes which zones it should give.
const { SLOTS } = require('./programs');

/** Writes a body into a command buffer. Every zone and label starts and ends with work, which fixes its true times. */
class Writer {
  /** The work, in the order in which it runs. */
  works = 0;
  /** `{ kind, name, first, last, parent }`, where `first` and `last` count work and `parent` is the zone around it. */
  spans = [];
  secondaries = [];

  constructor(gpu, usage, nextName) {
    Object.assign(this, { gpu, usage, nextName });
  }

  write(commands, body, scope = {}) {
    for (const node of body) this[node.type](commands, node, scope);
  }

  work(commands, { ns }, { views }) {
    const [kind, index] = [views ? 'draw' : 'dispatch', this.works++];
    this.spans.push({ kind, first: index, last: index });
    commands[kind](ns);
  }

  barrier(commands) {
    commands.barrier();
  }

  zone(commands, node, scope) {
    const name = this.nextName();
    const inside = () =>
      this.#span({ kind: 'zone', name, parent: scope.zone }, commands, node, { ...scope, zone: name });
    commands.zone(name, inside, scope.views > 1 ? { viewCount: scope.views } : {});
  }

  label(commands, node, scope) {
    const name = this.nextName();
    this.#span({ kind: 'label', name }, commands.beginLabel(name), node, scope);
    commands.endLabel();
  }

  pass(commands, node, scope) {
    const { viewMask, dynamic } = node;
    const views = Math.max(1, viewMask.toString(2).replaceAll('0', '').length);
    const body = () => this.#span({ kind: 'renderPass' }, commands, node, { ...scope, views });
    if (dynamic) commands.rendering(body, { viewMask });
    else commands.renderPass({ viewMask, body });
  }

  secondary(commands, { body }, scope) {
    const options = { secondary: true, simultaneous: this.usage === 'simultaneous' };
    this.secondaries.push(this.gpu.record((inner) => this.write(inner, body, scope), options));
    commands.execute(this.secondaries.at(-1));
  }

  #span(span, commands, node, scope) {
    const first = this.works;
    this.work(commands, node, scope);
    this.write(commands, node.body, scope);
    this.work(commands, node, scope);
    this.spans.push({ ...span, first, last: this.works - 1 });
  }
}

/** Has a method for each type of step. Steps that Vulkan would forbid wait first, or are left out. */
class Interpreter {
  zones = [];
  /** `{ queue, beforeNs, afterNs, recordings }` for each vkQueueSubmit. */
  submits = [];
  #names = 0;

  constructor({ sim, now }, { gpu, tracer }) {
    Object.assign(this, { sim, now, gpu, tracer, pool: gpu.commandPool() });
    this.slots = Array.from({ length: SLOTS }, () => this.#newSlot());
  }

  record({ slot: index, usage, body }) {
    const slot = this.#idle(index);
    // With handles, only a discard, or a zone begun after a submit, tells the tracer that a buffer is recorded anew.
    if (!slot.submitted || !body.some(({ type }) => type === 'zone')) slot.buffer.reset();
    slot.recording = new Writer(this.gpu, usage, () => `name ${this.#names++}`);
    slot.submitted = false;
    slot.buffer.record((commands) => slot.recording.write(commands, body), { [usage]: true });
  }

  submit({ slots, queue: wanted, submit2, split }) {
    const queue = wanted % this.gpu.queues.length;
    const chosen = [];
    for (const slot of slots.map((index) => this.slots[index])) {
      const reusable = slot.recording?.usage === 'simultaneous';
      if (!slot.recording || (chosen.includes(slot) && !reusable)) continue;
      if (slot.pending && !reusable) this.#wait();
      chosen.push(slot);
    }
    const buffers = chosen.map((slot) => slot.buffer);
    const batches = split ? buffers.map((buffer) => ({ buffers: [buffer] })) : [{ buffers }];
    const beforeNs = this.now();
    const result = this.gpu.queue(0, queue).trySubmit(batches, { submit2 });
    if (result !== 0) throw new Error(`A submit returned ${result}`);
    this.submits.push({
      queue,
      beforeNs,
      afterNs: this.now(),
      recordings: chosen.map((slot) => slot.recording),
    });
    for (const slot of chosen) {
      slot.pending = slot.submitted = true;
      if (slot.recording.usage === 'oneTime') slot.recording = null;
    }
  }

  reset({ slot }) {
    this.#idle(slot).buffer.reset();
    this.slots[slot].recording = null;
  }

  free({ slot }) {
    this.#idle(slot).buffer.free();
    this.slots[slot] = this.#newSlot();
  }

  resetPool() {
    this.#wait();
    this.gpu.resetPool(this.pool);
    for (const slot of this.slots) slot.recording = null;
  }

  hold() {
    this.sim.set({ hold: true });
  }

  release() {
    this.sim.set({ hold: false });
  }

  collect() {
    this.zones.push(...this.tracer.collect());
  }

  flush() {
    this.release();
    this.zones.push(...this.tracer.flushSync());
  }

  #newSlot() {
    return {
      buffer: this.gpu.allocate({ pool: this.pool }),
      recording: null,
      pending: false,
      submitted: false,
    };
  }

  #idle(index) {
    if (this.slots[index].pending) this.#wait();
    return this.slots[index];
  }

  #wait() {
    this.release();
    for (const queue of this.gpu.queues) queue.wait();
    for (const slot of this.slots) slot.pending = false;
  }
}

/** Runs `program`, and resolves to the zones delivered, the stats, the submits and the driver's runs. */
async function interpret(context, { detail, hostQueryReset, maxPendingZones, queuesPerFamily, steps }) {
  context.sim.set({ hostQueryReset });
  const opened = context.open({ detail, maxPendingZones }, { queuesPerFamily });
  const interpreter = new Interpreter(context, opened);
  try {
    for (const step of steps) interpreter[step.type](step);
  } finally {
    interpreter.release();
    const { zones, stats } = await opened.finish();
    interpreter.zones.push(...zones);
    interpreter.stats = stats;
  }
  const { zones, stats, submits } = interpreter;
  return { zones, stats, submits, runs: context.sim.takeRuns() };
}

module.exports = { interpret };
