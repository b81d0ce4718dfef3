import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { isKeptDawnFlag } from '../../capture/format';
import { withoutRounding, withToggles } from '../../sources/webgpu/dawn-flags';
import { printable } from '../../util/text';
import { HostEnded, type StartHost } from './host';
import type { Answer } from './node-main';

const SHOWN_LOG_LENGTH = 200;

/** `path` is that of the `webgpu` package or its addon, and `dawnFlags` are the program's. */
export function nodeHost(path: string, dawnFlags: readonly string[]): StartHost {
  return (toggles) => {
    const flags = withoutRounding(withToggles(dawnFlags.filter(isKeptDawnFlag), toggles));
    const child = fork(join(__dirname, 'node-main.js'), [path, ...flags], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let lastLine = '';
    child
      .stderr!.setEncoding('utf8')
      .on('data', (text: string) => (lastLine = text.trim().split('\n').at(-1)!));
    const kill = (): void => void child.kill('SIGKILL');
    process.on('exit', kill);
    const ended = new Promise<never>((_, fail) =>
      child.on('error', fail).on('exit', (status, signal) => {
        process.off('exit', kill);
        const log = lastLine && ` (${printable(lastLine, SHOWN_LOG_LENGTH)})`;
        fail(new HostEnded(`its process ended with ${signal ?? `status ${status}`}${log}`));
      }),
    );
    const closed = ended.catch(() => {});
    return Promise.resolve({
      async call(method, args) {
        child.send([method, args], () => {});
        const [{ result, error }] = (await Promise.race([ended, once(child, 'message')])) as [Answer];
        if (error !== undefined) throw new Error(error);
        return result;
      },
      close: () => (kill(), closed),
    });
  };
}
