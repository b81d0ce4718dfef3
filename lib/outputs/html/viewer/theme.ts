import type { ZoneType } from '../data';

/** The current colours of the style sheet, in a form that the canvas can use. */
export interface Theme {
  readonly page: string;
  readonly panel: string;
  readonly line: string;
  readonly text: string;
  readonly muted: string;
  readonly accent: string;
  /** The colour of each zone type. */
  readonly zones: readonly string[];
}

const HUES = 24;

/**
 * The step between the hues of consecutive zone types. It is coprime to HUES, so all hues are used and the costliest
 * types are far apart.
 */
const HUE_STEP = 7;

export function readTheme(zoneTypes: readonly ZoneType[]): Theme {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const [lightness, chroma] = [read('zone-lightness'), read('zone-chroma')];
  const zones = new Array<string>(zoneTypes.length).fill(read('plain-zone'));
  [...zoneTypes.keys()]
    .filter((i) => !zoneTypes[i].grey)
    .sort((a, b) => zoneTypes[b].selfNs - zoneTypes[a].selfNs)
    .forEach((zoneType, rank) => {
      zones[zoneType] =
        `oklch(${lightness} ${chroma} ${(250 + ((rank * HUE_STEP) % HUES) * (360 / HUES)) % 360})`;
    });
  const [page, panel, line, text, muted, accent] = ['page', 'panel', 'line', 'text', 'muted', 'accent'].map(
    read,
  );
  return { page, panel, line, text, muted, accent, zones };
}
