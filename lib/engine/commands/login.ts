import { badArguments } from '../../protocol/errors.js';
import type { CommandHandler } from './command.js';

export const login: CommandHandler<'login'> = async ({ session, args: { provider = '' }, signal, caller }) => {
  // What follows the command shows on the screen and in its history, so a key must never be typed there.
  if (provider.length > 40 || /\s/.test(provider))
    throw badArguments('Use /login or /login PROVIDER; it then asks for the key in private.');
  if (!caller.attends) return 'Nobody can type a key here. Save one with "hermes-tui config set NAME_API_KEY KEY".';
  const { model } = session;
  if (!provider && !session.services.demoModel && model.isFirstRun)
    return (await model.askFirstRun(signal)) ? 'The model is ready.' : 'No model was chosen.';
  return (await model.askForKey(signal, provider || undefined)) ? 'The key is saved.' : 'No key was saved.';
};
