import { FieldWriter } from '../../../format/field-writer';
import {
  type Action,
  ATTRIBUTE_TYPE_BITS,
  AttributeKey,
  type Check,
  type ObjectKind,
} from '../../../format/records';

/** The attributes that `Use` in lib/model/uses.ts is read from. */
export class UseFields {
  content: number | undefined;
  check: Check | undefined;
  aliveBytes: number | undefined;
  draws: number | undefined;
  chance: number | undefined;
  hostNs: number | undefined;
  resumes = false;
  isOvertaken = false;

  constructor(
    readonly action: Action,
    readonly object?: ObjectKind,
    readonly label?: number,
    readonly site?: number,
  ) {}

  /** The result is valid until the next call. It makes no garbage, because a program may make little but such calls. */
  encode(): Uint8Array {
    out.clear();
    write(AttributeKey.Action, this.action);
    write(AttributeKey.Object, this.object);
    write(AttributeKey.Label, this.label);
    write(AttributeKey.Site, this.site);
    write(AttributeKey.Content, this.content);
    write(AttributeKey.Check, this.check);
    write(AttributeKey.AliveBytes, this.aliveBytes);
    write(AttributeKey.Draws, this.draws);
    write(AttributeKey.Chance, this.chance && 1e6 * this.chance);
    write(AttributeKey.HostTime, this.hostNs);
    if (this.resumes) write(AttributeKey.Resumes, 1);
    if (this.isOvertaken) write(AttributeKey.Overtaken, 1);
    return (views[out.length] ??= out.written);
  }
}

/** It has room for any use, so its views stay valid. */
const out = new FieldWriter().bytes(new Uint8Array(256));
const views: Uint8Array[] = [];

function write(key: AttributeKey, value: number | undefined): void {
  if (value !== undefined) out.unsigned(key << ATTRIBUTE_TYPE_BITS).unsigned(value);
}
