import type { Attributes } from '../format/attributes';
import { AttributeKey } from '../format/records';
import type { QueueCost } from '../model/catalog';

/** Adds what a submission's attributes say of its cost to the total of its queue. */
export function addCost(cost: QueueCost, attributes: Attributes, submitNs: number, completeNs: number): void {
  cost.timestamps += attributes.number(AttributeKey.Timestamps) ?? 0;
  cost.lostOverlapNs += attributes.number(AttributeKey.LostOverlap) ?? 0;
  cost.mostLostOverlapNs += attributes.number(AttributeKey.MostLostOverlap) ?? 0;
  cost.submissions++;
  cost.hostNs += attributes.number(AttributeKey.HostTime) ?? 0;
  cost.backgroundNs += attributes.number(AttributeKey.BackgroundTime) ?? 0;
  cost.sampled ||= attributes.number(AttributeKey.Chance) !== undefined;
  cost.firstSubmitNs = Math.min(cost.firstSubmitNs, submitNs);
  cost.lastCompleteNs = Math.max(cost.lastCompleteNs, completeNs);
}
