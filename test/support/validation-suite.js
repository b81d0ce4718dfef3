// Tests of the tracer above Khronos's validation layer, for each version of it.
const { validationErrors } = require('./drivers');
const { assertClean, launch } = require('./program');
const { expectWorkoutZones, workout } = require('./workout');

/** Older layers know the first variable, and newer ones the second. */
const SYNCHRONIZATION = {
  VK_LAYER_ENABLES: 'VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT',
  VK_KHRONOS_VALIDATION_VALIDATE_SYNC: 'true',
};

/** `environment()` selects a real driver and a validation layer. `workoutArgs` go to each run of the workout. */
function validationSuite(environment, workoutArgs = {}) {
  async function validate(program, { way, args } = {}) {
    const env = { ...environment(), ...SYNCHRONIZATION };
    const ended = await launch(program, { way, args: { ...workoutArgs, ...args }, env });
    assertClean(ended);
    return { ...ended, errors: validationErrors(ended.stdout + ended.stderr) };
  }

  test('the validation layer is beneath ours, and checks synchronization', async () => {
    const { errors } = await validate(({ open, require }) => {
      const { gpu, finish } = open({ detail: 'dispatch' });
      gpu.record((commands) => commands.fill(64).fill(64));
      // The program never enabled host query reset; only a layer beneath ours sees that we did.
      const reset = require('./vulkan/commands').deviceCommands(gpu.handle).ResetQueryPool;
      reset(gpu.handle, gpu.timestampPool(1), 0, 1);
      return finish();
    });
    expect(errors).toEqual([expect.stringMatching(/^SYNC-HAZARD-WRITE.AFTER.WRITE$/)]);
  });

  test('the workout alone is valid', async () => {
    expect((await validate(workout, { args: { detail: null } })).errors).toEqual([]);
  });

  test.each([
    ...['zones', 'submit', 'barrier', 'dispatch', 'draw'].map((detail) => ['layer', detail, {}]),
    ['handles', 'zones', {}],
    ['handles', 'zones', { hostQueryReset: false, calibratedTimestamps: false }],
  ])('through %s at detail %s %j, the workout stays valid', async (way, detail, device) => {
    const { errors, value } = await validate(workout, { way, args: { detail, device } });
    expect(errors).toEqual([]);
    expectWorkoutZones(value);
  });

  test('with a limit on the overhead, the workout stays valid and loses none of its own zones', async () => {
    const { errors, value } = await validate(workout, { args: { detail: 'draw', overhead: 0.01 } });
    expect(errors).toEqual([]);
    expectWorkoutZones(value);
  });
}

module.exports = { validationSuite };
