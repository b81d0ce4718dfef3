// CUDA's driver API for Node programs, on the real driver or on the stand-in. The kernels are PTX, so that no compiler
// is needed.
const koffi = require('koffi');

/** The names are those that a C++ compiler would give: `add` is `void demo::add<int, 1>(int*)`. */
const KERNELS = { spin: '_Z4spinm', add: '_ZN4demo3addIiLi1EEEvPT_', crash: 'crash' };

const PTX = `
  .version 7.0
  .target sm_70
  .address_size 64

  // Runs for this many nanoseconds.
  .visible .entry ${KERNELS.spin}(.param .u64 ns) {
    .reg .u64 %end, %now;
    .reg .pred %early;
    ld.param.u64 %end, [ns];
    mov.u64 %now, %globaltimer;
    add.u64 %end, %end, %now;
  AGAIN:
    mov.u64 %now, %globaltimer;
    setp.lt.u64 %early, %now, %end;
    @%early bra AGAIN;
    ret;
  }

  // Each thread adds 1 to the number.
  .visible .entry ${KERNELS.add}(.param .u64 address) {
    .reg .u64 %at;
    ld.param.u64 %at, [address];
    red.global.add.u32 [%at], 1;
    ret;
  }

  .visible .entry ${KERNELS.crash}(.param .u64 address) {
    .reg .u64 %at;
    ld.param.u64 %at, [address];
    st.global.u64 [%at], %at;
    ret;
  }`;

const NON_BLOCKING = 1;
const memcpy = koffi.load('libc.so.6').func('void *memcpy(void *, uint64, size_t)');

/** Starts CUDA. Streams, events, graphs and addresses are numbers, and the stream 0 is the default one. */
function openCuda() {
  const library = koffi.load('libcuda.so.1');
  const functions = new Map();
  /** Returns the CUresult. Every parameter is an integer, a string or a typed array. */
  function attempt(name, ...args) {
    const typeOf = (arg) => ({ object: 'void *', string: 'str' })[typeof arg] ?? 'uint64';
    if (!functions.has(name)) functions.set(name, library.func(name, 'int', args.map(typeOf)));
    return functions.get(name)(...args);
  }
  function call(name, ...args) {
    const result = attempt(name, ...args);
    if (result !== 0) throw new Error(`${name} failed with ${result}`);
  }
  /** For a call whose first parameter takes a new handle. */
  function create(name, ...args) {
    const handle = new BigUint64Array(1);
    call(name, handle, ...args);
    return handle[0];
  }

  call('cuInit', 0);
  const context = create('cuDevicePrimaryCtxRetain', 0);
  call('cuCtxSetCurrent', context);
  const load = (ptx) => create('cuModuleLoadData', ptx);
  const usualModule = load(PTX);
  const argument = koffi.alloc('uint64', 1);
  const argumentList = BigUint64Array.of(koffi.address(argument));
  const launcher = (name, module = usualModule) => {
    const kernel = create('cuModuleGetFunction', module, name);
    return (value, { stream = 0, grid = [1, 1, 1], block = [1, 1, 1], sharedBytes = 0 } = {}) => {
      koffi.encode(argument, 'uint64', value);
      call('cuLaunchKernel', kernel, ...grid, ...block, sharedBytes, stream, argumentList, 0);
    };
  };

  return {
    context,
    attempt,
    call,
    create,
    load,
    launcher,
    spin: launcher(KERNELS.spin),
    add: launcher(KERNELS.add),
    crash: launcher(KERNELS.crash),
    /** Reads an element of an array that the driver owns. */
    readHandle(address, index) {
      const handle = new BigUint64Array(1);
      memcpy(handle, address + 8n * BigInt(index), 8);
      return handle[0];
    },
    createStream: () => create('cuStreamCreate', NON_BLOCKING),
    allocate: (bytes) => create('cuMemAlloc_v2', bytes),
    upload: (address, values) => call('cuMemcpyHtoD_v2', address, values, values.byteLength),
    download(address, values = new Uint32Array(1)) {
      call('cuMemcpyDtoH_v2', values, address, values.byteLength);
      return values;
    },
    fill: (address, bytes, stream = 0) => call('cuMemsetD8Async', address, 0, bytes, stream),
    synchronize: () => call('cuCtxSynchronize'),

    /** Makes `stream` wait for what `other` holds now. */
    waitFor(stream, other) {
      const event = create('cuEventCreate', 0);
      call('cuEventRecord', event, other);
      call('cuStreamWaitEvent', stream, event, 0);
    },

    /** Makes a graph of what `record` launches in `stream`, and resolves to a function that launches it. */
    async capture(stream, record) {
      const graph = new BigUint64Array(1);
      call('cuStreamBeginCapture_v2', stream, 0);
      await record();
      call('cuStreamEndCapture', stream, graph);
      const executable = create('cuGraphInstantiateWithFlags', graph[0], 0);
      return () => call('cuGraphLaunch', executable, stream);
    },
  };
}

module.exports = { openCuda };
