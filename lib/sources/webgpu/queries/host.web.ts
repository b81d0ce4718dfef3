import type { Host } from './host';

const nowMs = performance.now.bind(performance);

export const host: Host = {
  nowNs: () => Math.round(nowMs() * 1e6),
  // Browsers coarsen their clocks: Chromium to 0.1 ms, and Firefox and Safari to 1 ms.
  clockStepNs: 1e6,
  isDeno: 'Deno' in globalThis,
  isNodeWorker: false,
  platform: 'web',
  backgroundTimeout: (action, ms) => setTimeout(action, ms),
  // The timeouts above always run.
  beforeExit() {},
  describe() {
    const { location } = globalThis as { location?: URL };
    // The query and the fragment of a URL may hold secrets.
    return { pid: 1, command: location ? location.origin + location.pathname : 'page', name: 'browser' };
  },
};
