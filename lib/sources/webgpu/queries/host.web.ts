import { publicName } from '../../../util/source-maps/position';
import type { Host } from './host';

const nowMs = performance.now.bind(performance);
const { Deno, navigator } = globalThis as {
  Deno?: { build: { os: string } };
  navigator?: { userAgent?: string };
};
const isDeno = Deno !== undefined;
/** The page may replace it. */
const { setTimeout } = globalThis;
let shiftNs = 0;

export function setClock(nowNs: number): void {
  shiftNs = Math.round(nowNs - nowMs() * 1e6);
}

export const host: Host = {
  nowNs: () => Math.round(nowMs() * 1e6) + shiftNs,
  // Browsers coarsen their clocks: Chromium to 0.1 ms, and Firefox and Safari to 1 ms.
  clockStepNs: 1e6,
  isPage: !isDeno,
  isDeno,
  isNodeWorker: false,
  isWgpuOnMetal: isDeno ? Deno?.build.os === 'darwin' : /Macintosh.*Firefox/.test(navigator?.userAgent ?? ''),
  isApple: isDeno ? Deno?.build.os === 'darwin' : /Macintosh|iPhone|iPad/.test(navigator?.userAgent ?? ''),
  threadId: 0,
  global: globalThis,
  platform: 'web',
  sleep() {},
  nextTurn: () => new Promise((done) => setTimeout(done)),
  backgroundTimeout: (action, ms) => setTimeout(action, ms),
  // The timeouts above always run.
  beforeExit() {},
  describe() {
    const { location } = globalThis as { location?: URL };
    // The query and the fragment of a URL may hold secrets.
    return {
      pid: 1,
      command: location ? publicName(location.href).replace(/[?#].*/s, '') : 'page',
      host: 'browser',
      showsHost: true,
    };
  },
};
