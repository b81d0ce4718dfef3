import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { join } from 'node:path';
import type { DiffInput } from '../../analysis/diff/input';
import { FileForm } from '../../format/file-form';
import { describeCommand } from '../../util/describe-command';
import { pathRules } from '../../util/path-rules';
import { printable } from '../../util/text';
import { usageError } from '../command';
import { tracingEnvironment } from '../run/environment';
import { markEndOfRun } from '../../preload/note';
import { OperatorFolder } from '../run/operator-folder';
import { limitsOfCommand } from '../run/runtimes';
import { whyNothingWritten } from '../run/nothing-written';
import type { RunSettings } from '../settings/table';
import type { Contender } from './contender';

/** So many of the last lines that a failed command printed are shown. */
const SHOWN_LINES = 20;

/** A signal to the shell alone would leave its programs running, so it gets a process group of its own. */
const HAS_GROUPS = process.platform !== 'win32';

/** Traces a command line of the shell, again and again. */
export class TracedCommand implements Contender {
  #child: ChildProcess | undefined;
  readonly #operators = new OperatorFolder();

  /** What messages and results call it. Its arguments may hold secrets. */
  readonly name: string;

  /** What the command prints goes to stderr with `showsOutput`, and otherwise to a file in the folder `scratch`. */
  constructor(
    private readonly line: string,
    side: string,
    private readonly settings: RunSettings,
    private readonly scratch: string,
    private readonly showsOutput: boolean,
  ) {
    // Quotes hold a word together, and a variable's value may come before the program.
    const words = line.match(/(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\\.|\S)+/g)!;
    const program = words.findIndex((word) => !/^\w+=/.test(word));
    const unquoted = words.slice(program < 0 ? Infinity : program).map((word) => word.replace(/["']/g, ''));
    const shown = settings.arguments ? line : new FileForm(pathRules()).shorten(describeCommand(unquoted));
    this.name = `"${shown}" (${side})`;
  }

  async trace(
    path: string,
    fullStart: boolean,
    onEnd: () => Promise<void>,
    read: () => Promise<DiffInput>,
  ): Promise<DiffInput> {
    const commandNs = await this.#run(path, fullStart, onEnd);
    const input = await read();
    // The command's own time can be judged only beside all of its work.
    if (!input.trace!.part && !this.settings.delay && !this.settings.duration)
      input.trace!.commandNs = commandNs;
    return input;
  }

  /** Gives the ns that it took. */
  async #run(path: string, fullStart: boolean, onEnd: () => Promise<void>): Promise<number> {
    const words = this.line.trim().split(/\s+/);
    const log = join(this.scratch, 'output.txt');
    writeFileSync(path, '');
    const logFd = openSync(log, 'w');
    try {
      const output = this.showsOutput ? 2 : logFd;
      const env = {
        ...tracingEnvironment(words, path, this.settings, fullStart),
        ...this.#operators.create(this.settings),
      };
      const startMs = performance.now();
      this.#child = spawn(this.line, {
        shell: true,
        detached: HAS_GROUPS,
        env,
        stdio: ['ignore', output, output],
      });
      const [status, signal] = (await once(this.#child, 'exit')) as [number | null, NodeJS.Signals | null];
      const tookNs = 1e6 * (performance.now() - startMs);
      this.#child = undefined;
      if (status !== 0) {
        const lines = readFileSync(log, 'utf8').trimEnd().split(/\r?\n/).slice(-SHOWN_LINES);
        const printed = lines.join('')
          ? ` It printed:\n${lines.map((line) => printable(line, 400)).join('\n')}`
          : '';
        throw usageError(
          `${this.name} ended with ${signal ?? `status ${status}`}, so nothing is compared.${printed}`,
        );
      }
      if (statSync(path).size === 0)
        throw usageError(
          `Nothing was traced in ${this.name}. ${whyNothingWritten(path, words, limitsOfCommand(words), this.settings)}`,
        );
      markEndOfRun(env);
      await onEnd();
      await this.#operators.addLabels(path);
      return tookNs;
    } finally {
      closeSync(logFd);
      this.#operators.remove();
    }
  }

  /** Passes a signal on to the command, if it runs, and removes its temporary files. */
  kill(signal: NodeJS.Signals): void {
    const pid = this.#child?.pid;
    if (pid !== undefined) process.kill(HAS_GROUPS ? -pid : pid, signal);
    this.#operators.remove();
  }
}
