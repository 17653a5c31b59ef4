import type { ExtensionMaker } from '../engine/agent/session.js';
import { BUILT_IN_TOOLS } from '../engine/tools/index.js';

/** Hands the agent what the layers above it provide. */
export const extensionsFor: ExtensionMaker = () => [
  // Built-in tools come first, so that no other can take their names.
  { tools: () => BUILT_IN_TOOLS },
];
