import { inClient, inEngine } from './row.js';

export const MODEL_COMMANDS = [
  inEngine(
    'model',
    '[name] [options]',
    'Choose the model; takes --provider, --reasoning, --once, --global, --refresh',
    {
      // Without a name or a choice there is nothing to switch to.
      verdict: (arg) => (arg === '' || /(^|\s)--refresh(\s|$)/.test(arg) ? 'read' : 'control'),
    },
  ),
  inEngine('reasoning', '[level|reset|show|hide] [--global]', 'Set how hard the model thinks', {
    midTurn: true,
  }),
  inEngine('fast', '[normal|fast|auto|cold] [--global]', "Use the provider's fast tier"),
  inClient('image', 'path|clear', 'Attach an image to the next message'),
  inEngine('login', '[provider]', 'Enter an API key, masked, and save it to .env', { midTurn: true }),
];
