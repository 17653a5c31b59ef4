import * as z from 'zod';
import { reveal } from '../../../base/sanitize.js';
import type { ShellHookSetting } from '../../../config/settings/hook-kinds.js';
import type { Services } from '../../agent/services.js';
import { JsonFile } from '../../store/json-file.js';
import type { Prompts } from '../../agent/prompts.js';
import type { Notify } from '../../agent/feed.js';
import type { HookName } from './api.js';

export interface ShellHook extends ShellHookSetting {
  event: HookName;
  /** The root of the project that brings it. */
  project?: string;
}

const Accepted = z.object({
  event: z.string(),
  command: z.string(),
  project: z.string().optional(),
  accepted_at: z.number(),
});

export const keyOf = ({ event, command, project }: Pick<z.infer<typeof Accepted>, 'event' | 'command' | 'project'>) =>
  JSON.stringify([event, command, project]);

export interface ConsentParts {
  services: Services;
  prompts: Prompts;
  notify: Notify;
  /** `--accept-hooks` was given. */
  acceptsHooks(): boolean;
}

/** Whether the user has agreed to a shell hook. A yes is kept for good, a no for the session. */
export class Consent {
  private readonly file;
  private readonly declined = new Set<string>();
  private asking: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: ConsentParts) {
    this.file = new JsonFile(
      parts.services.config.home.hookConsent,
      { version: 1, schema: z.object({ accepted: z.array(Accepted) }), empty: () => ({ accepted: [] }) },
      (message) => parts.notify('warning', message),
    );
  }

  of(hook: ShellHook): 'accepted' | 'declined' | 'unasked' {
    const { services } = this.parts;
    const key = keyOf(hook);
    if (this.declined.has(key)) return 'declined';
    if (this.parts.acceptsHooks() || services.config.settings.hooks_auto_accept) return 'accepted';
    return this.file.read().accepted.some((accepted) => keyOf(accepted) === key) ? 'accepted' : 'unasked';
  }

  /** Calls that run side by side take turns here, so that each hook is asked about once. */
  async askAbout(hooks: ShellHook[], signal: AbortSignal): Promise<void> {
    const mine = this.asking.then(async () => {
      for (const hook of hooks) if (this.of(hook) === 'unasked') await this.ask(hook, signal);
    });
    this.asking = mine.catch(() => {});
    await mine;
  }

  forgetRefusals(): void {
    this.declined.clear();
  }

  private async ask(hook: ShellHook, signal: AbortSignal): Promise<void> {
    const { event, command, project } = hook;
    const question = [
      `${project ?? 'Your config.yaml'} has a hook that runs this at every ${event}, as you and outside any sandbox:`,
      `  ${reveal(command)}`,
      hook.fail_closed && event === 'pre_tool_call'
        ? 'A yes is remembered. It is fail_closed, so after a no the calls that it guards are blocked.'
        : 'A yes is remembered; a no holds for this session.',
    ].join('\n\n');
    const asked = await this.parts.prompts.ask(
      { kind: 'confirm', title: 'Run this hook?', question, loosens: true },
      signal,
    );
    if (asked.outcome !== 'answered') return;
    if (asked.answer.text !== 'yes') this.declined.add(keyOf(hook));
    else await this.file.update(({ accepted }) => accepted.push({ event, command, project, accepted_at: Date.now() }));
  }
}
