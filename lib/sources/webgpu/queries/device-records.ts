// Puts a device of WebGPU's or a context of WebGL's into the trace, each with its one queue.

import type { AttributeList } from '../../../format/attributes';
import { encodeRecord } from '../../../format/layouts';
import { AttributeKey, RecordType, RESET_METHODS } from '../../../format/records';
import { type QueueState, source } from './source';

export interface DeviceFacts {
  readonly name: string;
  readonly driver: string;
  readonly api: string;
  readonly nsPerTick: number;
  /** What its source can time. */
  readonly trait: 'timesOnlyPasses' | 'timesOnlyDurations';
  readonly isSoftware: boolean;
  readonly queueName: string;
  /** What a timestamp costs on its queue, or why that is unknown. */
  readonly cost: AttributeList[number];
}

export function publishDevice({ id, gpu }: QueueState, facts: DeviceFacts): void {
  const { name, driver, api, nsPerTick, trait, isSoftware, queueName, cost } = facts;
  const scope = { gpu, session: 0 };
  // The software drivers that browsers and Dawn run on compile a shader when it first runs.
  const traits = [trait, ...(isSoftware ? ['software', 'compilesAtFirstRun'] : [])];
  const attributes = [[AttributeKey.Api, api] as const, ...traits.map((each) => [each, 1] as const)];
  const device = { id, name, driver, period: nsPerTick, automatic: true };
  source.bus.define(encodeRecord(RecordType.Device, device, attributes), scope);
  const queue = { id, device: id, validBits: 64, reset: RESET_METHODS.indexOf('command'), name: queueName };
  source.bus.define(encodeRecord(RecordType.Queue, queue, [cost]), scope);
}
