// Builds graphs with conditional nodes, child graphs and kernels that launch graphs, for a program of driver.js.

const HEADER = `
  .version 8.3
  .target sm_70
  .address_size 64`;

// Its argument points to a condition, a number of rounds and a count. It ends the loop after each of that many rounds.
const REPEAT = `${HEADER}
  .extern .func cudaGraphSetConditional(.param .b64 condition, .param .b32 value);
  .visible .entry repeat(.param .u64 address) {
    .reg .u64 %at, %condition, %rounds, %count;
    .reg .u32 %again;
    .param .b64 first;
    .param .b32 second;
    ld.param.u64 %at, [address];
    ld.global.u64 %condition, [%at];
    ld.global.u64 %rounds, [%at + 8];
    atom.global.add.u64 %count, [%at + 16], 1;
    add.u64 %count, %count, 1;
    rem.u64 %count, %count, %rounds;
    cvt.u32.u64 %again, %count;
    st.param.b64 [first], %condition;
    st.param.b32 [second], %again;
    call.uni cudaGraphSetConditional, (first, second);
    ret;
  }`;

// The graph runs when the one that holds this kernel has ended.
const LAUNCH_GRAPH = `${HEADER}
  .extern .func (.param .b32 result) cudaGraphLaunch(.param .b64 graph, .param .b64 stream);
  .visible .entry launchGraph(.param .u64 graph) {
    .reg .u64 %graph;
    .param .b64 first;
    .param .b64 second;
    .param .b32 result;
    ld.param.u64 %graph, [graph];
    st.param.b64 [first], %graph;
    st.param.b64 [second], 0x0100000000000000;
    call.uni (result), cudaGraphLaunch, (first, second);
    ret;
  }`;

const CONDITIONAL_NODE = 13n;
const CONDITION_TYPES = { if: 0n, while: 1n, switch: 2n };
const ASSIGN_DEFAULT = 1;
const RELAXED_CAPTURE = 2;
const FOR_DEVICE_LAUNCH = 4;

/** A step is a function that adds nodes to a graph. The steps of one graph must be meant to run side by side. */
function graphSteps(cuda) {
  const stream = cuda.createStream();
  const newGraph = (steps) => {
    const graph = cuda.create('cuGraphCreate', 0);
    for (const step of steps) step(graph);
    return graph;
  };
  const instantiate = (steps, flags = 0) =>
    cuda.create('cuGraphInstantiateWithFlags', newGraph(steps), flags);

  const launcherOf =
    (executable) =>
    (into = stream) =>
      cuda.call('cuGraphLaunch', executable, into);

  /** `launch` gets the options for the kernels of driver.js. Those that it launches run in order. */
  const kernels = (launch) => (graph) => {
    cuda.call('cuStreamBeginCaptureToGraph', stream, graph, 0, 0, 0, RELAXED_CAPTURE);
    launch({ stream });
    cuda.call('cuStreamEndCapture', stream, new BigUint64Array(1));
  };

  /** `bodiesOf` gets the condition, and returns a step for each body. */
  const conditional = (type, value, bodiesOf) => (graph) => {
    const condition = cuda.create(
      'cuGraphConditionalHandleCreate',
      graph,
      cuda.context,
      value,
      ASSIGN_DEFAULT,
    );
    const bodies = bodiesOf(condition);
    const parameters = new BigUint64Array(32);
    parameters.set([
      CONDITIONAL_NODE,
      0n,
      condition,
      CONDITION_TYPES[type] | (BigInt(bodies.length) << 32n),
      0n,
      cuda.context,
    ]);
    cuda.create('cuGraphAddNode_v2', graph, 0, 0, 0, parameters);
    bodies.forEach((step, index) => step(cuda.readHandle(parameters[4], index)));
  };

  return {
    kernels,
    conditional,
    child:
      (...steps) =>
      (graph) =>
        cuda.create('cuGraphAddChildGraphNode', graph, 0, 0, newGraph(steps)),

    /** Runs what `launch` launches, and then the kernel `repeat`, that many times. */
    loop: (rounds, launch) =>
      conditional('while', 1, (condition) => {
        const state = cuda.allocate(24);
        cuda.upload(state, BigUint64Array.of(condition, BigInt(rounds), 0n));
        cuda.synchronize();
        const repeat = cuda.launcher('repeat', cuda.load(REPEAT));
        return [kernels((options) => (launch(options), repeat(state, options)))];
      }),

    /** A kernel called `launchGraph`, which launches a graph of those steps. */
    launchFromGpu(...steps) {
      const launchGraph = cuda.launcher('launchGraph', cuda.load(LAUNCH_GRAPH));
      const executable = instantiate(steps, FOR_DEVICE_LAUNCH);
      cuda.call('cuGraphUpload', executable, stream);
      cuda.synchronize();
      return kernels((options) => launchGraph(executable, options));
    },

    /** These two return a function that launches a graph of those steps in a stream. */
    build: (...steps) => launcherOf(instantiate(steps)),
    buildForGpu: (...steps) => launcherOf(instantiate(steps, FOR_DEVICE_LAUNCH)),
  };
}

module.exports = { HEADER, graphSteps };
