// A script in place of a model. It keeps no state: each step follows from the conversation, as a real model's would.
import { BUGGY_LINE, FIXED_LINE, SOURCE_PATH } from './project.js';
import { AGAIN, lastResult, latestTurn, stopped, type Result, type Step } from './script.js';
import { nextTaskStep } from './tasks.js';
import type { Message, Model, StreamOptions } from '../model.js';
import type { ReplyBlock } from '../../store/sessions/blocks.js';
import { pause } from '../../../base/waiting.js';

export { DEMO_FILES } from './project.js';

const WORD_MS = 22;
const TASKS = 'To see several sessions at once, press Alt+A: three tasks are ready there.';
const NEXT = 'To work with a real model, quit with Ctrl+D and run `hermes-tui` in a project of your own.';

export function demoModel(): Model {
  return {
    id: 'scripted-demo',
    contextWindow: 200_000,
    async stream({ messages }, options) {
      const { thought, text, calls = [] } = nextTaskStep(messages) ?? nextStep(messages);
      const content: ReplyBlock[] = [];
      if (thought) {
        await spellOut(thought, 'thinking', content.length, options);
        content.push({ type: 'thinking', text: thought, signature: '' });
      }
      await spellOut(text, 'text', content.length, options);
      content.push({ type: 'text', text });
      for (const call of calls)
        content.push({ type: 'tool_call', id: `demo_${messages.length}_${call.name}`, ...call });
      const stopReason = calls.length > 0 ? 'tool_use' : 'end';
      const usage = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
      return { content, stopReason, providerReason: stopReason, usage, model: this.id };
    },
  };
}

async function spellOut(text: string, kind: 'text' | 'thinking', block: number, options: StreamOptions) {
  for (const word of text.split(/(?<=\s)/)) {
    await pause(WORD_MS, options.signal);
    options.onEvent({ type: kind, block, text: word });
  }
}

function nextStep(messages: Message[]): Step {
  const turn = latestTurn(messages);
  const tested = lastResult(turn, 'terminal');
  if (tested) return afterTests(tested);
  const patched = lastResult(turn, 'patch');
  if (patched) return afterPatch(patched);
  const read = lastResult(turn, 'read_file');
  if (read) return afterReading(read);
  if (passedTests(lastResult(messages, 'terminal'))) {
    return { text: `I am only a script, and that fix was all I know. ${NEXT}` };
  }
  return lookAround(messages.some(({ role }) => role === 'tool'));
}

// Every turn starts by reading, since an interrupted edit may or may not have been made.
function lookAround(hasLookedBefore: boolean): Step {
  const calls = [
    { name: 'search_files', input: { pattern: 'total\\(cart' } },
    { name: 'read_file', input: { path: SOURCE_PATH } },
  ];
  if (hasLookedBefore) return { text: 'As a script I can only go on with the fix. Let me see where it stands.', calls };
  return {
    thought: 'First find what the tests expect, then read the code they call.',
    text: 'I am a script, not a model, but the tools and approvals are real. Let me look at the failing test.',
    calls,
  };
}

function afterReading(read: Result): Step {
  if (read.isError) return stopped(`I could not read \`${SOURCE_PATH}\`.`, read);
  if (read.text.includes(FIXED_LINE)) return runTests('The fix is in place. Now the tests.');
  if (!read.text.includes(BUGGY_LINE)) {
    return { text: `\`${SOURCE_PATH}\` has changed in a way that my script does not cover. ${NEXT}` };
  }
  return {
    thought: '10% off 2000 should be 1800. This gives 1990.',
    text: 'Found it: `total` subtracts `percentOff` as if it were cents. It should take off that share of the price.',
    calls: [{ name: 'patch', input: { path: SOURCE_PATH, old_string: BUGGY_LINE, new_string: FIXED_LINE } }],
  };
}

function afterPatch(patched: Result): Step {
  if (patched.isError) return stopped('The edit was not made, so the test still fails.', patched);
  return runTests('Now the tests, to be sure.');
}

function runTests(text: string): Step {
  return { text, calls: [{ name: 'terminal', input: { command: 'node --test' } }] };
}

function afterTests(tested: Result): Step {
  const passed = passedTests(tested);
  if (passed) {
    return {
      text: `Fixed: all ${passed} tests pass. \`total\` in \`${SOURCE_PATH}\` now takes off a percentage.\n\n${TASKS}\n\n${NEXT}`,
    };
  }
  const failed = tally(tested, 'fail');
  if (failed) return { text: `The edit is made, but the tests still fail (${failed} of them). ${AGAIN}` };
  return stopped('The edit is made, but it is untested: the tests gave no result.', tested);
}

/** How many passed, provided that none failed. */
function passedTests(result: Result | undefined): number | undefined {
  return result && !result.isError && tally(result, 'fail') === 0 ? tally(result, 'pass') : undefined;
}

/** Reads the summary of `node --test`, in either of its formats. */
function tally({ text }: Result, outcome: 'pass' | 'fail'): number | undefined {
  const count = new RegExp(`[#ℹ] ${outcome} (\\d+)`).exec(text)?.[1];
  return count === undefined ? undefined : Number(count);
}
