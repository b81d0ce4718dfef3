import type { Pass } from './api';

/** No device has more. It is a power of two. */
const MAX_BIND_GROUPS = 32;

/** What a program has set in a compute pass, so that another pass can go on in its place. */
export class PassState {
  pipeline: object | undefined;
  /** The arguments of setBindGroup(), with any offsets as an array. */
  readonly bindGroups: unknown[][] = [];
  immediates: Map<string, [offset: number, bytes: Uint8Array]> | undefined;
  readonly debugGroups: string[] = [];

  /** The offsets are copied, because the program may change its array. Returns false if the call cannot be repeated. */
  setBindGroup(args: unknown[]): boolean {
    const [index, group, offsets, start, length] = args;
    if (typeof index !== 'number' || index !== (index & (MAX_BIND_GROUPS - 1))) return false;
    if (offsets === undefined || offsets === null)
      this.bindGroups[index] = args.length > 2 ? [index, group] : args;
    else if (ArrayBuffer.isView(offsets) && length !== undefined)
      this.bindGroups[index] = [
        index,
        group,
        [...(offsets as Uint32Array).subarray(Number(start), Number(start) + Number(length))],
      ];
    else if (Array.isArray(offsets) || ArrayBuffer.isView(offsets))
      this.bindGroups[index] = [index, group, [...(offsets as number[])]];
    else return false;
    return true;
  }

  setImmediates([offset, data, from = 0, count]: unknown[]): void {
    const view = ArrayBuffer.isView(data) ? data : new Uint8Array(data as ArrayBuffer);
    const unit = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    const end = count === undefined ? undefined : (Number(from) + Number(count)) * unit;
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice(
      Number(from) * unit,
      end,
    );
    // Ranges may overlap, so they are kept in the order in which they were last set.
    const key = `${Number(offset)} ${bytes.length}`;
    (this.immediates ??= new Map()).delete(key);
    this.immediates.set(key, [Number(offset), bytes]);
  }

  applyTo(pass: Pass): void {
    for (const text of this.debugGroups) pass.pushDebugGroup(text);
    if (this.pipeline) pass.setPipeline(this.pipeline);
    this.bindGroups.forEach((args) => pass.setBindGroup(...args));
    for (const [offset, bytes] of this.immediates?.values() ?? []) pass.setImmediates(offset, bytes);
  }
}
