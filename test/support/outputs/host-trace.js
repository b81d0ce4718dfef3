// Writes what the threads of a process did, on top of trace-writer.js. Times are in milliseconds.

// prettier-ignore
const ACTIVITY = {
  other: 0, submit: 1, compile: 2, wait: 3, readback: 4, upload: 5, allocate: 6, display: 7,
  script: 8, gc: 9, idle: 10, runtime: 11, tracer: 12, record: 13,
};
const ns = (ms) => Math.round(1e6 * ms);

class HostTrace {
  #frames = new Map();

  /** It has the threads 1, "main", and 2, "helper". */
  constructor(app) {
    this.app = app;
    app.thread(1, 'main');
    app.thread(2, 'helper');
  }

  /** `stack` and `site` list frames as "function file:line", outermost first. */
  span(
    activity,
    from,
    to,
    { name = activity, thread = 1, stack, site, compiled, label, ...attributes } = {},
  ) {
    attributes = {
      ...attributes,
      activity: ACTIVITY[activity],
      stack: stack && this.#stack(stack),
      site: site && this.#stack(site),
    };
    this.app.hostSpan({ thread, name, start: ns(from), end: ns(to), compiled, label, attributes });
    return this;
  }

  /** The thread ran for `cpuMs` between two times. With a `frame`, that is one sample of native code. */
  cpu(from, to, cpuMs, { thread = 1, frame } = {}) {
    this.app.cpuTime({
      thread,
      start: ns(from),
      end: ns(to),
      cpu: ns(cpuMs),
      stack: frame && this.#stack([frame]),
    });
    return this;
  }

  /** One submission of one zone, with the span of its submit. */
  work(from, to, { submitted = from, thread, queue, submit, cost, ...zone } = {}) {
    const [start, end] = [ns(from), ns(to)];
    this.span('submit', submitted, submitted, { thread, ...submit });
    this.app.submit({
      queue,
      start,
      end,
      submitted: ns(submitted),
      cost,
      zones: [{ name: 'blur', start, end, ...zone }],
    });
    return this;
  }

  #stack(frames) {
    return frames.reduce((caller, frame) => {
      const key = `${caller} ${frame}`;
      if (!this.#frames.has(key)) {
        const [, name, file, line] = /^(.*) (\S*):(\d+)$/s.exec(frame);
        this.#frames.set(key, this.#frames.size + 1);
        this.app.stackFrame(this.#frames.size, caller, {
          function: name,
          file,
          line: Number(line),
          column: 1,
        });
      }
      return this.#frames.get(key);
    }, 0);
  }
}

module.exports = { ACTIVITY, HostTrace, ns };
