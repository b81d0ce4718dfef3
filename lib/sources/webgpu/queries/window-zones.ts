import { COMPLETE_LIST, readWindows } from '../window-marker';
import type { Enclosure } from './events';
import { source } from './source';

/**
 * The zones that work needs for the windows in which it was encoded. A window that is still open needs none, unless
 * others are open too. native/vulkan/layer/zones/webgpu_markers.cc follows the same rules.
 */
export class WindowZones {
  readonly #byText = new Map<string, Enclosure[]>();
  readonly #ended = new Map<number, Enclosure>();

  around(windows: string): Enclosure[] {
    if (!this.#byText.has(windows)) this.#byText.set(windows, this.#zonesOf(windows));
    return this.#byText.get(windows)!;
  }

  #zonesOf(text: string): Enclosure[] {
    const { innermostName, windows } = readWindows(text);
    const zones: Enclosure[] = [];
    // Every open window that began after the first of these is foreign to the work.
    let [lastOwner, owner] = [0, 0];
    windows.forEach(({ id, name, isScoped }, index) => {
      const isOpen = source.openWindows.has(id);
      if (isOpen || index + 1 >= COMPLETE_LIST) lastOwner = id;
      if (isOpen && isScoped) owner = id;
      if (isOpen) return;
      if (!this.#ended.has(id)) this.#ended.set(id, { windowId: id, name });
      zones.push(this.#ended.get(id)!);
    });
    if (source.hasSubmitter || source.openWindows.size > windows.length - zones.length)
      zones.push({ windowId: lastOwner, name: innermostName, owner });
    return zones;
  }
}
