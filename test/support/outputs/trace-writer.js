// Writes trace files with chosen times, as docs/reference/trace-format.md describes them. Ticks are host nanoseconds.
const fs = require('node:fs');
const { crc32 } = require('../../../dist/format/crc32');
const { DETAILS, KINDS } = require('../../../dist/format/records');
const { Fields } = require('./fields');

// prettier-ignore
const RECORD = {
  process: 1, device: 2, queue: 3, name: 4, clock: 5, submission: 6, windowBegin: 8, windowEnd: 9, frame: 10,
  warning: 11, end: 13, counter: 14, counterSample: 15, untimedWork: 17, kernel: 20, thread: 21, stackFrame: 22,
  hostSpan: 23, submitter: 24, cpuTime: 26,
};
const EVENT = { end: 0x10, delta: 0x20, groups: 0x40, attributes: 0x80 };
const CLOCK_INTERVAL_NS = 100e6;

/** Above 2^53, as after 104 days of uptime, so that an output which rounds times is caught. */
const ORIGIN_NS = 2n ** 53n + 123_456_789n;

/** The records of one process. Times are nanoseconds from `originNs`. Every record and event gets the attributes `extra`. */
class ProcessWriter {
  #names = new Map();
  #counters = new Map();
  #queues = new Map();
  #windows = new Map();
  #sequence = 0;
  #lastId = -1;
  #clockNs = -Infinity;

  constructor(
    append,
    {
      pid = 100,
      command = 'node app.js',
      detail = 'dispatch',
      originNs = ORIGIN_NS,
      host = 'host',
      wallNs = originNs,
      api = 'Vulkan',
      traits = {},
      extra = {},
      timestampCost,
      hasDevice = true,
      isCalibrated = true,
    } = {},
  ) {
    Object.assign(this, { append, pid, detail, originNs, extra, timestampCost });
    if (!isCalibrated) this.#clockNs = Infinity;
    this.record('process', new Fields().uint(pid).text(command).text(host).u64(originNs).u64(wallNs));
    if (!hasDevice) return;
    this.record(
      'device',
      new Fields()
        .uint(1)
        .text('Test GPU')
        .text('driver')
        .f64(1)
        .uint(1)
        .attributes({ api, ...traits }),
    );
  }

  /**
   * One submission that runs from `start` to `end`. A zone is `{ name, start, end, kind?, groups?, source?,
   * kernel?, attributes?, zones? }`.
   * `events` instead lists `{ begin: zone, at }` and `{ end: zone, at }`, for zones that do not nest. With a
   * `chance`, a zone without times was not sampled.
   */
  submit({
    queue = 'main',
    start,
    end,
    submitted = start,
    seen = end + 1000,
    zones = [],
    events = flatten(zones),
    chance,
    cost,
  }) {
    const queueId = this.#queue(queue);
    if (end - this.#clockNs > CLOCK_INTERVAL_NS) {
      this.#clockNs = end;
      this.record('clock', new Fields().uint(1).u64(this.#time(end)).u64(this.#time(end)).uint(0));
    }
    const fields = new Fields().uint(queueId, this.#sequence, DETAILS.indexOf(this.detail));
    fields
      .u64(this.#time(submitted))
      .uint(seen - submitted, 1)
      .u64(this.#time(start))
      .int(end - start)
      .attributeBlock({ ...this.extra, ...cost, chance });
    const submit = { name: 'submit', kind: 'submit' };
    let [reached, lastId] = [start, 0];
    for (const event of [{ begin: submit, at: start }, ...events, { end: submit, at: end }]) {
      const zone = event.begin ?? event.end;
      const { kind = 'dispatch' } = zone;
      const groups = event.begin?.groups;
      const attributes = { ...this.extra, ...event.begin?.attributes };
      const hasAttributes = Object.keys(attributes).length > 0;
      fields.bytes.push(
        (typeof kind === 'number' ? kind : KINDS.indexOf(kind)) |
          (hasAttributes ? EVENT.attributes : 0) |
          (event.at === undefined ? 0 : EVENT.delta) |
          (event.end ? EVENT.end : 0) |
          (groups ? EVENT.groups : 0),
      );
      if (event.at !== undefined) fields.int(event.at - reached);
      reached = event.at ?? reached;
      if (kind === 'zone') {
        if (event.begin) zone.id = zone.window ?? (this.#lastId += 2);
        fields.int(zone.id - lastId);
        lastId = zone.id;
      }
      if (event.begin) fields.uint(this.#name(zone), ...(groups ?? []));
      if (hasAttributes) fields.attributeBlock(attributes);
    }
    this.record('submission', fields);
    for (const used of this.#windows.values()) used.set(queueId, this.#sequence);
    this.#sequence++;
  }

  /** Returns the window's id. */
  beginWindow(name, at, { parent = 0, source, isScoped = false } = {}) {
    const id = (this.#lastId += 2);
    const fields = new Fields().uint(id, parent, this.#name({ name, source }), 0, this.#sequence);
    this.record('windowBegin', fields.u64(this.#time(at)).attributes(isScoped ? { async: 1 } : {}));
    this.#windows.set(id, new Map());
    return id;
  }

  /** The submissions from now on are made in this scoped window. */
  submitter(id) {
    this.record('submitter', new Fields().uint(this.#sequence, id + 1));
  }

  endWindow(id, at, attributes) {
    const used = this.#windows.get(id);
    this.#windows.delete(id);
    const fields = new Fields().uint(id, this.#sequence).u64(this.#time(at));
    this.record('windowEnd', fields.uint(used.size, ...[...used].flat()).attributes(attributes));
  }

  frame(at) {
    this.record('frame', new Fields().uint(this.#sequence).u64(this.#time(at)));
  }

  counter(name, unit, at, value, attributes) {
    const id = this.#define(this.#counters, name, 'counter', (fields) =>
      fields.uint(1).text(name).text(unit).text('').uint(0).attributes(attributes),
    );
    this.record('counterSample', new Fields().uint(id).u64(this.#time(at)).f64(value));
  }

  kernel(id, identity, attributes) {
    this.record('kernel', new Fields().uint(id).text(identity).attributes(attributes));
  }

  thread(id, name, attributes) {
    this.record('thread', new Fields().uint(id).text(name).attributes(attributes));
  }

  cpuTime({ thread, start, end, cpu, stack }) {
    const fields = new Fields()
      .uint(thread)
      .u64(this.#time(start))
      .uint(end - start, cpu);
    this.record('cpuTime', fields.attributes({ stack }));
  }

  stackFrame(id, caller, { function: inFunction, file, line, column }) {
    this.record('stackFrame', new Fields().uint(id, caller).text(inFunction).text(file).uint(line, column));
  }

  /** `compiled` is the `{ name, kernel }` that it compiled, and `label` that of the object it used. */
  hostSpan({ thread, start, end, attributes, compiled, label, ...name }) {
    attributes = {
      ...attributes,
      name: compiled && this.#name(compiled),
      label: label && this.#name({ name: label }),
    };
    const fields = new Fields()
      .uint(thread, this.#name(name))
      .u64(this.#time(start))
      .uint(end - start);
    this.record('hostSpan', fields.attributes(attributes));
  }

  untimedWork({ reason, count, queue = 'main', kind = 'dispatch', name, at }) {
    const what = { queue: this.#queue(queue), kind: KINDS.indexOf(kind), name: this.#name({ name }) };
    this.record(
      'untimedWork',
      new Fields().uint(reason, count).attributes({ ...what, time: this.#time(at) }),
    );
  }

  warn(text) {
    this.record('warning', new Fields().text(text));
  }

  end() {
    this.record('end', new Fields().u64(this.originNs));
  }

  #time(offsetNs) {
    return this.originNs + BigInt(offsetNs);
  }

  #queue(name) {
    return this.#define(this.#queues, name, 'queue', (fields) =>
      fields.uint(1, 64, 0).text(name).attributes({ timestampCost: this.timestampCost }),
    );
  }

  #name({ name, kernel, source: { file = '', line = 0, function: inFunction = '' } = {} }) {
    return this.#define(this.#names, `${kernel} ${name}`, 'name', (fields) =>
      fields.text(name).text(file).uint(line).text(inFunction).attributes({ kernel }),
    );
  }

  #define(table, key, type, describe) {
    if (!table.has(key)) {
      table.set(key, table.size + 1);
      this.record(type, describe(new Fields().uint(table.size)));
    }
    return table.get(key);
  }

  record(type, fields) {
    const { bytes } = type === 'submission' ? fields : fields.attributes(this.extra);
    const record = Buffer.alloc(8 + bytes.length);
    record.writeUInt32LE(RECORD[type] + bytes.length * 256);
    record.set(bytes, 8);
    record.writeUInt32LE(crc32(record, 8, record.length, crc32(record, 0, 4)), 4);
    this.append(this, record);
  }
}

function flatten(zones) {
  return zones.flatMap((zone) => [
    { begin: zone, at: zone.start },
    ...flatten(zone.zones ?? []),
    { end: zone, at: zone.end },
  ]);
}

/** Calls `fill(addProcess)`, ends the processes that it added, and returns `file`. */
function writeTrace(file, fill) {
  const fd = fs.openSync(file, 'w');
  const processes = [];
  let current;
  const append = (process, record) => {
    if (process !== current) {
      const header = Buffer.alloc(24);
      header.write('GPUTRACE');
      header.writeUInt32LE(2, 8);
      header.writeUInt32LE(process.pid, 12);
      header.writeUInt32LE(processes.includes(process) ? processes.indexOf(process) : processes.length, 16);
      header.writeUInt32LE(crc32(header, 0, 20), 20);
      fs.writeSync(fd, header);
      current = process;
    }
    fs.writeSync(fd, record);
  };
  fill((options) => processes[processes.push(new ProcessWriter(append, options)) - 1]);
  for (const process of processes) process.end();
  fs.closeSync(fd);
  return file;
}

module.exports = { ORIGIN_NS, writeTrace };
