// Forbids the kinds of socket that no namespace confines, and a user namespace, in which a command would have
// capabilities again. sockets.ts keeps the host's Unix sockets out of reach.

type Call = 'socket' | 'socketpair' | 'ioctl' | 'addKey' | 'clone' | 'unshare';

const MACHINES: Partial<Record<string, Record<'id' | Call, number>>> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53, ioctl: 16, addKey: 248, clone: 56, unshare: 272 },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199, ioctl: 29, addKey: 217, clone: 220, unshare: 97 },
};
const IO_URING_SETUP = 425;
/** A filter cannot see its flags. Where it is missing, the C library uses `clone`. */
const CLONE3 = 435;
const CLONE_NEWUSER = 0x10000000;
const FIRST_X32_CALL = 0x40000000;
/** IPv4, IPv6 and netlink: the families that a network namespace confines. */
const FAMILIES = [2, 10, 16];
const UNIX = 1;
/** Stream and sequenced packet. Datagrams are for the host's services, such as its log. */
const UNIX_TYPES = [1, 5];
const TYPE_MASK = 0xf;
const TIOCSTI = 0x5412;

const OFFSET = { call: 0, machine: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ifEqual = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const NOT_PERMITTED: Instruction = [0x06, 0, 0, 0x00050001];
const NO_SUCH_CALL: Instruction = [0x06, 0, 0, 0x00050026];
const allowOnly = (values: number[]) => [...values.flatMap((value) => ifEqual(value, ALLOW)), NOT_PERMITTED];

/** A classic BPF program, or undefined on a processor whose call numbers are not listed. */
export function seccompFilter(): Buffer | undefined {
  const machine = MACHINES[process.arch];
  if (!machine) return undefined;
  // io_uring makes sockets by itself. The three calls from add_key on reach the kernel's store of credentials.
  const absent = [CLONE3, IO_URING_SETUP, machine.addKey, machine.addKey + 1, machine.addKey + 2];
  const unixTypes = [load(OFFSET.secondArgument), mask(TYPE_MASK), ...allowOnly(UNIX_TYPES)];
  const program = [
    load(OFFSET.machine),
    ...ifEqual(
      machine.id,
      load(OFFSET.call),
      ...ifAtLeast(FIRST_X32_CALL, NO_SUCH_CALL),
      ...absent.flatMap((call) => ifEqual(call, NO_SUCH_CALL)),
      ...ifEqual(machine.socket, load(OFFSET.firstArgument), ...ifEqual(UNIX, ...unixTypes), ...allowOnly(FAMILIES)),
      ...ifEqual(machine.socketpair, ...unixTypes),
      ...[machine.clone, machine.unshare].flatMap((call) =>
        ifEqual(call, load(OFFSET.firstArgument), mask(CLONE_NEWUSER), ...allowOnly([0])),
      ),
      ...ifEqual(machine.ioctl, load(OFFSET.secondArgument), ...ifEqual(TIOCSTI, NOT_PERMITTED)),
      ALLOW,
    ),
    NO_SUCH_CALL,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, skipIfTrue, skipIfFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  }
  return bytes;
}
