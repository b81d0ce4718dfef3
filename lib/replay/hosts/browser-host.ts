import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeException } from '../../browser/incidents';
import { openOwnPage, startBrowser, type StartOptions } from '../../browser/start';
import { HostEnded, type StartHost } from './host';

const encode = (value: unknown): unknown =>
  Buffer.isBuffer(value) ? { base64: value.toString('base64') } : value;

function decode(_: string, value: { base64?: string } | null): unknown {
  return value?.base64 === undefined ? value : Buffer.from(value.base64, 'base64');
}

/** The browser is a new one without a window, so nothing else of it uses the GPU. */
export function browserHost({ browser: path, browserArg = [] }: Omit<StartOptions, 'headless'>): StartHost {
  return async (toggles) => {
    const flags = toggles.map((toggle) => `--enable-dawn-features=${toggle}`);
    const browser = await startBrowser({
      browser: path,
      browserArg: [...browserArg, ...flags],
      headless: true,
    });
    const { page } = await openOwnPage(browser.connection, false);
    const crashed = new Promise<never>((_, fail) => page.on('Inspector.targetCrashed', fail));
    const evaluate = async (expression: string): Promise<unknown> => {
      const evaluated = page.send('Runtime.evaluate', { expression, awaitPromise: true });
      const { result, exceptionDetails } = await Promise.race([evaluated, crashed]).catch(() => {
        throw new HostEnded('its browser crashed');
      });
      if (exceptionDetails) throw new Error(describeException(exceptionDetails).replace(/^\w*Error: /, ''));
      return result.value;
    };
    const loaded = evaluate(readFileSync(join(__dirname, '../../replayer.js'), 'utf8'));
    return {
      async call(method, args) {
        await loaded;
        const text = await evaluate(`callReplayer("${method}", ${JSON.stringify(args.map(encode))})`);
        return JSON.parse(text as string, decode) as unknown;
      },
      close: () => browser.close(),
    };
  };
}
