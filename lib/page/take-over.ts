import { findShared } from '../util/shared-between-copies';
import { RUN_KEY, type RunInPage } from './messages';
import { leaveNewDevices, record } from './record';

/**
 * If the recorder and a page's own gpu-tracer/web both wrapped an API, each would take the other's passes for the page's.
 * So the page's copy records for the run too.
 */
export function takeOverFromRecorder(): void {
  const run = findShared<RunInPage>(RUN_KEY);
  if (!run?.current || run.record === record) return;
  run.leaveNewDevices();
  Object.assign(run, { record, leaveNewDevices });
  const { settings, send, finishes } = run.current;
  finishes.push(record(settings, send));
}
