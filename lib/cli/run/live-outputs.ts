// The live outputs of `run`. Every process appends to one trace file, so following it shows the whole tree,
// costs the traced programs nothing, and lets a late viewer start from the beginning.

import { messageOf } from '../../util/errors';
import { ConsoleExporter } from '../../outputs/console';
import { say, writeStderr } from '../../util/write';
import { TracyServer } from '../../outputs/tracy/server';
import { tracySettings } from '../../outputs/tracy/settings';
import type { RunSettings } from '../settings/table';
import { followBatches } from '../../decode/follow-trace';

export class Watch {
  #trace = '';
  #ended = false;
  #printed: Promise<void> | undefined;
  #server: TracyServer | undefined;

  private constructor(private readonly prints: boolean) {}

  /** Rejects if it cannot listen for Tracy. Call `follow` in the same turn of the event loop. */
  static async start(command: string, settings: RunSettings): Promise<Watch> {
    const self = new Watch(settings.console);
    const { tracy, tracyHost: host, wait: waitAtExit } = settings;
    if (tracy === false) return self;
    self.#server = await TracyServer.listen({
      ...tracySettings({ port: tracy === true ? undefined : tracy, host, waitAtExit }),
      program: { name: command, pid: process.pid },
      source: (gone) => followBatches(self.#trace, () => self.#ended || gone.aborted),
      log: say,
    });
    return self;
  }

  follow(trace: string): void {
    this.#trace = trace;
    if (this.prints) this.#printed = this.#print().catch(report);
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
