// Lets the tracer map a buffer of the `webgpu` package without leaving a promise pending.
//
// While any of Dawn's promises is pending, it passes a function to the global setImmediate() again and again, which
// processes its events. That keeps the process alive and its thread busy, and Dawn aborts if the thread ends meanwhile. So
// the tracer calls that function itself, and takes its request back if the GPU has not finished.

import { type GpuBuffer, MAP_READ } from '../api';
import { host } from './host';

type Task = () => void;

const isOfAnAddon = (task: unknown): task is Task =>
  typeof task === 'function' && task.name === '' && String(task).includes('[native code]');

/** Calls `action` with the tasks that an addon schedules meanwhile. Those that it leaves in the list are scheduled. */
function holdingTasks<T>(action: (tasks: Task[]) => T): T {
  const { setImmediate } = host.global as { setImmediate: (...args: unknown[]) => unknown };
  const tasks: Task[] = [];
  const hold = (...args: unknown[]): unknown =>
    isOfAnAddon(args[0]) ? tasks.push(args[0]) : setImmediate(...args);
  Reflect.set(host.global, 'setImmediate', hold);
  try {
    return action(tasks);
  } finally {
    Reflect.set(host.global, 'setImmediate', setImmediate);
    for (const task of tasks) setImmediate(task);
  }
}

const runAll = (tasks: Task[]): void => tasks.splice(0).forEach((task) => task());

/** The events of one GPU object. */
export class DawnEvents {
  #process: Task | undefined;

  /** If it is false, the other methods do nothing. That is so for any other WebGPU. */
  get canProcess(): boolean {
    return this.#process !== undefined;
  }

  get #canLearn(): boolean {
    return !this.canProcess && !host.isPage && !host.isDeno;
  }

  /** Makes a call that returns a promise, and keeps Dawn's function if the call schedules it. */
  learnFrom<T>(call: () => T): T {
    if (!this.#canLearn) return call();
    return holdingTasks((tasks) => {
      const result = call();
      this.#process = tasks[0];
      return result;
    });
  }

  /** Dawn schedules nothing while an earlier call's task still waits. So this tries again once the event loop has turned. */
  async learnLater(call: () => Promise<unknown>): Promise<void> {
    if (!this.#canLearn) return;
    await host.nextTurn();
    await this.learnFrom(call);
  }

  /** Whether a buffer for which mapAsync() has been called is mapped by now. */
  isMapped(buffer: GpuBuffer): boolean {
    if (buffer.mapState === 'pending') this.#process?.();
    return this.canProcess && buffer.mapState === 'mapped';
  }

  /** Maps the buffer if the GPU has finished with it, and returns whether it has. */
  tryToMap(buffer: GpuBuffer): boolean {
    const processEvents = this.#process;
    if (!processEvents) return false;
    return holdingTasks((tasks) => {
      buffer.mapAsync(MAP_READ).catch(() => {});
      // Dawn schedules nothing if it has done so for a promise of the program's.
      if (tasks.length === 0) tasks.push(processEvents);
      runAll(tasks);
      if (buffer.mapState === 'mapped') return true;
      buffer.unmap();
      runAll(tasks);
      return false;
    });
  }
}
