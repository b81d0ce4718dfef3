const { check } = require('./commands');
const { info } = require('./structures');

const ALL_COMMANDS = 0x10000;

function submitInfo({ buffers, waits = [], signals = [], chain = [] }) {
  const counts = { waitCount: waits.length, signalCount: signals.length };
  const column = (index) => ({
    waits: waits.map((pair) => pair[index]),
    signals: signals.map((pair) => pair[index]),
  });
  const values = waits.length + signals.length > 0 ? [['TimelineSubmit', { ...counts, ...column(1) }]] : [];
  const fields = {
    ...counts,
    ...column(0),
    waitStages: waits.map(() => ALL_COMMANDS),
    bufferCount: buffers.length,
    buffers: buffers.map((buffer) => buffer.handle),
  };
  return info('Submit', fields, [...values, ...chain]);
}

function submitInfo2({ buffers, waits = [], signals = [], chain, flags = 0 }) {
  const semaphores = (pairs) =>
    pairs.map(([semaphore, value]) => info('SemaphoreSubmit', { semaphore, value, stages: ALL_COMMANDS }));
  const fields = {
    flags,
    waitCount: waits.length,
    waits: semaphores(waits),
    bufferCount: buffers.length,
    buffers: buffers.map((buffer) => info('BufferSubmit', { buffer: buffer.handle })),
    signalCount: signals.length,
    signals: semaphores(signals),
  };
  return info('Submit2', fields, chain);
}

class Queue {
  constructor(device, family, index) {
    const out = new BigUint64Array(1);
    device.vk.GetDeviceQueue(device.handle, family, index, out);
    Object.assign(this, { device, family, index, handle: out[0], name: `queue ${family}.${index}` });
  }

  /**
   * Submits batches of `{ buffers, waits, signals, chain }`, where a wait or a signal is `[semaphore, value]`.
   * Returns the VkResult.
   */
  trySubmit(batches, { fence = 0, submit2 = false } = {}) {
    const { vk, tracer } = this.device;
    const infos = batches.map(submit2 ? submitInfo2 : submitInfo);
    const submit = () =>
      vk[submit2 ? 'QueueSubmit2' : 'QueueSubmit'](this.handle, infos.length, infos, fence);
    const handles = batches.flatMap(({ buffers }) => buffers.map((buffer) => buffer.handle));
    return tracer ? tracer.submit(this.handle, handles, submit) : submit();
  }

  /** Submits one batch. `options` are those of a batch and of trySubmit. */
  submit(buffers, options = {}) {
    check(this.trySubmit([{ buffers, ...options }], options));
    return this;
  }

  wait() {
    check(this.device.vk.QueueWaitIdle(this.handle));
  }

  /** Presents nothing, which only the simulated driver accepts. */
  present() {
    check(this.device.vk.QueuePresentKHR(this.handle, info('Present')));
  }

  beginLabel(name) {
    this.device.instance.vk.QueueBeginDebugUtilsLabelEXT(this.handle, info('Label', { name }));
  }

  endLabel() {
    this.device.instance.vk.QueueEndDebugUtilsLabelEXT(this.handle);
  }
}

module.exports = { Queue };
