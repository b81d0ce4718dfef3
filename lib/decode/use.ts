import type { Attributes } from '../format/attributes';
import { AttributeKey } from '../format/records';
import type { Use } from '../model/uses';
import type { Definitions } from './definitions';

/** Reads the use from the attributes of a host span, if they have one. */
export function useOf(attributes: Attributes, definitions: Definitions): Use | undefined {
  const action = attributes.number(AttributeKey.Action);
  if (action === undefined) return undefined;
  const label = attributes.number(AttributeKey.Label);
  return {
    action,
    object: attributes.number(AttributeKey.Object),
    label: label === undefined ? undefined : definitions.name(label),
    site: definitions.stack(attributes.number(AttributeKey.Site)),
    content: attributes.number(AttributeKey.Content),
    check: attributes.number(AttributeKey.Check),
    aliveBytes: attributes.number(AttributeKey.AliveBytes),
    draws: attributes.number(AttributeKey.Draws) ?? 0,
    hostNs: attributes.number(AttributeKey.HostTime) ?? 0,
    resumes: attributes.number(AttributeKey.Resumes) === 1,
    isOvertaken: attributes.number(AttributeKey.Overtaken) === 1,
    weight: 1e6 / (attributes.number(AttributeKey.Chance) || 1e6),
  };
}
