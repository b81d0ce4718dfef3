// The rules by which the decoder reads the labels of a library.
const { BatchBuilder } = require('../../dist/decode/batch-builder');
const { ProcessDecoder } = require('../../dist/decode/process-decoder');
const { writeEvent } = require('../../dist/format/events');
const { FieldWriter } = require('../../dist/format/field-writer');
const { encodeRecord } = require('../../dist/format/layouts');
const { KINDS } = require('../../dist/format/records');

const [PROCESS, DEVICE, QUEUE, NAME, SUBMISSION, QUEUE_LABEL] = [1, 2, 3, 4, 6, 7];

/** What is said to enclose a dispatch that lies in these labels. The first is on the queue itself. */
function enclosingIn(queueLabel, ...labels) {
  const zones = [['submit', 'submit'], ...labels.map((text) => ['label', text]), ['dispatch', 'mul']];
  const kinds = zones.map(([kind]) => KINDS.indexOf(kind));
  const events = new FieldWriter();
  kinds.forEach((kind, index) => writeEvent(events, { kind, isEnd: false, name: index + 1 }));
  kinds.toReversed().forEach((kind) => writeEvent(events, { kind, isEnd: true, tickStep: 10 }));
  const ticks = { base: 100n, span: 10 * kinds.length };
  const submission = { queue: 1, sequence: 0, detail: 3, submitNs: 0, untilCompleteNs: 1000, ticks };
  const records = [
    encodeRecord(PROCESS, { pid: 1, command: '', host: '', timeNs: 0, wallNs: 0 }),
    encodeRecord(DEVICE, { id: 1, name: 'GPU', driver: '', period: 1, automatic: true }),
    encodeRecord(QUEUE, { id: 1, device: 1, validBits: 64, reset: 0, name: 'queue' }),
    ...[queueLabel, ...zones.map(([, text]) => text)].map((text, id) =>
      encodeRecord(NAME, { id, text, file: '', line: 0, inFunction: '' }),
    ),
    encodeRecord(QUEUE_LABEL, { queue: 1, begins: true, name: 0 }),
    encodeRecord(SUBMISSION, submission, [], events.written),
  ];
  const out = new BatchBuilder();
  new ProcessDecoder(out).records(Buffer.concat(records));
  return [...out.take()].find(({ kind }) => kind === 'dispatch').enclosing;
}

test("llama.cpp's label around a single dispatch gives way to that of its node", () => {
  expect(enclosingIn('ggml_backend_vk_graph_compute', 'ffn_up-0', 'mul (4,1,1)')).toBe('ffn_up-0');
});

test("the same text in another program's labels encloses its work", () => {
  expect(enclosingIn('frame', 'ffn_up-0', 'mul (4,1,1)')).toBe('mul (4,1,1)');
});
