// Writes a llama-architecture GGUF of seeded random weights, by default a tiny one.
// usage: node make-gguf.mjs [out.gguf] [--embedding 128] [--feed-forward 256] [--layers 2] [--heads 2]
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const DEFAULTS = { embedding: 128, 'feed-forward': 256, layers: 2, heads: 2 };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }])),
});
const [E, FF, LAYERS, HEADS] = Object.entries(DEFAULTS).map(([name, fallback]) => {
  const size = Number(values[name] ?? fallback);
  if (!Number.isInteger(size) || size < 1) throw new Error(`--${name} must be a positive integer`);
  return size;
});

let seed = 1;
const rnd = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 31 - 1;
const cat = (...b) => Buffer.concat(b.flat());
const raw = (T, v) => Buffer.from(T.from(v).buffer);
const u32 = (n) => raw(Uint32Array, [n]),
  u64 = (n) => raw(BigUint64Array, [BigInt(n)]);
const str = (s) => cat(u64(Buffer.byteLength(s)), Buffer.from(s));
const pad = (b) => cat(b, Buffer.alloc(-b.length & 31));
const U = (n) => cat(u32(4), u32(n)),
  F = (n) => cat(u32(6), raw(Float32Array, [n])),
  S = (s) => cat(u32(8), str(s));
const A = (type, n, body) => cat(u32(9), u32(type), u64(n), body);
const tokens = [
  '<unk>',
  '<s>',
  '</s>',
  ...Array.from({ length: 256 }, (_, i) => `<0x${i.toString(16).toUpperCase().padStart(2, '0')}>`),
  ...'▁abcdefghijklmnopqrstuvwxyz',
];
const V = tokens.length;
const kv = Object.entries({
  'general.architecture': S('llama'),
  'general.name': S('tiny-random'),
  'llama.context_length': U(256),
  'llama.embedding_length': U(E),
  'llama.block_count': U(LAYERS),
  'llama.feed_forward_length': U(FF),
  'llama.attention.head_count': U(HEADS),
  'llama.attention.head_count_kv': U(HEADS),
  'llama.rope.dimension_count': U(E / HEADS),
  'llama.attention.layer_norm_rms_epsilon': F(1e-5),
  'llama.vocab_size': U(V),
  'tokenizer.ggml.model': S('llama'),
  'tokenizer.ggml.tokens': A(8, V, tokens.map(str)),
  'tokenizer.ggml.scores': A(6, V, Buffer.alloc(4 * V)),
  'tokenizer.ggml.token_type': A(
    5,
    V,
    raw(
      Int32Array,
      tokens.map((_, i) => (i === 0 ? 2 : i < 3 ? 3 : i < 259 ? 6 : 1)),
    ),
  ),
  'tokenizer.ggml.unknown_token_id': U(0),
  'tokenizer.ggml.bos_token_id': U(1),
  'tokenizer.ggml.eos_token_id': U(2),
});
const shapes = { token_embd: [E, V], output_norm: [E], output: [E, V] };
for (let l = 0; l < LAYERS; l++)
  for (const [n, d] of Object.entries({
    attn_norm: [E],
    attn_q: [E, E],
    attn_k: [E, E],
    attn_v: [E, E],
    attn_output: [E, E],
    ffn_norm: [E],
    ffn_gate: [E, FF],
    ffn_up: [E, FF],
    ffn_down: [FF, E],
  }))
    shapes[`blk.${l}.${n}`] = d;
const infos = [];
let offset = 0;
const byteLength = (d) => Math.ceil((d[0] * (d[1] ?? 1)) / 8) * 32;
for (const [name, d] of Object.entries(shapes)) {
  infos.push(cat(str(`${name}.weight`), u32(d.length), d.map(u64), u32(0), u64(offset)));
  offset += byteLength(d);
}
const file = openSync(positionals[0] ?? 'tiny.gguf', 'w');
const metadata = kv.map(([k, v]) => cat(str(k), v));
writeFileSync(
  file,
  pad(cat(Buffer.from('GGUF'), u32(3), u64(infos.length), u64(kv.length), metadata, infos)),
);
const scale = 0.15 * Math.sqrt(128 / E);
for (const d of Object.values(shapes)) {
  // A large tensor repeats its first weights, so that gigabytes take seconds.
  const weights = new Float32Array(Math.min(d[0] * (d[1] ?? 1), 100_003));
  const pattern = Buffer.from(weights.map(() => (d.length === 1 ? 1 : rnd() * scale)).buffer);
  writeFileSync(file, Buffer.alloc(byteLength(d), pattern));
}
closeSync(file);
