import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../../../../util/text';

const FIRST_ROWS = 10;

export function Swatch({ color }: { color: string }): VNode {
  return <span class="swatch" style={{ background: color }} />;
}

/** A row of buttons of which one is chosen. */
export function Choices(props: {
  label: string;
  names: string[];
  chosen: number;
  onChoose: (index: number) => void;
}): VNode {
  return (
    <div class="choices" role="group" aria-label={props.label}>
      <span class="muted">{props.label}</span>
      {props.names.map((name, index) => (
        <button aria-pressed={index === props.chosen} onClick={() => props.onChoose(index)}>
          {name}
        </button>
      ))}
    </div>
  );
}

/** A table whose rows each begin with a name. It shows its first rows until the reader asks for all. */
export function SmallTable({
  heading,
  rows,
  lines = [],
}: {
  heading: string[];
  rows: ComponentChildren[][];
  /** For each row, a text to go under it at the table's whole width. */
  lines?: string[];
}): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  if (rows.length === 0) return null;
  return (
    <>
      <table class="small">
        <thead>
          <tr>
            {heading.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(showsAll ? rows : rows.slice(0, FIRST_ROWS)).map(([name, ...cells], i) => (
            <>
              <tr>
                <th scope="row">{name}</th>
                {cells.map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
              {lines[i] && (
                <tr class="lines">
                  <td colSpan={heading.length}>{lines[i]}</td>
                </tr>
              )}
            </>
          ))}
        </tbody>
      </table>
      {!showsAll && rows.length > FIRST_ROWS && (
        <button class="link" onClick={() => setShowsAll(true)}>
          Show all {formatCount(rows.length)}
        </button>
      )}
    </>
  );
}
