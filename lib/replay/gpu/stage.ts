// One capture on a device. Every run that is checked starts from the same inputs.

import { type Agreement, DEFAULT_TOLERANCE, type Tolerance } from '../../analysis/agreement';
import { type Capture, fileOf, type Moment } from '../../capture/format';
import { Checker, type Data } from './checker';
import { checked, createDispatch, type Dispatch, type Program } from './dispatch';
import { otherInput, type Use } from './other-inputs';
import { place, type Placed, readBuffer } from './resources';

export class Stage {
  readonly #placed: Placed[];
  readonly #captured: Record<Moment, Data>;
  /** What each resource is known to hold now. */
  readonly #held = new Map<number, Uint32Array>();
  readonly #dispatches = new Map<string, Dispatch>();
  #first: Checker | undefined;
  #second: Checker | undefined;
  #latest: { checker: Checker; results: Data } | undefined;

  /** Call it through checked(). `uses` has an entry for each resource. */
  constructor(
    private readonly device: GPUDevice,
    readonly capture: Capture,
    files: ReadonlyMap<string, Uint32Array>,
    private readonly original: Program,
    private readonly uses: readonly Use[],
  ) {
    this.#placed = capture.resources.map((resource) => place(device, resource));
    const dataOf = (moment: Moment): Data =>
      new Map(
        capture.resources.flatMap((_, index) =>
          files.has(fileOf(index, moment)) ? [[index, files.get(fileOf(index, moment))!]] : [],
        ),
      );
    this.#captured = { before: dataOf('before'), after: dataOf('after') };
  }

  async compile(program: Program): Promise<Dispatch> {
    const key = JSON.stringify(program);
    if (!this.#dispatches.has(key))
      this.#dispatches.set(key, await createDispatch(this.device, program, this.capture, this.#placed));
    return this.#dispatches.get(key)!;
  }

  /** Whether the original does here what it did in the program. */
  async checkOriginal(): Promise<Agreement> {
    return (await this.#firstChecker()).check(this.#captured.after, DEFAULT_TOLERANCE);
  }

  /** The outputs for which it would not be noticed if a variant left them alone. */
  async uncheckedOutputs(): Promise<number[]> {
    const checkers = [await this.#firstChecker(), await this.#secondChecker()];
    return this.original.outputs.filter((resource) => checkers.every((checker) => checker.leaves(resource)));
  }

  /** Runs it on the captured inputs, or on the second set. */
  async run(program: Program, isSecond: boolean): Promise<void> {
    const checker = await (isSecond ? this.#secondChecker() : this.#firstChecker());
    this.#latest = { checker, results: await this.#run(program, checker.inputs) };
  }

  /** Checks what run() has given. */
  check(tolerance: Tolerance): Promise<Agreement> {
    const { checker, results } = this.#latest!;
    this.#latest = undefined;
    return checker.check(results, tolerance);
  }

  /** Runs a counting copy once. Its tally is its last scratch buffer. */
  async count(program: Program, isChecked: boolean): Promise<{ tally: Uint32Array; agreement?: Agreement }> {
    const checker = isChecked ? await this.#firstChecker() : undefined;
    const results = await this.#run(program, this.#captured.before, isChecked ? program.outputs : []);
    const { scratch } = await this.compile(program);
    const tally = await readBuffer(this.device, scratch.at(-1)!);
    this.#dispatches.delete(JSON.stringify(program));
    for (const buffer of scratch) buffer.destroy();
    return { tally, ...(checker && { agreement: await checker.check(results, DEFAULT_TOLERANCE) }) };
  }

  /** Gives what measureAll() needs to run these in turns. */
  async prepareTiming(
    programs: readonly Program[],
  ): Promise<{ iterations: (() => void)[]; setup?: () => void }> {
    const { before } = this.#captured;
    const iterations = [];
    for (const program of programs) iterations.push((await this.compile(program)).submit);
    await checked(this.device, () =>
      this.#load(
        before,
        programs.flatMap(({ outputs }) => outputs),
      ),
    );
    const consumed = new Set(programs.flatMap((program) => program.consumed));
    const setup = (): void =>
      consumed.forEach((resource) => this.#placed[resource].restore!(before.get(resource)!));
    return { iterations, ...(consumed.size > 0 && { setup }) };
  }

  destroy(): void {
    for (const each of this.#placed) each.destroy?.();
  }

  /** `outputs` are about to be changed. */
  #load(inputs: Data, outputs: readonly number[]): void {
    for (const [resource, words] of inputs) {
      if (this.#held.get(resource) !== words) this.#placed[resource].write!(words);
      this.#held.set(resource, words);
    }
    this.device.queue.submit([]);
    for (const resource of outputs) this.#held.delete(resource);
  }

  async #run(program: Program, inputs: Data, wanted = program.outputs): Promise<Data> {
    const dispatch = await this.compile(program);
    await checked(this.device, () => {
      this.#load(inputs, program.outputs);
      dispatch.submit();
    });
    const results = new Map<number, Uint32Array>();
    for (const resource of wanted) results.set(resource, await this.#placed[resource].read!());
    return results;
  }

  async #checkerFor(inputs: Data): Promise<Checker> {
    const runOriginal = (): Promise<Data> => this.#run(this.original, inputs);
    return new Checker(inputs, await runOriginal(), this.uses, runOriginal);
  }

  async #firstChecker(): Promise<Checker> {
    return (this.#first ??= await this.#checkerFor(this.#captured.before));
  }

  async #secondChecker(): Promise<Checker> {
    const { inputs, outputs } = await this.#firstChecker();
    const other = ([resource, words]: [number, Uint32Array]): [number, Uint32Array] => [
      resource,
      otherInput(words, outputs.get(resource), this.uses[resource], resource + 1),
    ];
    return (this.#second ??= await this.#checkerFor(new Map([...inputs].map(other))));
  }
}
