// A stand-in for a GPUDevice, which runs each dispatch on the simulated driver for as long as a GPU with the given
// rates would need. It counts a kernel's operations from the WGSL, and its bytes from the buffers that are bound.

function flopsPerInvocation(code, rounds) {
  const LANES = 4;
  return 2 * LANES * code.match(/fma\(/g).length * rounds;
}

/** `gpu` is a device of the simulated driver. Allocating more than `memory` bytes fails as it does in WebGPU. */
function simulatedWebGpu(gpu, { gbPerSecond, gflops, memory = Infinity }) {
  const scopes = [];
  const device = {
    memory,
    allocated: 0,
    /** `{ entryPoint, bytes, ns }` for each submit. */
    submits: [],

    pushErrorScope: (filter) => scopes.push({ filter, error: null }),
    popErrorScope: async () => scopes.pop().error,
    createBuffer({ size }) {
      device.allocated += size;
      if (device.allocated > device.memory)
        scopes.findLast(({ filter }) => filter === 'out-of-memory').error = {
          message: 'Out of memory.\nAt…',
        };
      return { size, destroy: () => (device.allocated -= size) };
    },
    createShaderModule: ({ code }) => code,
    createComputePipeline: ({ compute }) => ({ ...compute, getBindGroupLayout() {} }),
    createBindGroup: ({ entries }) => entries.map(({ resource }) => resource.buffer),
    createCommandEncoder() {
      const recorded = { workgroups: 0 };
      const pass = {
        setPipeline: (pipeline) => Object.assign(recorded, pipeline),
        setBindGroup: (_, buffers) => (recorded.buffers = buffers),
        dispatchWorkgroups(x, y) {
          if (![x, y].every((count) => Number.isInteger(count) && count <= 65_535))
            throw new Error(`WebGPU refuses ${x} × ${y} workgroups.`);
          recorded.workgroups += x * y;
        },
        end() {},
      };
      return { beginComputePass: () => pass, finish: () => recorded };
    },
    queue: {
      writeBuffer: (buffer, _, [value]) => (buffer.value = value),
      submit([{ module: code, entryPoint, buffers, workgroups }]) {
        const invocations = workgroups * /workgroup_size\((\d+)\)/.exec(code)[1];
        const ns = Math.ceil(
          entryPoint === 'multiplyAdd'
            ? (invocations * flopsPerInvocation(code, buffers[0].value)) / gflops
            : (invocations * buffers.length * 16) / gbPerSecond,
        );
        device.submits.push({ entryPoint, bytes: buffers.reduce((sum, { size }) => sum + size, 0), ns });
        gpu.run((commands) => commands.dispatch(ns));
      },
    },
  };
  return device;
}

module.exports = { simulatedWebGpu };
