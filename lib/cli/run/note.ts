import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { printMessage } from '../../util/write';
import { encodeChunk, encodeRecord, warningRecord } from '../../format/chunk';
import { FieldWriter } from '../../format/field-writer';
import { RecordType } from '../../format/records';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';

/** Adds a warning to the trace of the `gpu-tracer run` around this process, so that its summary shows it. */
export function noteInRunTrace(warning: string, trace = process.env[RUN_TRACE_VARIABLE]): void {
  const [nowNs, wallNs] = [process.hrtime.bigint(), BigInt(Date.now()) * 1_000_000n];
  const self = new FieldWriter().unsigned(process.pid).text(process.argv.join(' ')).text(hostname());
  const chunk = encodeChunk([
    encodeRecord(RecordType.Process, self.uint64(nowNs).uint64(wallNs)),
    warningRecord(warning),
    encodeRecord(RecordType.End, new FieldWriter().uint64(nowNs)),
  ]);
  try {
    const file = openSync(trace!, constants.O_WRONLY | constants.O_APPEND);
    writeSync(file, chunk);
    closeSync(file);
  } catch {
    printMessage(warning);
  }
}
