// The colours of zones and causes. They are CSS that refers to the style sheet's variables, so they follow the theme.

import { isAutomaticScope, isGpuWork, kindNamed } from '../../../model/kinds';
import { type ReportData, SpanRole, type SpanType } from '../data';

export const PLAIN = 'var(--plain-zone)';

const HUES = 24;
/** The step between the hues of consecutive rows. It is coprime to HUES, so the costliest rows are far apart. */
const HUE_STEP = 7;

const CAUSE_HUES: Partial<Record<string, number>> = {
  gpu: 250,
  compile: 60,
  readback: 20,
  upload: 330,
  allocation: 295,
  submit: 225,
  recording: 275,
  javascript: 100,
  cpu: 120,
  gc: 145,
  sleep: 205,
  waiting: 190,
  display: 175,
};

/** Only the GPU's work and the causes of gaps get a strong colour. */
function colorOf(hue: number, isStrong: boolean): string {
  const tone = isStrong ? 'zone' : 'pale';
  return `oklch(var(--${tone}-lightness) var(--${tone}-chroma) ${hue})`;
}

function hueOfRank(rank: number): number {
  return (250 + ((rank * HUE_STEP) % HUES) * (360 / HUES)) % 360;
}

export function colorOfCause(cause: string): string {
  const hue = CAUSE_HUES[cause];
  return hue === undefined ? PLAIN : colorOf(hue, true);
}

/** For something on the host. The same name always has the same colour. */
export function colorOfName(name: string): string {
  return colorOf(hueOfRank([...name].reduce((sum, character) => sum + character.charCodeAt(0), 0)), false);
}

export class Colors {
  /** For each row of the table by name. */
  readonly ofRow: readonly string[];
  readonly ofType: readonly string[];

  constructor({ groupings: [{ rows }], spanTypes }: ReportData) {
    let [workRank, scopeRank] = [0, 0];
    this.ofRow = rows.map(({ kind }) => {
      if (isAutomaticScope(kindNamed(kind))) return PLAIN;
      return isGpuWork(kindNamed(kind))
        ? colorOf(hueOfRank(workRank++), true)
        : colorOf(hueOfRank(++scopeRank), false);
    });
    const zones = new Map(
      rows.flatMap(({ name, kind }, row) => (kind === 'zone' ? [[name, this.ofRow[row]]] : [])),
    );
    const ofType = ({ role, name, kind, rows: [row] }: SpanType): string => {
      if (role === SpanRole.Gpu) return this.ofRow[row] ?? PLAIN;
      if (role === SpanRole.Window) return zones.get(name) ?? PLAIN;
      if (role === SpanRole.Idle) return kind === 'gpu' ? PLAIN : colorOfCause(kind);
      return role === SpanRole.Frame ? PLAIN : colorOfName(name);
    };
    this.ofType = spanTypes.map(ofType);
  }
}
