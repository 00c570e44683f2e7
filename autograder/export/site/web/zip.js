// Writes and reads zip archives. JupyterLite brings no library for them, and the site has no build step to add one.
// The offsets are those of PKWARE's APPNOTE.TXT, section 4.3. All numbers are little-endian.

const [LOCAL_HEADER, CENTRAL_HEADER, END_RECORD] = [0x04034b50, 0x02014b50, 0x06054b50];
const [STORED, DEFLATED] = [0, 8];
const VERSION = 20;
const UTF8_NAMES = 0x800;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

export function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}

const uint16 = (number) => [number & 0xff, (number >>> 8) & 0xff];
const uint32 = (number) => [...uint16(number), ...uint16(number >>> 16)];

/** An uncompressed archive of these { name, bytes, date }, as a Blob. */
export function zip(members) {
  const [contents, directory] = [[], []];
  let offset = 0;
  for (const { name, bytes, date } of members) {
    const nameBytes = new TextEncoder().encode(name);
    const time = (date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1);
    const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
    const inBothHeaders = [
      ...[VERSION, UTF8_NAMES, STORED, time, day].flatMap(uint16),
      ...[crc32(bytes), bytes.length, bytes.length].flatMap(uint32),
      ...[nameBytes.length, 0].flatMap(uint16),
    ];
    const header = Uint8Array.from([...uint32(LOCAL_HEADER), ...inBothHeaders, ...nameBytes]);
    const noCommentOrAttributes = Array(10).fill(0);
    contents.push(header, bytes);
    directory.push(...uint32(CENTRAL_HEADER), ...uint16(VERSION), ...inBothHeaders, ...noCommentOrAttributes, ...uint32(offset), ...nameBytes);
    offset += header.length + bytes.length;
  }
  const counts = [0, 0, members.length, members.length].flatMap(uint16);
  const end = [...uint32(END_RECORD), ...counts, ...uint32(directory.length), ...uint32(offset), ...uint16(0)];
  return new Blob([...contents, Uint8Array.from(directory), Uint8Array.from(end)]);
}

export const startsAsZip = (bytes) => uint32(LOCAL_HEADER).every((byte, index) => bytes[index] === byte);

/** The files of an archive, as { name, bytes }. It throws if any is damaged, or if they exceed `mostBytes` in all. */
export async function unzip(archive, mostBytes) {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.byteLength);
  const [read16, read32] = [(at) => view.getUint16(at, true), (at) => view.getUint32(at, true)];
  // A comment may follow the end record. With no end record, reading runs off the start and throws.
  let end = archive.length - 22;
  while (read32(end) !== END_RECORD) end--;
  const members = [];
  let entry = read32(end + 16);
  for (let left = read16(end + 10); left > 0; left--) {
    const [method, crc, packedSize, size] = [read16(entry + 10), read32(entry + 16), read32(entry + 20), read32(entry + 24)];
    const [nameLength, header] = [read16(entry + 28), read32(entry + 42)];
    const name = new TextDecoder().decode(archive.subarray(entry + 46, entry + 46 + nameLength));
    mostBytes -= size;
    if (read32(entry) !== CENTRAL_HEADER || mostBytes < 0) throw new Error(`cannot unpack ${name}`);
    const start = header + 30 + read16(header + 26) + read16(header + 28);
    const packed = archive.subarray(start, start + packedSize);
    const bytes = method === DEFLATED ? await inflate(packed) : packed;
    if (crc32(bytes) !== crc) throw new Error(`${name} is damaged`);
    if (!/[/\\]$/.test(name)) members.push({ name, bytes });
    entry += 46 + nameLength + read16(entry + 30) + read16(entry + 32);
  }
  return members;
}

async function inflate(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
