// Writes a trace again, with a label around each dispatch whose operator is known.

import fs from 'node:fs';
import { FieldWriter } from '../../format/field-writer';
import { fileRecords } from '../../format/file-records';
import { encodeRecord } from '../../format/layouts';
import { MAX_NAMES, RecordType } from '../../format/records';
import { withLabels } from '../../format/submission-record';
import { DispatchFinder, type Writer } from './dispatch-finder';
import type { Run } from './sessions';

const WRITE_BYTES = 1 << 20;

/** The names that are added for one process. */
class AddedNames {
  readonly #ids = new Map<string, number>();
  /** Those that the current segment has defined. A reader may begin at any segment. */
  readonly defined = new Set<string>();

  constructor(private readonly firstId: number) {}

  /** Returns the name's id. If the name has to be defined first, that record is written to `out`. */
  use(text: string, out: FieldWriter): number {
    const id = this.#ids.get(text) ?? this.firstId + this.#ids.size;
    if (id >= MAX_NAMES) throw new Error('the trace has no room for more names');
    this.#ids.set(text, id);
    if (!this.defined.has(text))
      out.bytes(encodeRecord(RecordType.Name, { id, text, file: '', line: 0, inFunction: '' }));
    this.defined.add(text);
    return id;
  }
}

function copyWithLabels(trace: string, file: number, runs: Run[], writers: Map<bigint, Writer>): void {
  const finder = new DispatchFinder(runs);
  const names = new Map([...writers].map(([id, { freeName }]) => [id, new AddedNames(freeName)]));
  const labelled = new Map<Run, number>();
  const out = new FieldWriter();
  for (const part of fileRecords(trace)) {
    if (part.type === RecordType.Segment) names.get(part.writer)?.defined.clear();
    const found = finder.read(part);
    if (found?.run.operators) {
      const { run, submission, dispatches } = found;
      const first = labelled.get(run) ?? 0;
      labelled.set(run, first + dispatches.length);
      const added = names.get(part.writer)!;
      const ids = new Map(dispatches.map((begin, i) => [begin, added.use(run.operators![first + i], out)]));
      out.bytes(withLabels(submission, (begin) => ids.get(begin)));
    } else {
      out.bytes(part.bytes);
    }
    if (out.written.length < WRITE_BYTES) continue;
    fs.writeFileSync(file, out.written);
    out.clear();
  }
  fs.writeFileSync(file, out.written);
}

/**
 * `writers` and `size` are those of the trace when the runs were matched. The new trace is written beside the old and
 * then renamed, so that the old one is whole if anything fails.
 */
export function rewriteTrace(trace: string, runs: Run[], writers: Map<bigint, Writer>, size: number): void {
  const target = fs.realpathSync(trace);
  const beside = `${target}.${process.pid}.labelling`;
  const file = fs.openSync(beside, 'wx', 0o600);
  try {
    try {
      copyWithLabels(target, file, runs, writers);
      fs.fchmodSync(file, fs.statSync(target).mode);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    if (fs.statSync(target).size !== size) throw new Error('a process still writes to the trace');
    fs.renameSync(beside, target);
  } finally {
    fs.rmSync(beside, { force: true });
  }
}
