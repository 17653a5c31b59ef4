import { inClient, inEngine } from './row.js';

export const DISPLAY_COMMANDS = [
  inEngine('verbose', '[off|new|all|verbose]', 'Cycle how much of the tool calls the chat shows', { midTurn: true }),
  inEngine('footer', '[on|off|status]', 'Show the model, context and folder under each reply', { midTurn: true }),
  inClient('skin', '[name]', 'Choose a theme: default, dark, light or high-contrast'),
  inClient('redraw', '', 'Draw the screen again'),
];
