import type { FileHandle } from 'node:fs/promises';
import { FileDecoder } from '../decode/file-decoder';
import type { ProcessDecoder } from '../decode/process-decoder';
import { tracePieces } from '../decode/read-trace';
import { removeOlderHalf } from '../format/file-names';
import { newChunkHeader } from '../format/framing';
import { OLDER_SUFFIX } from '../format/records';
import { endOfRunRecords, snapshotRecords } from '../format/trace-records';
import { GpuTracerError, messageOf } from '../util/errors';
import { isAlive } from '../util/is-alive';
import { isClaimed } from '../util/path-claims';
import { formatBytes, formatCounted } from '../util/text';
import { writeWhole } from '../util/whole-file';
import { printMessage } from '../util/write';
import { type Command, parse, usageError } from './command';
import { checkNotInput, deniedRights } from './destination';
import { quoted } from './run/next-command';

const SYNTAX = {
  usage: 'gpu-tracer snapshot TRACE -o FILE',
  flags: { output: { value: 'FILE', short: 'o', help: 'Write the copy here.' } },
};

/** Copies the trace as far as it had been written when its last file was opened. Returns how many zones that holds. */
async function copyRecords(trace: string, decoder: FileDecoder, copy: FileHandle): Promise<number> {
  let [hasGrown, zones] = [false, 0];
  // A writer may be quicker than this loop.
  for await (const piece of tracePieces(trace, (bytes, of) => (hasGrown = of > 0 && bytes > of))) {
    const batch = decoder.push(piece);
    zones += batch.length;
    batch.release();
    await copy.appendFile(piece);
    if (hasGrown) break;
  }
  return zones;
}

/** The chunks that end the part of each process that goes on, and of its run. There are none if nothing writes the trace. */
function endingsOf(trace: string, writers: ReadonlyMap<bigint, ProcessDecoder>): Uint8Array[] {
  const unended = [...writers].filter(([, { info }]) => !info.ended);
  // The documents and Workers of a page are numbered from 1, and have no pids.
  const isNumbered = ({ info }: ProcessDecoder): boolean => info.pid <= writers.size;
  const isWritten =
    isClaimed(trace) || unended.some(([, each]) => !isNumbered(each) && isAlive(each.info.pid));
  if (!isWritten) return [];
  const nowNs = Number(process.hrtime.bigint());
  const runs = new Set([...writers.values()].flatMap(({ run }) => run ?? []));
  return [
    ...unended
      .filter(([, each]) => isNumbered(each) || isAlive(each.info.pid))
      .flatMap(([id]) => [newChunkHeader(id), ...snapshotRecords(nowNs)]),
    ...[...runs].flatMap((run) => [newChunkHeader(), ...endOfRunRecords(run, nowNs)]),
  ];
}

async function snapshot(trace: string, copy: FileHandle): Promise<string> {
  const decoder = new FileDecoder(trace);
  const zones = await copyRecords(trace, decoder, copy);
  if (decoder.writers.size === 0)
    throw new GpuTracerError(
      'ERR_TRACE_EMPTY',
      `${trace} holds nothing yet. Try again once the program has used the GPU.`,
    );
  const endings = Buffer.concat(endingsOf(trace, decoder.writers));
  if (endings.length === 0) return `Nothing is writing ${trace}, so it was copied as it is`;
  // A writer may be in the middle of its last record.
  await copy.truncate(decoder.wholeBytes);
  await copy.write(endings, 0, endings.length, decoder.wholeBytes);
  return `The snapshot has ${formatCounted(zones, 'timed zone')} in ${formatBytes(decoder.wholeBytes + endings.length)}`;
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const [[trace, other], output] = [parsed.words, parsed.flags.output?.at(-1)];
  if (!trace || other || !output)
    throw usageError(`Name one trace, and the file for its copy: ${SYNTAX.usage}`);
  const inputs = [trace, trace + OLDER_SUFFIX];
  checkNotInput(output, inputs);
  if (isClaimed(output))
    throw usageError(`A run or a tracer is writing ${output}. Choose another path with -o.`);
  let outcome = '';
  try {
    await writeWhole(
      output,
      async (copy) => (outcome = await snapshot(trace, copy)),
      0o666 & ~deniedRights(inputs),
    );
  } catch (cause) {
    if (cause instanceof GpuTracerError) throw cause;
    throw new GpuTracerError(
      'ERR_OUTPUT',
      `Cannot write ${output}: ${messageOf(cause)}. Choose another path with -o.`,
      { cause },
    );
  }
  removeOlderHalf(output);
  printMessage(`${outcome}. Next: gpu-tracer report ${quoted(output)}`);
  return 0;
}

export const command: Command = {
  summary: 'Takes a whole copy of a trace that is still being written.',
  main,
};
