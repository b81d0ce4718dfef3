// `gpu-tracer/playwright`.

import { rmSync } from 'node:fs';
import { test as base } from '@playwright/test';
import { GpuTracerError } from '../util/errors';
import { PageTrace } from './page-trace';
import type { GpuFixtures } from './types';

export { expect } from '@playwright/test';
export type { GpuFixtures, GpuTraceOptions } from './types';

const FILE = 'page.gputrace';

function refuse(browserName: string): Promise<never> {
  const message =
    `Only Chromium, Chrome and Edge can be traced, and this is ${browserName}. Leave the test out with ` +
    "test.skip(({ browserName }) => browserName !== 'chromium').";
  return Promise.reject(new GpuTracerError('ERR_UNSUPPORTED', message));
}

/** Playwright's `test`. It traces each test's `page`, and attaches the trace to the test's result. */
export const test = base.extend<GpuFixtures>({
  gpuTraceOptions: [{}, { option: true }],
  gpuTrace: [
    async ({ page, browserName, gpuTraceOptions }, use, testInfo) => {
      if (browserName !== 'chromium') return use(() => refuse(browserName));
      const path = testInfo.outputPath(FILE);
      const trace = await PageTrace.start(page, path, gpuTraceOptions);
      await use(() => trace.open());
      await trace.finish();
      if (trace.hasDevice)
        testInfo.attachments.push({ name: FILE, path, contentType: 'application/octet-stream' });
      else rmSync(path, { force: true });
    },
    // Otherwise it would start after a beforeEach() that loads the page.
    { auto: true },
  ],
});
