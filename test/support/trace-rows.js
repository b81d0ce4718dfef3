// A trace's zones as the model has them, with what the public Zone leaves out.
const { readBatches } = require('../../dist/decode/read-trace');
const { KINDS } = require('../../dist/format/records');

const framesOf = (frame) => (frame ? [frame, ...framesOf(frame.caller)] : []);

/** Each row has its name, kind, time, bytes, kernel, enclosing zone, and stack from the innermost frame outwards. */
async function readRows(file) {
  const [rows, warnings] = [[], []];
  for await (const batch of readBatches(file)) {
    warnings.push(...batch.warnings);
    for (const { columns, from, to } of batch.slices) {
      for (let row = from; row < to; row++) {
        const { names, stacks } = batch.catalog.tracks[columns.track[row]].process;
        const { text: name, kernel } = names[columns.name[row]];
        const [kind, busyNs] = [KINDS[columns.kind[row]], columns.busyNs[row]];
        const stack = framesOf(stacks.get(columns.stack[row]));
        const enclosing = names[columns.enclosing[row] - 1]?.text;
        rows.push({ name, kind, busyNs, bytes: columns.bytes[row], kernel, stack, enclosing });
      }
    }
  }
  return { rows, warnings, ofKind: (kind) => rows.filter((row) => row.kind === kind) };
}

module.exports = { readRows };
