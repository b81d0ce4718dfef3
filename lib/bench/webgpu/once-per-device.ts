import type { Device } from './device';

/** Remembers the result of `compute` for each device. After a failure, the next call tries again. */
export class OncePerDevice<T> {
  readonly #results = new WeakMap<Device, Promise<T>>();

  get(device: Device, compute: () => Promise<T>): Promise<T> {
    let result = this.#results.get(device);
    if (!result) {
      this.#results.set(device, (result = compute()));
      result.catch(() => this.#results.delete(device));
    }
    return result;
  }
}
