// Rewrites a kernel so that it also notes how often each of its regions runs, and which addresses it uses.
//
// Each invocation counts in private variables, and adds those to the tally when it ends. The functions that are put into
// expressions return their argument or a literal, so WGSL's analysis of uniformity sees no change. Nothing that is added
// has a barrier. A driver inlines every call, so what is done for each region is done in one loop, at the end.

import { LazyMap } from '../util/lazy-map';
import { Edits } from './edits';
import { wrapEntry } from './entry-wrapper';
import { type Kernel, type KernelCode, LANES } from './kernel';
import type { Index } from './operations';
import {
  CUT_SHORT,
  NOTED_RUNS,
  type Sample,
  SECTOR_BYTES,
  type Site,
  STRIPES,
  type TallyLayout,
  Total,
} from './tally-layout';

/** In the code that is added, $ stands for the prefix of the added names. */
function helpers(binding: number, { totals }: TallyLayout, regions: number): string {
  return `@group(0) @binding(${binding}) var<storage, read_write> $tally: array<atomic<u32>>;
var<private> $warpRow: u32;
var<private> $addressRow: u32;
fn $addRuns(region: u32, runs: u32) {
  if (runs == 0u) { return; }
  let at = ${totals}u + (($workgroup % ${STRIPES}u) * ${regions}u + region) * ${Total.words}u;
  if (atomicAdd(&$tally[at + ${Total.low}u], runs) > ~runs) { atomicAdd(&$tally[at + ${Total.high}u], 1u); }
  atomicAdd(&$tally[at + ${Total.invocations}u], 1u);
  if (atomicLoad(&$tally[at + ${Total.most}u]) < runs) { atomicMax(&$tally[at + ${Total.most}u], runs); }
  if ($warpRow != 0u) {
    atomicMax(&$tally[$warpRow + 2u * region], runs);
    atomicAdd(&$tally[$warpRow + 2u * region + 1u], runs);
  }
}
fn $touch(bitmap: u32, address: u32) {
  let at = bitmap + address / ${32 * SECTOR_BYTES}u;
  let bit = 1u << ((address / ${SECTOR_BYTES}u) % 32u);
  if ((atomicLoad(&$tally[at]) & bit) == 0u) { atomicOr(&$tally[at], bit); }
}`;
}

/** Each of the site's indices is in the variable that `nameOf` gives. */
const addressOf = ({ offset, indices }: Site, nameOf: (index: Index) => string): string =>
  [`${offset}u`, ...indices.map((index) => `${nameOf(index)} * ${index.stride}u`)].join(' + ');

/** Statements that note one run of a site. */
function noteSite(
  site: Site,
  number: number,
  { overruns }: TallyLayout,
  nameOf: (index: Index) => string,
): string {
  const { indices, bytes, boundBytes, bitmap } = site;
  const isOutside = [
    `address > ${Math.max(0, boundBytes - bytes)}u`,
    ...indices.map((index) => `${nameOf(index)} > ${Math.floor(boundBytes / index.stride)}u`),
  ];
  const touched = Array.from(
    { length: Math.ceil(bytes / SECTOR_BYTES) },
    (_, sector) => sector * SECTOR_BYTES,
  );
  // A vector never lies across two sectors.
  if (site.type.kind !== 'vector' && bytes > 4) touched.push(bytes - 1);
  return `{
    let address = ${addressOf(site, nameOf)};
    if (${isOutside.join(' || ')}) { atomicStore(&$tally[${overruns + number}], 1u); } else {
      ${touched.map((at) => `$touch(${bitmap.start}u, address + ${at}u);`).join(' ')}
      if ($addressRow != 0u && $noted${number} < ${NOTED_RUNS}u) {
        atomicStore(&$tally[$addressRow + (${number * NOTED_RUNS}u + $noted${number}) * ${LANES}u], address + 1u);
      }
    }
    $noted${number}++;
  }`;
}

/** Statements that note the highest address of each site, as its only run. Those are then in $noted0, $noted1 and so on. */
function noteHighestAddresses({ sites, overruns }: TallyLayout): string {
  const rows = sites.map(
    ({ bitmap, bytes, boundBytes }, number) =>
      `vec4u($noted${number}, ${bitmap.start}u, ${bytes}u, ${boundBytes}u)`,
  );
  return `var $sites = array(${rows.join()});
  for (var $number = 0u; $number < ${sites.length}u; $number++) {
    let $site = $sites[$number];
    if ($site.x == 0u) { continue; }
    if ($site.x - 1u + $site.z > $site.w || $site.x > $site.w) { atomicStore(&$tally[${overruns}u + $number], 1u); continue; }
    $touch($site.y, $site.x - 1u);
    $touch($site.y, $site.x - 2u + $site.z);
    if ($addressRow != 0u) { atomicStore(&$tally[$addressRow + $number * ${NOTED_RUNS * LANES}u], $site.x); }
  }`;
}

function findRow(name: string, { start, stride, words }: Sample, warps: number, lane: string): string {
  const row = `${start}u + $workgroup / ${stride}u * ${words}u + $local / ${LANES}u * ${words / warps}u`;
  return `if ($workgroup % ${stride}u == 0u) { $${name} = ${row} + ${lane}; }`;
}

/** Ends a loop that has had more than `rounds` in one call of its function. A local counter keeps a uniform loop uniform. */
function limitLoops({ module, source }: Kernel, edits: Edits, rounds: number): void {
  for (const [{ body, returnType }, loops] of source.loops) {
    loops.forEach((loop, number) => {
      const [counter, cutShort] = [
        `${edits.prefix}rounds${number}`,
        `atomicStore(&${edits.prefix}tally[${CUT_SHORT}], 1u);`,
      ];
      edits.insert(module.insideOf(body), `var ${counter} = 0u; `);
      edits.insert(
        module.insideOf(loop),
        `if (${counter} >= ${rounds}u) { ${cutShort} break; } ${counter}++; `,
      );
    });
    if (loops.length > 0 && returnType) edits.insert(body.end - 1, `return ${module.textOf(returnType)}(); `);
  }
}

/** The tally is to be bound at `binding` of group 0. With `maxRounds`, the copy is sure to end. */
export function countingCopy(
  kernel: Kernel,
  layout: TallyLayout,
  binding: number,
  maxRounds?: number,
): KernelCode {
  const { regions } = kernel.source;
  const edits = new Edits(kernel.code.wgsl);
  const named = (code: string): string => code.replaceAll('$', edits.prefix);
  const append = (code: string): void => edits.append(named(code));

  const runs = regions.map((region, number) => {
    if (region.kind === 'update') return `$runs${region.rounds} - $runs${region.entries}`;
    append(`var<private> $runs${number}: u32;`);
    if (region.kind === 'statements') {
      edits.insert(region.start, named(`$runs${number}++; `));
    } else {
      append(`fn $count${number}() -> bool { $runs${number}++; return true; }`);
      edits.wrap(region.node, named(`($count${number}() & (`), '))');
    }
    return `$runs${number}`;
  });

  // An address is complete once its last index is known, so that is where it is noted.
  const notes = new LazyMap((index: Index) => ({
    name: `$index${index.node.start}`,
    statements: [] as string[],
  }));
  layout.sites.forEach((site, number) => {
    append(`var<private> $noted${number}: u32;`);
    const nameOf = (index: Index): string => notes.of(index).name;
    const statement = layout.isBrief
      ? `$noted${number} = max($noted${number}, ${addressOf(site, nameOf)} + 1u);`
      : noteSite(site, number, layout, nameOf);
    notes.of(site.indices.at(-1)!).statements.push(statement);
  });
  for (const [{ node }, { name, statements }] of notes) {
    append(`var<private> ${name}: u32;`);
    append(`fn ${name}Is(index: u32) -> u32 { ${name} = index; ${statements.join(' ')} return index; }`);
    edits.wrap(node, named(`${name}Is(u32(`), '))');
  }

  if (maxRounds) limitLoops(kernel, edits, Math.min(maxRounds, 2 ** 32 - 1));
  append(helpers(binding, layout, regions.length));
  const { warpsPerWorkgroup: warps } = kernel;
  const rows = [
    findRow('warpRow', layout.warps, warps, '0u'),
    findRow('addressRow', layout.addresses, warps, `$local % ${LANES}u`),
  ];
  const addRuns = `var $runs = array(${[...runs, '0u'].join()});
  for (var $region = 0u; $region < ${regions.length}u; $region++) { $addRuns($region, $runs[$region]); }`;
  const entryPoint = wrapEntry(kernel, edits, {
    before: named(`_ = &$tally; ${rows.join(' ')}`),
    after: named(addRuns + (layout.isBrief ? noteHighestAddresses(layout) : '')),
  });
  return { ...kernel.code, wgsl: edits.toString(), entryPoint };
}
