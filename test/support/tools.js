import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { Terminals } from '#lib/engine/workspace/terminals.js';
import { BUILT_IN_TOOLS } from '#lib/engine/tools/index.js';

/** Calls the built-in tools in `workspace` as the agent does, with everything allowed. */
export function toolsIn(workspace, { settings, env } = {}) {
  let cwd = workspace;
  const terminals = new Terminals({
    workspace,
    isAttended: () => false,
    onChange() {},
    notify() {},
    listProcess: () => ({ end() {} }),
  });

  const seenFiles = new Map();

  async function prepare(name, input, signal = new AbortController().signal) {
    const tool = BUILT_IN_TOOLS.find((candidate) => candidate.name === name);
    return tool.prepare(tool.input.parse(input), {
      workspace,
      cwd,
      signal,
      terminals,
      seenFiles,
      passthrough: [],
      settings: { ...DEFAULT_SETTINGS, ...settings },
      env: { PATH: process.env.PATH, HOME: workspace, ...env },
    });
  }

  async function call(name, input, { signal, onOutput = () => {}, unasked } = {}) {
    try {
      const result = await (await prepare(name, input, signal)).run({ onOutput, unasked });
      cwd = result.cwd ?? cwd;
      return result;
    } catch (error) {
      return { text: error.message, isError: true };
    }
  }

  return { terminals, prepare, call, sh: (command, options) => call('terminal', { command }, options) };
}
