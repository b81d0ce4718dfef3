import { isAnyArrayBuffer } from 'node:util/types';
import { checkBoolean, checkInteger, checkKeys, invalid, invalidOption } from '../../util/check-arguments';
import { loadNative } from './load';
import type { NativeHandles } from './addon';

function bitsOf(handle: unknown): bigint | undefined {
  if (typeof handle === 'bigint') return handle;
  if (typeof handle === 'number') return Number.isSafeInteger(handle) ? BigInt(handle) : undefined;
  if (ArrayBuffer.isView(handle) || isAnyArrayBuffer(handle)) {
    if (handle.byteLength !== 8) return undefined;
    const view = ArrayBuffer.isView(handle)
      ? new DataView(handle.buffer, handle.byteOffset)
      : new DataView(handle);
    return view.getBigUint64(0, true);
  }
  return loadNative().addon.addressOf(handle);
}

/** The 64 bits of a handle in any of its forms. */
export function checkHandle(what: string, handle: unknown): bigint {
  const bits = bitsOf(handle);
  if (bits !== undefined && bits > 0n && bits === BigInt.asUintN(64, bits)) return bits;
  const expected =
    bits === 0n
      ? 'the handle of an object that Vulkan has created; this one is null'
      : 'a Vulkan handle: a bigint, a safe integer, an External, or 8 bytes that hold it';
  throw invalid(what, handle, expected, 'ERR_INVALID_HANDLE');
}

/**
 * Checks a handle that the tracer will follow as a pointer. It catches an index or an enum that was passed instead.
 */
function checkPointer(what: string, handle: unknown): bigint {
  const bits = checkHandle(what, handle);
  if (bits >= 4096n) return bits;
  throw invalid(what, handle, 'the handle that Vulkan returned, which is an address', 'ERR_INVALID_HANDLE');
}

const KEYS = [
  'instance',
  'physicalDevice',
  'device',
  'queues',
  'getInstanceProcAddr',
  'hostQueryReset',
  'calibratedTimestamps',
];

export function checkVulkan(given: unknown): NativeHandles {
  const vulkan = checkKeys('vulkan', given, KEYS);
  const { queues, getInstanceProcAddr } = vulkan;
  const instance = checkPointer('vulkan.instance', vulkan.instance);
  const physicalDevice = checkPointer('vulkan.physicalDevice', vulkan.physicalDevice);
  const device = checkPointer('vulkan.device', vulkan.device);
  if (!Array.isArray(queues) || queues.length === 0) {
    throw invalidOption('vulkan.queues', queues, 'an array with a { queue, family } for each queue to trace');
  }
  return {
    instance,
    physicalDevice,
    device,
    getInstanceProcAddr:
      getInstanceProcAddr === undefined
        ? undefined
        : checkPointer('vulkan.getInstanceProcAddr', getInstanceProcAddr),
    queues: Array.from(queues, (each, index) => {
      const what = `vulkan.queues[${index}]`;
      const { queue, family, name = '' } = checkKeys(what, each, ['queue', 'family', 'name']);
      if (typeof name !== 'string') throw invalidOption(`${what}.name`, name, 'a string');
      return {
        queue: checkPointer(`${what}.queue`, queue),
        family: checkInteger(`${what}.family`, family, 0, 0xffff),
        name,
      };
    }),
    hostQueryReset: checkBoolean('vulkan.hostQueryReset', vulkan.hostQueryReset, false),
    calibratedTimestamps: checkBoolean('vulkan.calibratedTimestamps', vulkan.calibratedTimestamps, false),
  };
}
