// What the command line says to words that it does not take. Most come from Hermes Agent or Claude Code, or are a prompt.
import type { Command, CommanderError } from 'commander';
import { UsageError } from '../../base/errors.js';
import { findVerb } from '../../base/grammar/parse.js';
import { nearestTo } from '../../base/nearest.js';
import { parseInvocation } from '../../protocol/commands.js';
import { HABITS, NOT_OFFERED } from '../../protocol/commands/habits.js';
import { P_IS_PROFILE } from '../named-profile.js';

const NO_PLATFORMS =
  'There are no messaging platforms or webhooks here; "hermes-tui attach" joins a session from elsewhere.';

/** Under subcommands or options that are parted by commas. */
const ANSWERS = {
  'auth, login, portal': '"hermes-tui setup" saves an API key; there is no sign-in by OAuth.',
  'pairing, send, slack, webhook, whatsapp, whatsapp-cloud, gateway setup, gateway enroll': NO_PLATFORMS,
  'serve, proxy': 'Programs connect through "hermes-tui gateway"; "hermes-tui man gateway" has the ways.',
  'console, dashboard, desktop, gui': 'There is only the terminal; "hermes-tui agents" shows every session.',
  'claw, migrate, postinstall, config migrate':
    'Nothing needs to be migrated or installed; "hermes-tui doctor" checks the home.',
  'dump, security, config check, --deep': '"hermes-tui doctor" checks the set-up.',
  'config path, config env-path, profile show': '"hermes-tui status" shows the profile and where its files are.',
  'gateway run, gateway start, gateway install':
    '"hermes-tui gateway" runs one in the foreground; "hermes-tui man gateway" has more.',
  'gateway restart': 'Run "hermes-tui gateway stop", and then "hermes-tui gateway".',
  'gateway list': '"hermes-tui gateway status" lists the engines.',
  'sessions browse': '"hermes-tui -r" picks a session.',
  'sessions rename': 'Type /title in the session, or rename it in /sessions.',
  'sessions prune': 'Type /autoprune in a session, or run "hermes-tui sessions delete ID".',
  'sessions stats': 'Type /insights in a session.',
  'setup tts, setup terminal, setup gateway, setup tools, setup agent, mcp configure':
    'Change that with "hermes-tui config edit"; "hermes-tui man config" has every setting.',
  'setup model, --refresh, --quick, --reconfigure':
    '"hermes-tui setup" alone asks for the provider, and lists its models afresh.',
  '--fix': '"hermes-tui doctor" changes nothing; it names each fix.',
  checkpoints: 'Type /rollback in a session to list its checkpoints.',
  'computer-use': 'Nothing here drives the desktop; add an MCP server that does, with "hermes-tui mcp add".',
  fallback: 'Set fallback_providers, with "hermes-tui config edit".',
  import: '"hermes-tui profile import" reads an archive, and "hermes-tui backup restore" a snapshot.',
  lsp: 'Language servers are set in config.yaml; see "hermes-tui man tools".',
  pets: 'There are no mascots here.',
  project: 'A project is the folder that you start in; --add-dir adds another.',
  'prompt-size': 'Type /context in a session to see what fills the window.',
  secrets: 'Keys lie in .env, or come from a command of yours; see "hermes-tui man models".',
  uninstall: 'Run "npm uninstall -g hermes-tui"; your home stays as it is.',
  '--ignore-user-config':
    'Your settings hold your restrictions, so they are always read; use --safe-mode, or a new profile.',
  '--usage-file': '--result-json prints the usage and the cost of a run.',
  '--no-restore-cwd': 'A session keeps its folder; "hermes-tui sessions move ID" gives it the current one.',
  '--pass-session-id': "The model is not told the session's id; leave out --pass-session-id.",
  '--source': 'Sessions take no tag; keep those of a program apart in a profile, with -p.',
  '-v, --verbose': 'Type /verbose in a session, or follow "hermes-tui logs -f".',
  '--dev': 'To run from a clone, use "npm start".',
  '--print': 'To answer a prompt and exit, run hermes-tui -z "PROMPT".',
  '--output-format': '-z "PROMPT" prints the reply, with --json each event, and with --result-json one object.',
  '--allowedTools, --allowed-tools, --disallowedTools, --disallowed-tools':
    '--allow RULE and --deny RULE hold for one run; "hermes-tui man" has their forms, under RULES.',
  '--permission-mode': '--approvals takes manual, smart, plan or off, for one run.',
  '--max-budget-usd': '--max-cost USD caps one run.',
  '--settings': '--set KEY=VALUE changes a setting for one run.',
  '--dangerously-skip-permissions': '--yolo runs tools without asking.',
};

const answerFor = (words: string) => Object.entries(ANSWERS).find(([keys]) => keys.split(', ').includes(words))?.[1];

export function explainMistakes(command: Command): void {
  command.exitOverride((error) => {
    const message = explain(command, error);
    throw message ? new UsageError(message) : error;
  });
  command.commands.forEach(explainMistakes);
}

function explain(command: Command, { code, message }: CommanderError): string | undefined {
  if (code === 'commander.optionMissingArgument') return message.includes('--profile') ? P_IS_PROFILE : undefined;
  if (!/^commander\.(excessArguments|unknownOption|unknownCommand)$/.test(code)) return undefined;
  const isChat = !command.parent || command.name() === 'chat';
  const { profile = '', oneshot } = command.optsWithGlobals<{ profile?: string; oneshot?: boolean }>();
  if (isChat && /^-|\s/.test(profile)) return P_IS_PROFILE;

  const [first = ''] = command.args;
  const [option = ''] = command.args.find((word) => word.startsWith('-'))?.split('=') ?? [];
  // A group hands words that it does not know to its default verb.
  const group = command.parent?.parent && command.parent.args[0] === first ? command.parent : command;
  const known = command.parent ? answerFor(`${group.name()} ${first}`) : (answerFor(first) ?? inSession(first));
  if (known) return known;
  if (code === 'commander.unknownOption') return answerFor(option);
  const verbs = group.commands.map((each) => each.name());
  if (isChat) {
    if (oneshot) return 'Here --oneshot takes no prompt; give it as -z "PROMPT".';
    const [near] = nearestTo(first, verbs);
    return `Unknown command; ${near ? `did you mean "${near}"? Otherwise ` : ''}give a prompt in quotes, as -q "PROMPT", or see --help.`;
  }
  if (verbs.length === 0)
    return `Too many words for "${command.name()}"; put quotes around any that belong together, or see --help.`;
  const slash = parseInvocation(group.name()).command;
  return slash && findVerb(slash, first)?.name
    ? inSession(slash.name, ` ${first}`)
    : `"${group.name()}" has no "${first}"; it has ${verbs.join(', ')}.`;
}

/** For the name of a slash command. */
function inSession(word: string, verb = ''): string | undefined {
  const { name, arg, command } = parseInvocation(word);
  if (arg) return undefined;
  return command || HABITS.has(name) ? `Start hermes-tui, and type /${name}${verb} there.` : NOT_OFFERED.get(name);
}
