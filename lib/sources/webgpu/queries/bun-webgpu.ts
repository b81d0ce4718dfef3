// bun-webgpu is a Dawn too, and so rounds its timestamps. It takes no flags, but passes a device's descriptor on to the C
// API, where a chained struct can turn that off.

import { withMember } from './own-calls';

const { Bun } = globalThis as { Bun?: { FFI: { ptr(buffer: ArrayBuffer): number } } };

/** WGPUSType_DawnTogglesDescriptor. */
const TOGGLES_TYPE = 0x5000an;

/** The struct, its list of one disabled toggle, and that toggle's name. It must stay reachable. */
const memory = new ArrayBuffer(128);

export function withoutBunRounding(adapter: object, descriptor: object): object {
  if (!Bun || !('adapterPtr' in adapter) || 'nextInChain' in descriptor) return descriptor;
  const address = Bun.FFI.ptr(memory);
  const [list, name] = [48, 56];
  // The next struct, the type, and then a count and a list for the enabled toggles and for the disabled ones.
  new BigUint64Array(memory).set([
    0n,
    TOGGLES_TYPE,
    0n,
    0n,
    1n,
    BigInt(address + list),
    BigInt(address + name),
  ]);
  new TextEncoder().encodeInto('timestamp_quantization', new Uint8Array(memory, name));
  return withMember(descriptor, 'nextInChain', address);
}
