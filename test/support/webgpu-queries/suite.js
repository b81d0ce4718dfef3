// What a tracer with the option `webgpu` must do on every implementation.
const { runWebGpu } = require('./run');

/** `options()` returns the `env` and the `runtime` for runWebGpu. */
function webgpuQueriesSuite(options) {
  const run = (program, args) => runWebGpu(program, { ...options(), args });

  test('each detail gives its zones, with labels around them', async () => {
    const outlines = await run(async ({ open, outline }) => {
      const result = {};
      for (const detail of ['zones', 'submit', 'barrier', 'dispatch']) {
        const { tracer, kernel, triangle, submit, pass, dispatch, draw } = await open({ detail });
        const [a, b, paint] = [kernel('a'), kernel('', { entry: 'b' }), triangle()];
        const fill = (compute) => {
          dispatch(compute, a);
          compute.pushDebugGroup('group');
          dispatch(compute, b, a);
          compute.popDebugGroup();
        };
        tracer.zone('step', () =>
          submit((encoder) => {
            pass(encoder, fill, { label: 'pass' });
            pass(encoder, () => {}, { label: 'empty' });
            draw(encoder, paint);
            draw(encoder, paint, { label: 'shadows' });
          }, 'frame'),
        );
        result[detail] = outline(await tracer.close());
      }
      return result;
    });
    expect(outlines).toEqual({
      zones: ['zone step'],
      submit: ['zone step', '  submit submit'],
      barrier: [
        'zone step',
        '  submit submit',
        '    barrier a + b',
        '    barrier corner/paint',
        '    barrier shadows',
      ],
      dispatch: [
        'zone step',
        '  submit submit',
        '    label frame',
        '      label pass',
        '        dispatch a',
        '        label group',
        '          dispatch b',
        '          dispatch a',
        '      renderPass corner/paint',
        '      renderPass shadows',
      ],
    });
  });

  test('a split pass computes what it computes untraced, from state that the program has since overwritten', async () => {
    const [untraced, traced] = await run(async ({ open }) => {
      const compute = async (enabled) => {
        const { tracer, kernel, submit, group, read, errorOf, device } = await open({ enabled });
        const pipelines = [kernel('a'), kernel('b', { rounds: 7 })];
        const counts = device.createBuffer({ size: 12, usage: 0x108 });
        device.queue.writeBuffer(counts, 0, Uint32Array.of(3, 1, 1));
        const fill = (encoder) => {
          const pass = encoder.beginComputePass();
          for (let i = 0; i < 40; i++) {
            const offsets = i % 2 ? [256 * (i % 4)] : Uint32Array.of(1, 256 * (i % 4));
            if (i % 5 === 0) pass.setBindGroup(0, group, offsets, ...(i % 2 ? [] : [1, 1]));
            offsets.fill(3);
            if (i % 3 === 0) pass.setPipeline(pipelines[i % 2]);
            if (i === 10) pass.pushDebugGroup('open across splits');
            if (i % 7 === 0) pass.dispatchWorkgroupsIndirect(counts, 0);
            else pass.dispatchWorkgroups(1 + (i % 4));
          }
          pass.popDebugGroup();
          pass.end();
        };
        const error = await errorOf(() => submit(fill));
        const data = await read();
        return {
          error,
          data,
          dispatches: [...(await tracer.close())].filter(({ kind }) => kind === 'dispatch').length,
        };
      };
      return [await compute(false), await compute(true)];
    });
    expect(untraced.data.filter(Boolean).length).toBeGreaterThan(3);
    expect(traced).toEqual({ error: null, data: untraced.data, dispatches: 40 });
  });

  test('zones lie between the submit and the end of the wait, and the clock is marked as estimated', async () => {
    const { outside, count, stats } = await run(async ({ open }) => {
      const { tracer, kernel, run } = await open();
      const pipeline = kernel('work', { rounds: 20_000 });
      const result = { outside: [], count: 0 };
      for (let i = 0; i < 20; i++) {
        const beforeNs = process.hrtime.bigint();
        run(pipeline, pipeline);
        const zones = [...(await tracer.flush())];
        const afterNs = process.hrtime.bigint();
        result.count += zones.length;
        result.outside.push(...zones.filter(({ startNs, endNs }) => startNs < beforeNs || endNs > afterNs));
      }
      return { ...result, stats: tracer.stats() };
    });
    expect({ outside, count }).toEqual({ outside: [], count: 60 });
    expect(stats).toMatchObject({
      pending: 0,
      dropped: 0,
      invalid: 0,
      warnings: [],
      cost: { timestamps: 80 },
    });
    expect(stats.queues).toEqual([expect.objectContaining({ clock: 'estimated' })]);
    expect(stats.queues[0].clockErrorNs).toBeGreaterThan(0);
    expect(stats.queues[0]).not.toHaveProperty('roundingNs');
  });

  test("a program's own timestamps are its own, and also time its passes", async () => {
    const { own, zones, stats, error } = await run(async ({ open }) => {
      const kit = await open({}, { requiredFeatures: ['timestamp-query'] });
      const { tracer, device, kernel, submit, pass, dispatch } = kit;
      const querySet = device.createQuerySet({ type: 'timestamp', count: 5 });
      const [a, b, c] = ['a', 'b', 'c'].map((label) => kernel(label, { rounds: 5000 }));
      const writes = (beginningOfPassWriteIndex, endOfPassWriteIndex) => ({
        timestampWrites: { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex },
      });
      const error = await kit.errorOf(() => {
        submit((encoder) => {
          pass(encoder, (compute) => dispatch(compute, c), writes(0, 1));
          pass(encoder, (compute) => dispatch(compute, a), writes(0, 1));
          pass(encoder, (compute) => dispatch(compute, a, b), writes(3, 2));
        });
        submit((encoder) => pass(encoder, (compute) => dispatch(compute, b), writes(undefined, 4)));
      });
      const zones = [...(await tracer.flush())];
      const stats = tracer.stats();
      return { error, zones, stats, own: await kit.readQueries(querySet) };
    });
    const between = (begin, end) => Number(BigInt(own[end]) - BigInt(own[begin]));
    const work = zones.filter(({ kind }) => kind !== 'submit');
    expect(error).toBeNull();
    expect(work.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      'dispatch c',
      'dispatch a',
      'barrier a + b',
    ]);
    // A duration is corrected for the drift of the clocks, by 0.04% at most.
    expect(work[1].durationNs / between(0, 1)).toBeCloseTo(1, 2);
    expect(work[2].durationNs / between(3, 2)).toBeCloseTo(1, 2);
    expect(BigInt(own[4])).toBeGreaterThan(BigInt(own[2]));
    // The two dispatches of the whole pass, and the pass with one timestamp and its submit.
    expect(stats).toMatchObject({ dropped: 4, warnings: [expect.stringContaining('timestampWrites')] });
  });

  test('the feature that the tracer asks for does not show', async () => {
    const [untraced, traced] = await run(async ({ open, failure }) => {
      const look = async (enabled) => {
        const { tracer, device, errorOf } = await open({ enabled });
        const { features } = device;
        let thrown;
        const error = await errorOf(
          async () => (thrown = await failure(() => device.createQuerySet({ type: 'timestamp', count: 2 }))),
        );
        await tracer.close();
        const names = [...features].sort();
        return {
          names,
          size: features.size,
          has: features.has('timestamp-query'),
          type: features.constructor.name,
          refused: thrown ?? (error && 'by validation'),
        };
      };
      return [await look(false), await look(true)];
    });
    expect(traced).toEqual({ ...untraced, has: false, refused: expect.any(String) });
    expect(traced.refused).toBe(untraced.refused);
  });

  test("a descriptor's getters run on the descriptor", async () => {
    const { label, lines } = await run(async ({ open, outline }) => {
      class Descriptor {
        #label = 'private';
        get label() {
          return this.#label;
        }
      }
      const { tracer, device, kernel, submit, pass, dispatch } = await open({}, new Descriptor());
      const fill = (compute) => dispatch(compute, kernel('work'));
      submit((encoder) => pass(encoder, fill, Object.freeze(new Descriptor())));
      return { label: device.label, lines: outline(await tracer.close()) };
    });
    expect(label).toBe('private');
    expect(lines).toEqual(['submit submit', '  label private', '    dispatch work']);
  });

  test('work from before the tracer is counted or named, and gives no zone a time of 0', async () => {
    const { lines, stats, onOtherDevice } = await run(async ({ open, openDevice, outline, gpu, product }) => {
      const early = await openDevice(gpu);
      const { tracer: first, device, kernel, encode, pass, dispatch } = await open();
      await first.close();
      const buffer = encode((encoder) => pass(encoder, (compute) => dispatch(compute, kernel('work'))));
      const tracer = product.createGpuTracer({ webgpu: gpu });
      tracer.zone('step', () => device.queue.submit([buffer]));
      const [lines, stats] = [outline(await tracer.flush()), tracer.stats()];
      early.run(early.kernel('work'));
      // llvmpipe can crash if the process exits while it compiles.
      await early.device.queue.onSubmittedWorkDone();
      return { lines, stats, onOtherDevice: (await tracer.close()).warnings };
    });
    expect(lines).toEqual([]);
    expect(stats.warnings).toEqual([expect.stringContaining('begun before the tracer was created')]);
    expect(onOtherDevice).toContainEqual(expect.stringContaining('a WebGPU device that is not timed'));
  });

  test('each mistake gives the error that it gives untraced, and the work around it is still timed', async () => {
    const [untraced, traced] = await run(async ({ open, failure }) => {
      const attempt = async (enabled) => {
        const { tracer, device, kernel, run, submit, encode, pass, dispatch, errorOf, read } = await open({
          enabled,
        });
        const [good, bad] = [kernel('good'), kernel('bad')];
        const inPass = (fill) => () => submit((encoder) => pass(encoder, fill));
        const mistakes = [
          inPass((compute) => [1, 2].forEach(() => compute.dispatchWorkgroups(1))),
          inPass((compute) => (compute.pushDebugGroup('left open'), dispatch(compute, bad, bad))),
          inPass((compute) => (dispatch(compute, bad, bad), compute.popDebugGroup())),
          inPass(
            (compute) => (dispatch(compute, bad), compute.dispatchWorkgroups(1e6), dispatch(compute, bad)),
          ),
          inPass((compute) => (dispatch(compute, bad, bad), compute.end(), dispatch(compute, bad))),
          () => submit((encoder) => dispatch(encoder.beginComputePass(), bad, bad)),
          () =>
            device.queue.submit(
              Array(2).fill(encode((encoder) => pass(encoder, (compute) => dispatch(compute, bad)))),
            ),
          () => submit((encoder) => encoder.beginComputePass(7)),
          () => device.queue.submit(7),
        ];
        const outcomes = [];
        for (const mistake of mistakes) {
          let thrown;
          const [before] = await read();
          const error = (await errorOf(async () => (thrown = await failure(mistake)))) ?? thrown;
          const ran = (await read())[0] !== before;
          run(good);
          const names = [...(await tracer.flush())].map(({ name }) => name);
          outcomes.push({ error, ran, timed: names.includes('bad'), goodTimed: names.includes('good') });
        }
        return { outcomes, invalid: tracer.stats().invalid };
      };
      return [await attempt(false), await attempt(true)];
    });
    expect(untraced.outcomes.slice(0, 7).map(({ error }) => error)).not.toContain(null);
    expect(traced.outcomes).toEqual(
      untraced.outcomes.map(({ error, ran }) => ({ error, ran, timed: ran, goodTimed: true })),
    );
    expect(traced.invalid).toBeGreaterThan(6);
  });

  test.each(['dispatch', 'submit'])(
    'at the detail %s, a zone gets the work that was encoded in it',
    async (detail) => {
      const { lines, warnings } = await run(async ({ open, outline }, detail) => {
        const { tracer, kernel, submit, pass, dispatch } = await open({ detail });
        const [a, b] = [kernel('a'), kernel('b')];
        const fill = (compute) => {
          tracer.zone('first', () => dispatch(compute, a, a));
          tracer.zone('second', () => dispatch(compute, b));
        };
        submit((encoder) => pass(encoder, fill));
        return { lines: outline(await tracer.close()), warnings: tracer.stats().warnings };
      }, detail);
      const all = [
        'submit submit',
        '  zone first',
        '    dispatch a',
        '    dispatch a',
        '  zone second',
        '    dispatch b',
      ];
      expect(lines).toEqual(all.filter((line) => detail === 'dispatch' || !line.includes('dispatch')));
      expect(warnings).toEqual([]);
    },
  );

  test('copies and draws are counted, and a zone around a copy is not given a time of 0', async () => {
    const { lines, stats } = await run(async ({ open, outline }) => {
      const { tracer, data, submit, draw, triangle } = await open({ detail: 'draw' });
      tracer.zone('clear', () => submit((encoder) => encoder.clearBuffer(data)));
      submit((encoder) => draw(encoder, triangle('scene')));
      return { lines: outline(await tracer.close()), stats: tracer.stats() };
    });
    expect(lines).toEqual(['submit submit', '  renderPass scene']);
    expect(stats).toMatchObject({ dropped: 4, warnings: [expect.stringContaining('only passes')] });
  });
}

module.exports = { webgpuQueriesSuite };
