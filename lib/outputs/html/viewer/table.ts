import {
  formatCount,
  formatEstimate,
  formatMargin,
  formatRuns,
  formatShare,
  printable,
} from '../../../util/text';
import type { ZoneType } from '../data';
import { byId, element } from './dom';
import type { Theme } from './theme';

const PAGE_ROWS = 200;

interface Column {
  readonly heading: string;
  readonly hint?: string;
  readonly key:
    'name' | 'kind' | 'count' | 'totalNs' | 'netNs' | 'selfNs' | 'share' | 'medianNs' | 'p95Ns' | 'maxNs';
  readonly text: (zoneType: ZoneType) => string;
}

function columnsFor(hasNetTimes: boolean): Column[] {
  const time = (heading: string, key: Column['key'] & `${string}Ns`): Column => ({
    heading,
    hint: 'Computed from the busy time: the duration minus any time in which the queue was idle between submissions',
    key,
    text: (zoneType) => formatEstimate(zoneType[key]!, zoneType.timed),
  });
  const net: Column = {
    heading: 'Net',
    hint: 'The total, minus what timestamps added. Work that might have overlapped has none',
    key: 'netNs',
    text: ({ netNs, timed }) => (netNs === undefined ? '' : formatEstimate(netNs, timed)),
  };
  return [
    {
      heading: 'Name',
      key: 'name',
      text: ({ name, kernels = 0 }) =>
        printable(name, 300) + (kernels > 1 ? `, ${formatCount(kernels)} kernels` : ''),
    },
    { heading: 'Kind', key: 'kind', text: ({ kind }) => kind },
    { heading: 'Count', key: 'count', text: formatRuns },
    {
      ...time('Total', 'totalNs'),
      text: ({ totalNs, timed, intervalNs }) =>
        `${formatEstimate(totalNs, timed)} ${formatMargin(totalNs, intervalNs)}`.trimEnd(),
    },
    ...(hasNetTimes ? [net] : []),
    {
      ...time('Self', 'selfNs'),
      hint: 'The total, minus the time of the zones inside',
    },
    {
      heading: 'Share',
      hint: 'The share of all GPU time. Only for a zone or a label does it count the zones inside',
      key: 'share',
      text: ({ share, timed }) => formatShare(share, timed),
    },
    time('Median', 'medianNs'),
    time('p95', 'p95Ns'),
    time('Max busy', 'maxNs'),
  ];
}

/** The sortable table. Each row shows a zone type, which is identified by its index in the report. */
export class Table {
  readonly #table = byId<HTMLTableElement>('table');
  readonly #columns: Column[];
  readonly #buttons = new Map<number, HTMLButtonElement>();
  #sortedBy: Column;
  #descending = true;
  #shown = PAGE_ROWS;
  #selected = -1;
  #filter: readonly boolean[] | undefined;

  constructor(
    private readonly zoneTypes: readonly ZoneType[],
    private theme: Theme,
    private readonly onSelect: (zoneType: number) => void,
  ) {
    this.#columns = columnsFor(zoneTypes.some(({ netNs }) => netNs !== undefined));
    this.#sortedBy = this.#columns.find(({ key }) => key === 'selfNs')!;
    for (const column of this.#columns) {
      const button = element('button', '', column.heading);
      button.title = column.hint ?? '';
      button.addEventListener('click', () => this.#sort(column));
      this.#table.tHead!.rows[0].append(Object.assign(element('th', '', button), { scope: 'col' }));
    }
    byId('more').addEventListener('click', () => {
      this.#shown *= 5;
      this.#render();
    });
    this.#render();
  }

  /** The index of the zone type in the first row. */
  get first(): number | undefined {
    const [zoneType] = this.#buttons.keys();
    return zoneType;
  }

  setTheme(theme: Theme): void {
    this.theme = theme;
    this.#render();
  }

  setFilter(filter: readonly boolean[] | undefined): void {
    this.#filter = filter;
    this.#render();
  }

  setSelected(zoneType: number): void {
    this.#buttons.get(this.#selected)?.setAttribute('aria-pressed', 'false');
    this.#buttons.get(zoneType)?.setAttribute('aria-pressed', 'true');
    this.#selected = zoneType;
  }

  #sort(column: Column): void {
    this.#descending =
      column === this.#sortedBy ? !this.#descending : column.key !== 'name' && column.key !== 'kind';
    this.#sortedBy = column;
    this.#render();
  }

  #render(): void {
    const { zoneTypes } = this;
    const { key } = this.#sortedBy;
    const collator = new Intl.Collator(undefined, { numeric: true });
    const ascending = (a: number, b: number): number =>
      key === 'name' || key === 'kind'
        ? collator.compare(zoneTypes[a][key], zoneTypes[b][key])
        : (zoneTypes[a][key] ?? 0) - (zoneTypes[b][key] ?? 0);
    const order = [...zoneTypes.keys()]
      .filter((i) => zoneTypes[i].count > 0 && (this.#filter?.[i] ?? true))
      .sort((a, b) => (this.#descending ? ascending(b, a) : ascending(a, b)));

    this.#columns.forEach((column, i) => {
      const direction = this.#descending ? 'descending' : 'ascending';
      this.#table.tHead!.rows[0].cells[i].ariaSort = column === this.#sortedBy ? direction : null;
    });
    this.#buttons.clear();
    const body = this.#table.tBodies[0];
    body.replaceChildren();
    for (const zoneType of order.slice(0, this.#shown)) body.append(this.#row(zoneType));
    const more = byId('more');
    more.hidden = order.length <= this.#shown;
    more.textContent = `Show more of the ${formatCount(order.length)} rows`;
  }

  #row(zoneType: number): HTMLTableRowElement {
    const [name, ...rest] = this.#columns.map(({ text }) => text(this.zoneTypes[zoneType]));
    const swatch = element('span', 'swatch');
    swatch.style.background = this.theme.zones[zoneType];
    const button = element('button', '', swatch, name);
    button.title = name;
    button.ariaPressed = `${zoneType === this.#selected}`;
    this.#buttons.set(zoneType, button);
    const heading = Object.assign(element('th', '', button), { scope: 'row' });
    const row = element('tr', '', heading, ...rest.map((text) => element('td', '', text)));
    row.addEventListener('click', () => this.onSelect(zoneType));
    return row;
  }
}
