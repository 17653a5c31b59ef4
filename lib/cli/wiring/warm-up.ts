import type { Session } from '../../engine/agent/session/session.js';
import type { Feature } from '../../engine/features/feature.js';

const REHEARSAL_MS = 250;

let hasRehearsed = false;

/** Does ahead of time what would otherwise make the user wait. */
export function warmUp({ permissions, workspace }: Session): Feature {
  // Judged only: that loads and compiles the shell's parser and the policy.
  function rehearse(): void {
    const action = { kind: 'command', command: 'git status && mkdir out', cwd: workspace.folder } as const;
    permissions.judge('terminal', action, 'manual').catch(() => {});
  }
  return {
    hook({ name }) {
      if (name === 'pre_llm_call' && !hasRehearsed) {
        hasRehearsed = true;
        // While the model thinks, so that neither the first words nor the first dialog waits for it.
        setTimeout(rehearse, REHEARSAL_MS).unref();
      }
      if (name === 'post_llm_call') KEEP_COMPILED_CODE();
      return Promise.resolve({});
    },
  };
}
