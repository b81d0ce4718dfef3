// What `gpu-tracer kernel` says of the kernels of a row.

import type { ComponentChildren, VNode } from 'preact';
import { isGpuWork, kindNamed } from '../../../../model/kinds';
import { KERNEL_HEADINGS, type KernelCells } from '../../../kernel-layout';
import type { SpanType } from '../../data';
import { NONE } from '../model';
import { showInTable } from '../navigation';
import { useStore } from './hooks';
import { SmallTable } from './small-parts';

/** A text that leads to a row of another grouping, if that has such a row. */
function RowLink({ by, name, children }: { by: string; name: string; children: string }): VNode {
  const store = useStore();
  const grouping = store.report.groupings.findIndex((each) => each.by === by);
  const { rows } = store.report.groupings[grouping];
  const row = rows.findIndex((each) => each.name === name);
  if (row === NONE) return <>{children}</>;
  return (
    <button class="quiet-link" onClick={() => showInTable(store, grouping, row, rows[row].medianNs)}>
      {children}
    </button>
  );
}

function linked([first, ...rest]: string[], by: string, name = first): ComponentChildren[] {
  return [
    <RowLink by={by} name={name}>
      {first}
    </RowLink>,
    ...rest,
  ];
}

/** `name` is one under which it ran. */
function Kernel({ kernel, name }: { kernel: KernelCells; name: string }): VNode {
  const { facts, shapes, zones, stacks, statistics, code, language, notes } = kernel;
  return (
    <>
      <dl>{facts.flatMap(([title, value]) => [<dt>{title}</dt>, <dd>{value}</dd>])}</dl>
      {kernel.limit && <p>{kernel.limit}</p>}
      {code.length > 0 && (
        <>
          <button class="link" popovertarget="code">
            Show its {language}
          </button>
          <div id="code" popover="auto">
            <h3>{kernel.name}</h3>
            <pre tabIndex={0}>{code.join('\n')}</pre>
          </div>
        </>
      )}
      <SmallTable
        heading={[...KERNEL_HEADINGS.shapes, ...kernel.metricHeadings]}
        rows={shapes.map((cells) => linked(cells, 'shape', `${name} ${cells[0]}`))}
      />
      <SmallTable heading={KERNEL_HEADINGS.zones} rows={zones.map((cells) => linked(cells, 'zone'))} />
      <SmallTable
        heading={KERNEL_HEADINGS.stacks}
        rows={stacks.map(({ cells }) => linked(cells, 'line'))}
        lines={stacks.map(({ frames }) => frames.join('\n'))}
      />
      <SmallTable
        heading={KERNEL_HEADINGS.statistics}
        rows={statistics.map(([title, value]) => [title, value])}
        lines={statistics.map(([, , description]) => description)}
      />
      {notes.map((note) => (
        <p class="muted">{note}</p>
      ))}
    </>
  );
}

/** `types` are those of the row's zones. */
export function Kernels({ types }: { types: SpanType[] }): VNode | null {
  const { kernels } = useStore().report;
  const work = types.filter(({ kind }) => isGpuWork(kindNamed(kind)));
  if (work.length === 0) return null;
  if (kernels.length === 0)
    return (
      <p class="muted">
        The trace has too many shapes for this report to describe its kernels. Use "gpu-tracer kernel".
      </p>
    );
  const own = [...new Set(work.map(({ kernel }) => kernel!))]
    .sort((a, b) => a - b)
    .map((index) => kernels[index]);
  const runsOf = ({ facts }: KernelCells): string => facts.find(([title]) => title === 'runs')![1];
  return (
    <div id="kernel">
      <h3>{own.length === 1 ? 'Its kernel' : 'Its kernels'}, over the whole trace</h3>
      {own.length === 1 ? (
        <Kernel kernel={own[0]} name={work[0].name} />
      ) : (
        <SmallTable
          heading={['kernel', 'runs']}
          rows={own.map((kernel) => linked([kernel.name, runsOf(kernel)], 'kernel'))}
        />
      )}
    </div>
  );
}
