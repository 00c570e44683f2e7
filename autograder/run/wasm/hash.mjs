// Pyodide hashes strings with FNV, where every other Python uses SipHash-1-3, so a set of strings would come
// out in another order. This file gives Pyodide SipHash, so that code behaves as it did for the student.

/** Replace Python's hash function. Call this before Python starts. The key is zero, as with PYTHONHASHSEED=0. */
export function useStandardHash(module) {
  const hash = (start, length) => sipHash(module.HEAPU8, start >>> 0, length);
  module.HEAPU32[module._PyHash_GetFuncDef() >>> 2] = module.addFunction(hash, "iii");
}

// SipHash's state is four 64-bit words. Each is stored as two 32-bit halves, the low one first.
const INITIAL = [0x70736575, 0x736f6d65, 0x6e646f6d, 0x646f7261, 0x6e657261, 0x6c796765, 0x79746573, 0x74656462];
const v = new Uint32Array(8);

/** The low 32 bits of the SipHash-1-3 of `length` bytes from `start`. Python's hashes have 32 bits here. */
function sipHash(bytes, start, length) {
  const end = start + length;
  const byte = (at) => (at < end ? bytes[at] : 0);
  const half = (at) => byte(at) | (byte(at + 1) << 8) | (byte(at + 2) << 16) | (byte(at + 3) << 24);
  v.set(INITIAL);
  for (let at = start; at <= end; at += 8) {
    const low = half(at);
    const high = half(at + 4) | (at + 8 > end ? length << 24 : 0);
    v[6] ^= low;
    v[7] ^= high;
    round();
    v[0] ^= low;
    v[1] ^= high;
  }
  v[4] ^= 0xff;
  round();
  round();
  round();
  return v[0] ^ v[2] ^ v[4] ^ v[6];
}

function round() {
  mix(0, 2, 13);
  mix(4, 6, 16);
  swapHalves(0);
  mix(4, 2, 17);
  mix(0, 6, 21);
  swapHalves(4);
}

/** One step of a SipHash round on the words at positions a and b: a += b, then b = rotate(b, bits) ^ a. */
function mix(a, b, bits) {
  const low = v[b];
  const high = v[b + 1];
  v[a + 1] += high + (v[a] + low > 0xffffffff);
  v[a] += low;
  v[b] = ((low << bits) | (high >>> (32 - bits))) ^ v[a];
  v[b + 1] = ((high << bits) | (low >>> (32 - bits))) ^ v[a + 1];
}

function swapHalves(a) {
  const low = v[a];
  v[a] = v[a + 1];
  v[a + 1] = low;
}
