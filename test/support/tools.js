import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { readArguments } from '#lib/engine/agent/toolbox/arguments.js';
import { localWorkspace } from '#lib/engine/workspace/local/workspace.js';
import { Terminals } from '#lib/engine/workspace/terminals.js';
import { SeenFiles } from '#lib/engine/workspace/seen-files.js';
import { ShellVariables } from '#lib/engine/workspace/variables.js';
import { BUILT_IN_TOOLS } from '#lib/engine/tools/index.js';

/** Calls the built-in tools in `folder` as the agent does, with everything allowed. */
export function toolsIn(folder, { settings, env } = {}) {
  let cwd = folder;
  const shellEnv = { PATH: process.env.PATH, HOME: folder, ...env };
  const workspace = localWorkspace(folder, { shellEnv });
  const terminals = new Terminals({
    workspace,
    permissions: { isSandboxing: async () => false, project: {} },
    filter: async (text) => text,
    report() {},
    isAttended: () => false,
    onChange() {},
    notify() {},
    listProcess: () => ({ end() {} }),
  });

  // As much of a conversation as tells what the model has seen. Each call stands in a reply of its own.
  const branch = [];
  const seenFiles = new SeenFiles({ branch });

  const variables = new ShellVariables({
    branch,
    append: (entry) => branch[branch.push({ ...entry, id: branch.length }) - 1],
  });
  const unchanged = (text) => ({ text, masked: 0 });

  async function prepare(name, input, signal = new AbortController().signal) {
    const tool = BUILT_IN_TOOLS.find((candidate) => candidate.name === name);
    branch.push({ type: 'assistant' });
    return tool.prepare(tool.input.parse(readArguments(tool, input).input), {
      workspace,
      cwd,
      signal,
      terminals,
      seenFiles,
      keep: (_, write) => write(),
      reviewEdit: async () => [],
      readGuard: async () => undefined,
      passthrough: [],
      settings: { ...DEFAULT_SETTINGS, ...settings },
      env: shellEnv,
      shellEnv: async () => shellEnv,
      variables,
      secrets: async () => ({ apply: unchanged, applyNow: unchanged }),
    });
  }

  async function call(name, input, { signal, onOutput = () => {}, unasked, turnGoesOn } = {}) {
    try {
      const result = await (await prepare(name, input, signal)).run({ onOutput, unasked });
      cwd = result.cwd ?? cwd;
      branch.push({ type: 'tool_result', text: result.text, seen_files: result.seenFiles, item: { name } });
      return result;
    } catch (error) {
      return { text: error.message, isError: true };
    } finally {
      if (!turnGoesOn) terminals.spare.release();
    }
  }

  async function look(...paths) {
    for (const path of paths) await call('read_file', { path });
  }

  return { terminals, prepare, call, look, sh: (command, options) => call('terminal', { command }, options) };
}

export const v4a = (...lines) => ({ mode: 'patch', patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });
