// A page that uses WebGL sees what it would untraced, and what spoils a time is counted.
const { useWebglPages } = require('../../support/webgl/run');

const { traced, alone } = useWebglPages();

describe.each([1, 2])('WebGL %d', (version) => {
  test("the page's own queries hold the time of all the passes inside them", async () => {
    const { result, read, row, dropped } = await traced(['own-queries.mjs', 'timesItself', { version }]);
    const submits = (await read()).zones.filter(({ kind }) => kind === 'submit');
    expect([submits.length, row('draw', 'work').count, dropped, result.error]).toEqual([12, 48, 0, 0]);
    const shares = submits.map(({ durationNs }, i) => durationNs / result.timesNs[i]).sort();
    expect(shares[6]).toBeGreaterThan(0.7);
    expect(shares[11]).toBeLessThanOrEqual(1);
  });

  test("right and wrong calls of the page's own queries give the same results and errors", async () => {
    const call = ['own-queries.mjs', 'misuses', { version }];
    const [{ result, dropped }, untraced] = [await traced(call), await alone(call)];
    expect([result, dropped]).toEqual([untraced, 0]);
    expect(untraced.seen.filter(([, error]) => error !== 0).length).toBeGreaterThan(5);
  });

  test('a lost context voids the work that it touches, and is timed again once it is restored', async () => {
    const call = ['scenes.mjs', 'losesContext', { version }];
    const { result, row, dropped, warnings } = await traced(call);
    expect(result).toEqual(await alone(call));
    expect(['before', 'lost', 'after'].map((name) => row('draw', name)?.count)).toEqual([4, undefined, 4]);
    // Each of the two submissions has a pass and a draw.
    expect([dropped, warnings]).toEqual([6, [expect.stringContaining('their context was lost')]]);
  });
});

test('a disjoint event voids the work in flight, and the page still sees it once', async () => {
  // No driver can be made to report one. This plays the flag as its specification has it: reading it clears it.
  function first() {
    const { prototype } = globalThis.WebGL2RenderingContext;
    const { getParameter } = prototype;
    let isRaised = false;
    globalThis.makeDisjoint = () => (isRaised = true);
    prototype.getParameter = function (name) {
      if (name !== 0x8fbb) return getParameter.call(this, name);
      const flag = isRaised;
      isRaised = false;
      return flag;
    };
  }
  const { seen, timed, stats } = await alone(['own-tracer.mjs', 'disjoint'], { first });
  expect(seen).toEqual([false, true, false, true, false, false]);
  expect(timed).toEqual(['before', 'between', 'after']);
  expect(stats).toMatchObject({ dropped: 6, warnings: [expect.stringContaining('a disjoint event')] });
});
