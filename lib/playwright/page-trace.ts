// The trace of one test's page.

import { writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { graphicsChoices } from '../browser/flags';
import { Recording } from '../browser/recording';
import { within } from '../browser/session';
import { SavedTrace } from '../trace/trace';
import type { Trace } from '../trace/types';
import { GpuTracerError } from '../util/errors';
import { connectTo } from './connect';
import type { GpuTraceOptions } from './types';

const ANSWER_MS = 5000;
const HAS_ADAPTER = '(async () => !isSecureContext || Boolean(await navigator.gpu?.requestAdapter()))()';

async function whyNoDevice(page: Page, { warnings }: Recording): Promise<string> {
  if (warnings.size > 0) return [...warnings].join(' ');
  if ((await within(ANSWER_MS, page.evaluate(HAS_ADAPTER))) === false) {
    const flags = ['--enable-unsafe-webgpu', ...graphicsChoices(true)[0]];
    return `The browser has no WebGPU. In Playwright's config, set use.launchOptions.args to ${JSON.stringify(flags)}.`;
  }
  return (
    'The page requested no WebGPU device, and drew nothing with WebGL. Load it from https or localhost, and wait until it has done its work before ' +
    'you call gpuTrace().'
  );
}

export class PageTrace {
  #finished: Promise<void> | undefined;
  #hasCrashed = false;

  private constructor(
    private readonly page: Page,
    private readonly path: string,
    private readonly recording: Recording,
  ) {
    page.once('crash', () => (this.#hasCrashed = true));
  }

  /** Resolves once the page's next document is sure to be traced. */
  static async start(page: Page, path: string, options: GpuTraceOptions): Promise<PageTrace> {
    const { stacks = false, shaders = false, cpu = false } = options;
    writeFileSync(path, '');
    const settings = { detail: 'draw', overhead: 'auto', names: true, hostName: false } as const;
    const recording = new Recording(path, { ...settings, stacks, shaders, cpu });
    const session = await connectTo(page);
    const { targetInfo } = await session.send('Target.getTargetInfo', {});
    await recording.add(session, { targetInfo, waitingForDebugger: false });
    return new PageTrace(page, path, recording);
  }

  get hasDevice(): boolean {
    return this.recording.hasDevice;
  }

  finish(): Promise<void> {
    return (this.#finished ??= this.recording.finish(this.#hasCrashed));
  }

  async open(): Promise<Trace> {
    const { page, recording, path } = this;
    await this.finish();
    if (!this.hasDevice) throw new GpuTracerError('ERR_NO_GPU_WORK', await whyNoDevice(page, recording));
    // Counts that are too low would pass a test.
    if (recording.warnings.size > 0)
      throw new GpuTracerError('ERR_ZONES_LOST', [...recording.warnings].join(' '));
    return SavedTrace.open(path, undefined);
  }
}
