import { relative, sep } from 'node:path';
import type { ApprovalRequest } from '../../protocol/shapes.js';
import type { Action } from '../policy/action.js';
import type { SessionScope } from './scope.js';

export type Clearance = 'granted' | 'denied' | 'expired' | 'unattended' | 'cancelled';

export interface GatedCall {
  tool: string;
  itemId: string;
  action: Action;
  cwd: string;
}

/** Why the user must be asked about this call, if they must. */
export function reasonToAsk(session: SessionScope, { action }: GatedCall): string | undefined {
  if (session.bypass) return undefined;
  if (action.kind === 'command') return 'Commands run with all of your permissions.';
  if (action.kind === 'write') return 'It changes files.';
  if (action.kind !== 'read') return action.kind === 'input' ? 'It types into a running program.' : undefined;
  const [firstStep] = relative(session.log.header.cwd, action.path).split(sep);
  return firstStep === '..' ? 'It reads outside the workspace.' : undefined;
}

export async function askUser(
  session: SessionScope,
  call: GatedCall,
  why: string,
  signal: AbortSignal,
): Promise<Clearance> {
  const shown = describe(call);
  const settlement = await session.prompts.approve(
    {
      kind: 'approval',
      asker: 'Hermes',
      tool: call.tool,
      tool_id: call.itemId,
      ...shown,
      description: why,
      destructive: false,
      choices: ['once', 'deny'],
      timeout_s: session.services.config.settings['approvals.timeout'],
    },
    signal,
  );
  const granted = settlement.outcome === 'answered' && settlement.answer.choice === 'once';
  const clearance = settlement.outcome === 'answered' ? (granted ? 'granted' : 'denied') : settlement.outcome;
  session.services.debugLog(`Approval ${clearance} in ${session.log.header.id}: ${call.tool} ${shown.command}`);
  return clearance;
}

function describe({ action, cwd }: GatedCall): Pick<ApprovalRequest, 'action' | 'command' | 'diff' | 'cwd'> {
  switch (action.kind) {
    case 'command':
      return { action: 'command', command: action.command, cwd: action.cwd };
    case 'write':
      return { action: 'write', command: action.paths.join('\n'), diff: action.diff, cwd };
    case 'read':
      return { action: 'read', command: action.path, cwd };
    case 'input':
      return { action: 'command', command: action.text, cwd };
    case 'inspect':
      return { action: 'read', command: '', cwd };
  }
}
