// A Tracy viewer without a window. It shares no code with lib/, throws where the real one would assert, and
// test/conda checks that it reads Tracy's own client too.
const assert = require('node:assert/strict');
const net = require('node:net');

const WELCOME_BYTES = 1170;
const MAX_BLOCK_BYTES = 256 * 1024;
const HISTORY_BYTES = 64 * 1024;
const QUERY = { terminate: 0, string: 1, threadName: 2, location: 3, plotName: 4, frameName: 5 };

/** Each event's number in protocols 76 and 82. */
// prettier-ignore
const EVENTS = {
  message: [2, 2], zoneBegin: [15, 19], zoneBegin32: [-1, 20], zoneBegin16: [-1, 21],
  zoneEnd: [17, 25], zoneEnd32: [-1, 26], zoneEnd16: [-1, 27], gpuBegin: [40, 50], gpuEnd: [44, 54],
  plot: [47, 57], gpuTime: [50, 60], contextName: [51, 61], terminate: [60, 73], keepAlive: [61, 74],
  threadContext: [62, 75], timeSync: [64, 77], frame: [70, 83], location: [74, 87], newContext: [82, 95],
  plotConfig: [93, 106], singleString: [99, 112], singleString8: [-1, 114],
  string: [104, 119], threadName: [105, 120], plotName: [106, 121], frameName: [110, 125],
};

/** Decodes an LZ4 block, whose matches may reach into `history`. */
function decompress(block, history = Buffer.alloc(0)) {
  const out = Buffer.concat([history], history.length + MAX_BLOCK_BYTES);
  let [from, to] = [0, history.length];
  const length = (nibble) => {
    if (nibble === 15) {
      do nibble += block[from];
      while (block[from++] === 255);
    }
    return nibble;
  };
  for (let lastMatch = -Infinity; ;) {
    const token = block[from++];
    const literals = length(token >> 4);
    assert(from + literals <= block.length && to + literals <= out.length, 'literals overrun the block');
    to += block.copy(out, to, from, (from += literals));
    if (from === block.length) {
      assert(lastMatch < 0 || (literals >= 5 && to - lastMatch >= 12), 'a match lies too near the end');
      return out.subarray(history.length, to);
    }
    const distance = block.readUInt16LE(from);
    from += 2;
    const end = to + length(token & 15) + 4;
    assert(distance > 0 && distance <= to && end <= out.length, 'a match lies outside the block');
    for (lastMatch = to; to < end; to++) out[to] = out[to - distance];
  }
}

/** The state of one capture. Times are those on the wire. */
class Decoder {
  contexts = new Map();
  gpuZones = [];
  hostZones = [];
  frames = [];
  samples = [];
  messages = [];
  plotFormats = new Map();
  steppedPlots = [];
  terminated = false;
  /** Questions that are yet to be sent, and how many are unanswered. */
  questions = [];
  unanswered = 0;

  #answers = new Map();
  #askedLocations = [];
  #stacks = new Map();
  #lastTimes = new Map();
  #reference = { thread: 0, serial: 0, gpu: 0 };
  #thread = 0;
  #single;
  #bytes;
  #at;

  /** `otherSizes` gives the size of events that are to be skipped. */
  constructor(version, otherSizes = []) {
    this.packed = version >= 82;
    this.otherSizes = otherSizes;
    this.names = new Map(Object.entries(EVENTS).map(([name, ids]) => [ids[Number(this.packed)], name]));
  }

  block(bytes) {
    this.#bytes = bytes;
    for (this.#at = 0; this.#at < bytes.length;) {
      const type = this.#u8();
      if (this.names.has(type)) this[this.names.get(type) + 'Event']();
      else this.#at += (this.otherSizes[type] ?? assert.fail(`unknown event ${type}`)) - 1;
    }
    assert.equal(this.#at, bytes.length, 'an event straddles two blocks');
  }

  answer(type, id) {
    return this.#answers.get(`${type} ${id}`);
  }

  describe(location) {
    const { name, inFunction, file, line } = this.answer('location', location);
    const [nameText, functionText, fileText] = [name, inFunction, file].map((id) =>
      this.answer('string', id),
    );
    return { name: nameText ?? functionText, function: functionText, file: fileText, line };
  }

  #take(size) {
    return (this.#at += size) - size;
  }
  #u8 = () => this.#bytes.readUInt8(this.#take(1));
  #u16 = () => this.#bytes.readUInt16LE(this.#take(2));
  #u32 = () => this.#bytes.readUInt32LE(this.#take(4));
  #i64 = () => Number(this.#bytes.readBigInt64LE(this.#take(8)));
  #text = (size) => this.#bytes.toString('utf8', this.#take(size), this.#at);

  #ask(type, id) {
    if (id === 0 || this.#answers.has(`${type} ${id}`)) return id;
    this.#answers.set(`${type} ${id}`, undefined);
    this.questions.push([QUERY[type], id]);
    this.unanswered++;
    if (type === 'location') this.#askedLocations.push(id);
    return id;
  }

  #learn(type, id, value) {
    assert(
      this.#answers.has(`${type} ${id}`) && this.answer(type, id) === undefined,
      `unasked ${type} ${id}`,
    );
    this.#answers.set(`${type} ${id}`, value);
    this.unanswered--;
  }

  #stack(key) {
    if (!this.#stacks.has(key)) this.#stacks.set(key, []);
    return this.#stacks.get(key);
  }

  /** Along a thread, or a set of frames, time only goes on. That is what makes zones ordered and nested. */
  #advance(key, time) {
    assert(time >= (this.#lastTimes.get(key) ?? 0), `time runs backwards on ${key}`);
    this.#lastTimes.set(key, time);
    return time;
  }

  #takeSingle() {
    const text = this.#single ?? assert.fail('an event lacks its text');
    this.#single = undefined;
    return text;
  }

  #hostTime(step) {
    return this.#advance(`host ${this.#thread}`, (this.#reference.thread += step));
  }

  #wideStep() {
    const step = this.#i64();
    return this.packed && step >= 0 ? step + 2 ** 16 + 2 ** 32 : step;
  }

  #hostBegin(step) {
    const stack = this.#stack(`host ${this.#thread}`);
    const thread = this.#ask('threadName', this.#thread);
    const zone = { thread, level: stack.length, start: this.#hostTime(step) };
    zone.location = this.#ask('location', this.#i64());
    stack.push(zone);
    this.hostZones.push(zone);
  }

  #hostEnd(step) {
    this.#stack(`host ${this.#thread}`).pop().end = this.#hostTime(step);
  }

  #gpuQuery() {
    const submit = (this.#reference.serial += this.#i64());
    const [sender, query, id] = [this.#u32(), this.#u16(), this.#u8()];
    const context = this.contexts.get(id) ?? assert.fail('a zone comes before its context');
    const thread = context.oneThread ? 0 : sender;
    assert(!context.queries.has(query), 'a query id is still in use');
    return { submit, thread, query, context, stack: this.#stack(`gpu ${id} ${thread}`) };
  }

  zoneBeginEvent = () => this.#hostBegin(this.#wideStep());
  zoneBegin32Event = () => this.#hostBegin(this.#u32() + 2 ** 16);
  zoneBegin16Event = () => this.#hostBegin(this.#u16());
  zoneEndEvent = () => this.#hostEnd(this.#wideStep());
  zoneEnd32Event = () => this.#hostEnd(this.#u32() + 2 ** 16);
  zoneEnd16Event = () => this.#hostEnd(this.#u16());
  singleStringEvent = () => (this.#single = this.#text(this.#u16() + (this.packed ? 256 : 0)));
  singleString8Event = () => (this.#single = this.#text(this.#u8()));
  stringEvent = () => this.#learn('string', this.#i64(), this.#text(this.#u16()));
  threadNameEvent = () => this.#learn('threadName', this.#i64(), this.#text(this.#u16()));
  plotNameEvent = () => this.#learn('plotName', this.#i64(), this.#text(this.#u16()));
  frameNameEvent = () => this.#learn('frameName', this.#i64(), this.#text(this.#u16()));
  contextNameEvent = () => (this.contexts.get(this.#u8()).name = this.#takeSingle());
  terminateEvent = () => (this.terminated = true);
  keepAliveEvent() {}

  threadContextEvent() {
    this.#thread = this.#u32();
    this.#reference.thread = 0;
  }

  locationEvent() {
    const [name, inFunction, file] = [0, 1, 2].map(() => this.#ask('string', this.#i64()));
    this.#learn('location', this.#askedLocations.shift(), { name, inFunction, file, line: this.#u32() });
    this.#take(3);
  }

  newContextEvent() {
    this.#take(8 + 8);
    const oneThread = this.#u32() !== 0;
    const period = this.#bytes.readFloatLE(this.#take(4));
    const [id, , type] = [this.#u8(), this.#u8(), this.#u8()];
    assert(!this.contexts.has(id), 'a context is defined twice');
    this.contexts.set(id, { id, period, type, oneThread, queries: new Map(), lastTime: 0 });
  }

  timeSyncEvent() {
    this.#take(16);
    this.contexts.get(this.#u8()).lastTime = 0;
  }

  gpuBeginEvent() {
    const { submit, thread, query, context, stack } = this.#gpuQuery();
    const zone = {
      context,
      thread,
      submit,
      level: stack.length,
      location: this.#ask('location', this.#i64()),
    };
    stack.push(zone);
    context.queries.set(query, zone);
    this.gpuZones.push(zone);
  }

  gpuEndEvent() {
    const { query, context, stack } = this.#gpuQuery();
    context.queries.set(query, stack.pop() ?? assert.fail('a zone ends that never began'));
  }

  gpuTimeEvent() {
    const time = (this.#reference.gpu += this.#i64());
    const [query, context] = [this.#u16(), this.contexts.get(this.#u8())];
    assert(time >= context.lastTime - 2 ** 31, 'a step back would be taken for a wrap');
    context.lastTime = time;
    const zone = context.queries.get(query);
    context.queries.delete(query);
    zone['start' in zone ? 'end' : 'start'] = this.#advance(`gpu ${context.id} ${zone.thread}`, time);
  }

  frameEvent() {
    const [time, set] = [this.#i64(), this.#ask('frameName', this.#i64())];
    this.frames.push({ set, time: this.#advance(`frames ${set}`, time) });
  }

  plotConfigEvent() {
    const plot = this.#ask('plotName', this.#i64());
    this.plotFormats.set(plot, this.#u8());
    if (this.#u8()) this.steppedPlots.push(plot);
    this.#take(5);
  }

  plotEvent() {
    const [plot, time] = [this.#ask('plotName', this.#i64()), (this.#reference.thread += this.#i64())];
    this.samples.push({ plot, time, value: this.#bytes.readDoubleLE(this.#take(8)) });
  }

  messageEvent() {
    this.#ask('threadName', this.#thread);
    this.#take(this.packed ? 9 : 8);
    this.messages.push(this.#takeSingle());
  }
}

function hello(version) {
  const bytes = Buffer.from('TracyPrf....');
  bytes.writeUInt32LE(version, 8);
  return bytes;
}

function question(type, id = 0) {
  const bytes = Buffer.alloc(13, 0);
  bytes[0] = type;
  bytes.writeBigUInt64LE(BigInt(id), 1);
  return bytes;
}

/** A capture with its numbers looked up. */
function resolve(decoder, welcome) {
  const timed = ({ location, start, end, level }) => ({
    ...decoder.describe(location),
    start,
    duration: end - start,
    level,
  });
  return {
    program: welcome.toString('utf8', 82, welcome.indexOf(0, 82)),
    pid: Number(welcome.readBigUInt64LE(48)),
    complete: decoder.terminated,
    contexts: [...decoder.contexts.values()].map(({ name, period, type }) => ({ name, period, type })),
    gpuZones: decoder.gpuZones.map((zone) => ({
      ...timed(zone),
      submit: zone.submit,
      context: zone.context.name,
      thread: decoder.answer('threadName', zone.thread),
    })),
    hostZones: decoder.hostZones.map(timed),
    frames: decoder.frames.map(({ set, time }) => ({
      set: decoder.answer('frameName', set) ?? 'main',
      time,
    })),
    steppedPlots: decoder.steppedPlots.map((plot) => decoder.answer('plotName', plot)),
    samples: decoder.samples.map(({ plot, time, value }) => {
      return { plot: decoder.answer('plotName', plot), format: decoder.plotFormats.get(plot), time, value };
    }),
    messages: decoder.messages,
  };
}

/**
 * Captures from a program on loopback, until it has sent everything or `until(number of GPU zones)` holds.
 * `onWelcome(socket)` is called once it has been accepted. A refusal gives `{ refused: status }`.
 */
function capture(port, { version = 76, until = () => false, onWelcome, otherSizes } = {}) {
  const socket = net.connect({ host: '127.0.0.1', port, noDelay: true });
  const decoder = new Decoder(version, otherSizes);
  let [unread, history, welcome] = [Buffer.alloc(0), Buffer.alloc(0)];
  const take = (size) => {
    const taken = unread.subarray(0, size);
    unread = unread.subarray(size);
    return taken;
  };

  const read = () => {
    if (!welcome) {
      if (unread[0] !== 1) return { refused: unread[0] };
      if (unread.length < 1 + WELCOME_BYTES) return;
      welcome = take(1 + WELCOME_BYTES).subarray(1);
      onWelcome?.(socket);
    }
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE(0)) {
      const block = decompress(take(take(4).readUInt32LE(0)), history);
      history = Buffer.concat([history, block]).subarray(-HISTORY_BYTES);
      decoder.block(block);
      socket.write(Buffer.concat(decoder.questions.splice(0).map((each) => question(...each))));
      if (decoder.unanswered === 0 && (decoder.terminated || until(decoder.gpuZones.length))) {
        socket.write(question(QUERY.terminate));
        return resolve(decoder, welcome);
      }
    }
  };

  return new Promise((done, fail) => {
    let result;
    socket.write(hello(version));
    socket.on('data', (bytes) => {
      if (result) return;
      unread = Buffer.concat([unread, bytes]);
      try {
        result = read();
      } catch (error) {
        socket.destroy(error);
      }
    });
    // Waiting for the program to hang up means that it is ready for the next viewer.
    socket.on('error', (error) => result || fail(error));
    socket.on('close', () => (result ? done(result) : fail(new Error('the program hung up early'))));
  });
}

module.exports = { capture, decompress, hello, question };
