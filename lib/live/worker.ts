// The Worker that serves a tracer's live outputs, so that they keep going while the program's event loop is busy.

import { receiveMessageOnPort, workerData } from 'node:worker_threads';
import { messageOf } from '../util/errors';
import type { RecordReader } from '../sources/common/session';
import { SessionReader } from '../sources/common/session-reader';
import { openRecordReader } from '../sources/native/record-reader';
import { ConsolePrinter } from '../outputs/console';
import { printMessage, writeStderr } from '../util/write';
import { Backlog } from '../outputs/tracy/backlog';
import { TracyServer } from '../outputs/tracy/server';
import type { Reply, Request, WorkerData } from './messages';

const DRAIN_INTERVAL_MS = 20;

const { source, automaticZones, port, replyCount, ...settings } = workerData as WorkerData;
const warnings: string[] = [];

function reply(last: boolean): void {
  port.postMessage({ warnings: warnings.splice(0), last } satisfies Reply);
  Atomics.add(replyCount, 0, 1);
  Atomics.notify(replyCount, 0);
}

// The program's thread may be blocked on a reply, so one is sent however this thread ends.
process.on('exit', () => reply(true));
process.on('uncaughtException', (error) => {
  warnings.push(`The console and Tracy outputs have stopped: ${messageOf(error)}`);
  process.exit();
});

async function listen(backlog: Backlog): Promise<TracyServer | undefined> {
  if (!settings.tracy) return undefined;
  try {
    return await TracyServer.listen({
      ...settings.tracy,
      program: { name: settings.program, pid: process.pid },
      source: (signal) => backlog.read(signal),
      log: printMessage,
    });
  } catch (error) {
    warnings.push(messageOf(error));
    return undefined;
  }
}

function openRecords(): RecordReader {
  if (typeof source === 'number')
    return openRecordReader(source, { hostEvents: settings.tracy !== undefined });
  return {
    read() {
      const pieces = [];
      for (let next; (next = receiveMessageOnPort(source));) pieces.push(next.message as Uint8Array);
      return Buffer.concat(pieces);
    },
    close: () => source.close(),
  };
}

async function main(): Promise<void> {
  const reader = new SessionReader(openRecords(), automaticZones);
  const printer = settings.console ? new ConsolePrinter(writeStderr) : undefined;
  const backlog = new Backlog();
  let server = await listen(backlog);

  const flush = (): void => {
    const batch = reader.drain();
    printer?.add(batch);
    if (server) backlog.add(batch);
  };
  const timer = setInterval(flush, DRAIN_INTERVAL_MS);
  let ended = false;

  const handle = async (request: Request): Promise<void> => {
    if (request === 'end') {
      ended = true;
      clearInterval(timer);
      reader.read();
      reader.close();
      reader.decoder.finish();
    }
    flush();
    if (request !== 'flush') backlog.end();
    if (request === 'finishTracy') {
      await server?.finish();
      server = undefined;
    }
    if (ended && !server) process.exit();
    reply(false);
  };
  let handled = Promise.resolve();
  port.on('message', (request: Request) => {
    handled = handled.then(() => handle(request));
  });
  reply(false);
}

void main();
