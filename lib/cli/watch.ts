// The live outputs of `run`. Every process appends to one trace file, so following it shows the whole tree,
// costs the traced programs nothing, and lets a late viewer start from the beginning.

import { messageOf } from '../errors';
import { ConsoleExporter } from '../outputs/console';
import { say, writeStderr } from '../outputs/exporter';
import { TracyServer } from '../outputs/tracy/server';
import { parsePort, tracySettings } from '../outputs/tracy/settings';
import { followBatches } from '../trace/follow-trace';
import { type Arguments, usageError } from './command';

export const WATCH_FLAGS = {
  console: { help: 'Print zones to stderr as they finish.' },
  tracy: {
    value: 'PORT',
    optional: true,
    help: 'Listen for a Tracy viewer. Default port: TRACY_PORT, or 8086.',
  },
  'tracy-host': { value: 'HOST', help: 'The address to listen on. Default: 127.0.0.1.' },
  wait: { help: 'Do not exit until a Tracy viewer has everything.' },
};

type Flags = Arguments<keyof typeof WATCH_FLAGS>['flags'];

export class Watch {
  #trace = '';
  #ended = false;
  #printed: Promise<void> | undefined;
  #server: TracyServer | undefined;

  private constructor(private readonly flags: Flags) {}

  /** Rejects if it cannot listen for Tracy. Call `follow` in the same turn of the event loop. */
  static async start(command: string, flags: Flags): Promise<Watch> {
    const self = new Watch(flags);
    const [port, host] = [flags.tracy?.at(-1), flags['tracy-host']?.at(-1)];
    if (port === undefined) {
      if (flags.wait || host)
        throw usageError(`--${host ? 'tracy-host' : 'wait'} is for Tracy. Add --tracy.`);
      return self;
    }
    self.#server = await TracyServer.listen({
      ...tracySettings({
        port: port ? parsePort(port, '--tracy') : undefined,
        host,
        waitAtExit: flags.wait && true,
      }),
      program: { name: command, pid: process.pid },
      source: (gone) => followBatches(self.#trace, () => self.#ended || gone.aborted),
      log: say,
    });
    return self;
  }

  follow(trace: string): void {
    this.#trace = trace;
    if (this.flags.console) this.#printed = this.#print().catch(report);
  }

  /** The command has ended. Resolves once its last zones are printed. */
  async end(): Promise<void> {
    this.#ended = true;
    await this.#printed;
  }

  /** Lets a viewer read the rest. */
  async dismiss(): Promise<void> {
    await this.#server?.finish().catch(report);
  }

  stop(): void {
    this.#ended = true;
    this.#server?.stop();
  }

  async #print(): Promise<void> {
    const printer = new ConsoleExporter(writeStderr);
    for await (const batch of followBatches(this.#trace, () => this.#ended)) printer.add(batch);
  }
}

/** A live output that fails must not change how the command ends. */
function report(error: unknown): void {
  say(`A live output has stopped: ${messageOf(error)}`);
}
