// Random Vulkan programs, as plain data.
const fc = require('fast-check');

const SLOTS = 4;
const slot = fc.nat(SLOTS - 1);
const ns = fc.oneof(fc.nat(20), fc.nat(20_000));

/** A list of what one command buffer records. `place` is 'primary', 'secondary' or 'pass'. */
function body(way, place, depth) {
  const nodes = [{ weight: 3, arbitrary: fc.record({ type: fc.constant('work'), ns }) }];
  const nest = (weight, type, inner, fields) =>
    nodes.push({
      weight,
      arbitrary: fc.record({ type: fc.constant(type), ns, body: body(way, inner, depth - 1), ...fields }),
    });
  if (place !== 'pass') nodes.push({ weight: 1, arbitrary: fc.constant({ type: 'barrier' }) });
  if (depth > 0) {
    nest(4, 'zone', place);
    nest(1, 'label', place);
    if (place === 'primary')
      nest(1, 'pass', 'pass', { viewMask: fc.constantFrom(0, 0b11, 0b1011), dynamic: fc.boolean() });
    if (place === 'primary' && way === 'layer') nest(1, 'secondary', 'secondary');
  }
  return fc.array(fc.oneof(...nodes), { maxLength: 4 });
}

/** One type of step, for fc.oneof(). */
const of = (weight, type, fields) => ({
  weight,
  arbitrary: fc.record({ type: fc.constant(type), ...fields }),
});

function step(way) {
  // Only the layer can see how a buffer was begun.
  const usage = fc.constantFrom(
    'again',
    'again',
    'again',
    'oneTime',
    way === 'layer' ? 'simultaneous' : 'again',
  );
  return fc.oneof(
    of(6, 'record', { slot, usage, body: body(way, 'primary', 3) }),
    of(10, 'submit', {
      slots: fc.array(slot, { maxLength: 4 }),
      queue: fc.nat(1),
      submit2: fc.boolean(),
      split: fc.boolean(),
    }),
    of(1, 'reset', { slot }),
    of(1, 'free', { slot }),
    of(1, 'resetPool'),
    of(2, 'hold'),
    of(1, 'release'),
    of(2, 'collect'),
    of(1, 'flush'),
  );
}

function program(way) {
  return fc.record({
    detail:
      way === 'layer'
        ? fc.constantFrom('zones', 'zones', 'submit', 'barrier', 'dispatch', 'draw')
        : fc.constant('zones'),
    hostQueryReset: fc.boolean(),
    queuesPerFamily: fc.constantFrom(1, 2),
    maxPendingZones: fc.constantFrom(undefined, undefined, 3, 12),
    steps: fc.array(step(way), { maxLength: 50, size: 'max' }),
  });
}

module.exports = { SLOTS, of, program };
