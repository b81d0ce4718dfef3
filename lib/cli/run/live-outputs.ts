// The console and Tracy outputs of `gpu-tracer run`. They follow the trace file as it grows. Every process appends to
// that file, so they show the whole process tree at no cost to the traced programs, and a viewer that connects late
// still gets the trace from its start.

import { messageOf } from '../../util/errors';
import { ConsolePrinter } from '../../outputs/console';
import { printMessage, writeStderr } from '../../util/write';
import { TracyServer } from '../../outputs/tracy/server';
import { tracySettings } from '../../outputs/tracy/settings';
import type { RunSettings } from '../settings/table';
import { followBatches } from '../../decode/follow-trace';

export class RunOutputs {
  #trace = '';
  #ended = false;
  #printed: Promise<void> | undefined;
  #server: TracyServer | undefined;

  private constructor(private readonly prints: boolean) {}

  /**
   * Rejects if the Tracy port cannot be opened. Call follow() in the same turn of the event loop, before a viewer can
   * connect.
   */
  static async start(command: string, settings: RunSettings): Promise<RunOutputs> {
    const self = new RunOutputs(settings.console);
    const { tracy, tracyHost: host, wait: waitAtExit } = settings;
    if (tracy === false) return self;
    self.#server = await TracyServer.listen({
      ...tracySettings({ port: tracy === true ? undefined : tracy, host, waitAtExit }),
      program: { name: command, pid: process.pid },
      source: (gone) => followBatches(self.#trace, () => self.#ended || gone.aborted),
      log: printMessage,
    });
    return self;
  }

  follow(trace: string): void {
    this.#trace = trace;
    if (this.prints) this.#printed = this.#print().catch(printFailure);
  }

  /** Call this when the command has ended. It resolves once the last zones are printed. */
  async end(): Promise<void> {
    this.#ended = true;
    await this.#printed;
  }

  /** Lets a Tracy viewer read the rest of the trace, and then stops listening. */
  async finishTracy(): Promise<void> {
    await this.#server?.finish().catch(printFailure);
  }

  stop(): void {
    this.#ended = true;
    this.#server?.stop();
  }

  async #print(): Promise<void> {
    const printer = new ConsolePrinter(writeStderr);
    for await (const batch of followBatches(this.#trace, () => this.#ended)) printer.add(batch);
  }
}

/** Only prints the error, because a failed live output must not change the exit status. */
function printFailure(error: unknown): void {
  printMessage(`A live output has stopped: ${messageOf(error)}`);
}
