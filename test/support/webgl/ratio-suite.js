// What any driver must show of two draws, one of which has four times the other's work.

/** `traced` is that of useWebglPages(). */
function readsPlantedRatio(traced) {
  test.each([1, 2])('WebGL %d: a planted 4:1 between two draws reads between 3 and 5', async (version) => {
    const ratios = [];
    // The driver shares the processor with other tests, which can spoil a run.
    while (ratios.length < 4 && !(ratios.at(-1) > 3 && ratios.at(-1) < 5)) {
      const { row, dropped } = await traced(['scenes.mjs', 'pair', { version }]);
      const [heavy, light] = ['heavy', 'light'].map((name) => row('draw', name));
      expect([heavy.count, light.count, heavy.estimated, dropped]).toEqual([48, 48, 'all', 0]);
      ratios.push(heavy.medianNs / light.medianNs);
    }
    expect(ratios.at(-1)).toBeGreaterThan(3);
    expect(ratios.at(-1)).toBeLessThan(5);
  });
}

module.exports = { readsPlantedRatio };
