// Every Node, Bun and Deno process under `gpu-tracer run` or `explain` loads this script before its own code.

interface Deno {
  permissions: { querySync(permission: { name: string }): { state: string } };
}

// Without these, Deno would stop the program at the next line, or ask its user.
const { Deno: deno } = globalThis as { Deno?: Deno };
const mayTrace = ['env', 'read', 'write', 'sys'].every(
  (name) => !deno || deno.permissions.querySync({ name }).state === 'granted',
);
if (mayTrace) require('./start');
