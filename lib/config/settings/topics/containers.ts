import * as z from 'zod';
import { jsonIn } from '../../../base/json.js';
import { COUNT, DOLLARS as AMOUNT, SECONDS_OR_NEVER, type Setting, SWITCH } from '../kinds.js';
import { NAMES, PATHS } from '../list-kinds.js';

const WORD = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** A variable holds a list or a map as JSON. */
const orJson = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === 'string' ? jsonIn(value) : value), schema);

const WITHOUT_VARIABLES = {
  'terminal.docker_image': {
    schema: z
      .string()
      .trim()
      .regex(/^\w\S*$/),
    expects: "an image's name",
    fallback: 'nikolaik/python-nodejs:python3.11-nodejs20',
    summary: 'The image. It needs bash.',
  },
  'terminal.docker_mount_cwd_to_workspace': {
    ...SWITCH,
    fallback: false,
    summary: "Mount the session's folder at /workspace. Otherwise the project is not visible.",
  },
  'terminal.docker_volumes': {
    ...PATHS,
    expects: 'a list of mounts, such as ["~/data:/data:ro"]',
    fallback: [],
    summary: 'More mounts, each FOLDER:/PATH or FOLDER:/PATH:ro.',
  },
  'terminal.docker_env': {
    schema: orJson(z.record(z.string().regex(/^[A-Za-z_]\w*$/), WORD)),
    expects: 'a section of "NAME: value" lines',
    fallback: {},
    summary: 'Variables for commands, with their values.',
  },
  'terminal.docker_forward_env': {
    ...NAMES,
    fallback: [],
    summary: 'Variables that commands get from the shell or .env; never a provider key.',
  },
  'terminal.docker_network': { ...SWITCH, fallback: true, summary: 'Give the container a network.' },
  'terminal.docker_run_as_host_user': {
    ...SWITCH,
    fallback: false,
    summary: 'Run as you, so that new files are yours.',
  },
  'terminal.docker_extra_args': {
    schema: orJson(z.array(WORD)),
    expects: 'a list of words, such as [--gpus, all]',
    fallback: [],
    summary: 'More options for "docker run", after ours.',
  },
  'terminal.container_cpu': {
    schema: AMOUNT,
    expects: 'a number, 0 or more',
    fallback: 1,
    summary: 'Processors; 0 is unlimited.',
  },
  'terminal.container_memory': { ...COUNT, fallback: 5120, summary: 'Megabytes of memory; 0 is unlimited.' },
  'terminal.container_disk': {
    ...COUNT,
    fallback: 51_200,
    summary: 'Megabytes of disk, where the daemon can enforce that; 0 is unlimited.',
  },
  'terminal.container_persistent': {
    ...SWITCH,
    fallback: true,
    summary:
      'Sessions share a container, whose home and /workspace are kept. If false, each has its own, and keeps nothing.',
  },
  'terminal.docker_persist_across_processes': {
    ...SWITCH,
    fallback: true,
    summary: 'A shared container outlives the program.',
  },
  'terminal.lifetime_seconds': {
    ...SECONDS_OR_NEVER,
    fallback: 300,
    summary: 'If it does not, it also goes this long after its last session has closed.',
  },
  'terminal.docker_orphan_reaper': {
    ...SWITCH,
    fallback: true,
    summary: 'At a start, remove containers of ours that should have ended with their engine.',
  },
} satisfies Record<string, Setting>;

export const CONTAINER_SETTINGS = Object.fromEntries(
  Object.entries(WITHOUT_VARIABLES).map(([key, setting]) => [
    key,
    { ...setting, variable: { name: key.replace('.', '_').toUpperCase(), outranksFile: false } },
  ]),
) as unknown as typeof WITHOUT_VARIABLES;
