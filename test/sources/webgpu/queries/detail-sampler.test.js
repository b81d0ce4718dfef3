const { DetailSampler } = require('../../../../dist/sources/webgpu/queries/detail-sampler');

test.each([0.3, 0.07])(
  'with a budget for %f of the work, so much is chosen, out of step with any period',
  (share) => {
    const [sampler, limit] = [new DetailSampler(1000, 1), { share: share / 0.8 }];
    const chosen = [0, 0, 0];
    for (let i = 0, nowNs = 1; i < 30_000; i++) {
      const chosenNs = sampler.choose(limit).isChosen ? 1e6 : 0;
      const [busyNs, zones] = [1e6 + chosenNs, 100];
      sampler.learn(limit, {
        submitNs: nowNs,
        busyNs,
        spentNs: chosenNs,
        chosenNs,
        chosenZones: chosenNs && zones,
        zones,
      });
      nowNs += busyNs;
      if (chosenNs) chosen[i % 3]++;
    }
    for (const count of chosen) expect(Math.abs(count / 10_000 / share - 1)).toBeLessThan(0.1);
  },
);
