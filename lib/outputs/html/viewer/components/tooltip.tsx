import type { VNode } from 'preact';
import type { Description } from '../describe';

const OFFSET = 14;

export interface Tip {
  readonly description: Description;
  /** Where the pointer is in the window. */
  readonly x: number;
  readonly y: number;
}

/** It opens towards the middle of the window, where there is room. */
export function Tooltip({ tip }: { tip: Tip | undefined }): VNode | null {
  if (!tip) return null;
  const { description, x, y } = tip;
  const { clientWidth, clientHeight } = document.documentElement;
  const style = {
    ...(x < clientWidth / 2 ? { left: `${x + OFFSET}px` } : { right: `${clientWidth - x + OFFSET}px` }),
    ...(y < 0.7 * clientHeight ? { top: `${y + OFFSET}px` } : { bottom: `${clientHeight - y + OFFSET}px` }),
  };
  return (
    <div id="tooltip" style={style}>
      <p class="name">
        <strong>{description.figure}</strong> {description.name}
      </p>
      {description.details.map((line) => (
        <p class="muted">{line}</p>
      ))}
    </div>
  );
}
