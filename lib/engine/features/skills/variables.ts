import { isProviderAddressName, isProviderKeyName } from '../../../config/providers/credentials.js';
import { saveEnvVariable, withoutReferences } from '../../../config/env-file.js';
import { rememberSecret } from '../../../base/secrets/redact.js';
import type { RequiredVariable, Skill } from './library/skill.js';
import type { Skills } from './session-skills.js';

// These steer this program or decide what a command runs, so a skill may neither ask for them nor pass them on.
const STEERING = /^(HERMES_|ANTHROPIC_|LD_|DYLD_|GIT_|BASH_|NODE_|(PATH|HOME|SHELL|ENV|IFS|ZDOTDIR)$)|_PROXY$/i;

/** Asks for those that are not set, and lets this session's commands have those that are. */
export async function provideVariables(skills: Skills, skill: Skill, signal: AbortSignal) {
  const { config, permissions } = skills.parts;
  const passed: string[] = [];
  const lacking: string[] = [];
  for (const variable of skill.variables) {
    const { name } = variable;
    if (STEERING.test(name) || isProviderAddressName(name) || isProviderKeyName(name)) {
      if (isProviderKeyName(name) && !config.settings['terminal.env_passthrough'].includes(name)) lacking.push(name);
    } else if (config.env[name] || (await ask(skills, skill, variable, signal))) {
      permissions.skillVariables.add(name);
      passed.push(name);
    } else {
      lacking.push(name);
    }
  }
  return { passed, lacking };
}

async function ask({ parts, declined }: Skills, skill: Skill, { name, help }: RequiredVariable, signal: AbortSignal) {
  if (declined.has(name)) return false;
  const { env } = parts.config.home;
  const question = [
    `The skill ${skill.name} needs ${name}.${help && ` It says: ${help}`}`,
    `The value is saved in ${env} and given to commands, not to the model. Leave it empty to go without.`,
  ].join('\n');
  const settlement = await parts.prompts.ask({ kind: 'secret', title: name, question }, signal);
  signal.throwIfAborted();
  const value = settlement.outcome === 'answered' ? settlement.answer.text?.trim() : undefined;
  if (!value) {
    if (settlement.outcome === 'answered') declined.add(name);
    return false;
  }
  rememberSecret(value);
  await saveEnvVariable(env, name, withoutReferences(value));
  await parts.refreshConfig();
  return true;
}
