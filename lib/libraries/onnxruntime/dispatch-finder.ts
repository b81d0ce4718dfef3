import { fieldsOf } from '../../format/cursor';
import type { FilePart } from '../../format/file-records';
import { readFields } from '../../format/layouts';
import { Kind, RecordType } from '../../format/records';
import { type ListedEvent, readSubmission, type SubmissionRecord } from '../../format/submission-record';
import { firstIndex } from '../../util/first-index';
import type { Run } from './sessions';

/** What the layer calls the command that ends each submission of a profiled run. */
const RESOLVE_QUERIES = 'copyQueryResults';

/** What is known of one process that wrote to the trace. */
export interface Writer {
  pid: number;
  ended: boolean;
  /** It and all higher ids are unused. */
  freeName: number;
  resolveName: number | undefined;
  /** The last submission in which queries were resolved. */
  resolvedSequence: number;
}

export interface RunSubmission {
  run: Run;
  submission: SubmissionRecord;
  /** The begins of the run's dispatches. */
  dispatches: ListedEvent[];
}

/** Goes through a trace's records once, and finds the dispatches that were submitted during each run of a session. */
export class DispatchFinder {
  readonly writers = new Map<bigint, Writer>();
  /** The runs of each process, by their start. */
  readonly #runs = new Map<number, Run[]>();
  readonly #queues = new Map<Run, number>();

  /** It marks those of `runs` that overlap. */
  constructor(runs: Run[]) {
    const latest = new Map<number, Run>();
    for (const run of runs.toSorted((a, b) => Number(a.startNs - b.startNs))) {
      if (!this.#runs.has(run.pid)) this.#runs.set(run.pid, []);
      this.#runs.get(run.pid)!.push(run);
      const before = latest.get(run.pid);
      if (before && before.endNs >= run.startNs) before.overlaps = run.overlaps = true;
      if (!before || before.endNs < run.endNs) latest.set(run.pid, run);
    }
  }

  /** Takes the next part of the file. Returns its dispatches if it is a submission of a run. */
  read({ bytes, type, writer: id }: FilePart): RunSubmission | undefined {
    if (type === RecordType.Process && !this.writers.has(id)) {
      const { pid } = readFields(type, fieldsOf(bytes));
      this.writers.set(id, { pid, ended: false, freeName: 0, resolveName: undefined, resolvedSequence: -1 });
    }
    const writer = this.writers.get(id);
    if (!writer) return undefined;
    if (type === RecordType.End) writer.ended = true;
    if (type === RecordType.Name) {
      const { id: name, text } = readFields(type, fieldsOf(bytes));
      writer.freeName = Math.max(writer.freeName, name + 1);
      if (text === RESOLVE_QUERIES) writer.resolveName = name;
    }
    const isSubmission = type === RecordType.Submission || type === RecordType.SubmissionPart;
    return isSubmission && this.#runs.has(writer.pid)
      ? this.#submission(readSubmission(bytes), writer)
      : undefined;
  }

  #submission(submission: SubmissionRecord, writer: Writer): RunSubmission | undefined {
    const { submitNs, sequence, queue } = submission;
    const runs = this.#runs.get(writer.pid)!;
    const run = runs[firstIndex(runs.length, (index) => runs[index].startNs > submitNs) - 1] as
      Run | undefined;
    if (!run || run.endNs < submitNs) return undefined;
    // A second queue is that of another library, in another thread.
    if ((this.#queues.get(run) ?? queue) !== queue) run.overlaps = true;
    this.#queues.set(run, queue);
    const dispatches = submission.events.filter(({ kind, isEnd, name }) => {
      if (kind === Kind.Copy && !isEnd && name === writer.resolveName) writer.resolvedSequence = sequence;
      // A dispatch after that command is Dawn's own, which converts the profile's timestamps to nanoseconds.
      return kind === Kind.Dispatch && !isEnd && writer.resolvedSequence !== sequence;
    });
    return { run, submission, dispatches };
  }
}
