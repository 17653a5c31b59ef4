import { COUNT, type Setting, SIZE, SWITCH } from '../kinds.js';

export const GUARDRAIL_SETTINGS = {
  'tool_loop_guardrails.warnings_enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'Tell the model when its calls go round in circles.',
  },
  'tool_loop_guardrails.hard_stop_enabled': {
    ...SWITCH,
    fallback: false,
    summary: 'End such a turn even while you watch.',
  },
  'tool_loop_guardrails.non_interactive_hard_stop_enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'End such a turn where nobody watches, as in one-shot mode, cron and cards.',
  },
  'tool_loop_guardrails.warn_after.exact_failure': {
    ...SIZE,
    fallback: 2,
    summary: 'Failures of the very same call before a warning.',
  },
  'tool_loop_guardrails.warn_after.same_tool_failure': {
    ...SIZE,
    fallback: 3,
    summary: 'Rounds in a row in which one tool only failed, before a warning.',
  },
  'tool_loop_guardrails.warn_after.idempotent_no_progress': {
    ...SIZE,
    fallback: 2,
    summary: 'Times that a read gives the same result before a warning.',
  },
  'tool_loop_guardrails.hard_stop_after.exact_failure': {
    ...SIZE,
    fallback: 5,
    summary: 'Failures of the very same call before a stop.',
  },
  'tool_loop_guardrails.hard_stop_after.same_tool_failure': {
    ...SIZE,
    fallback: 8,
    summary: 'Rounds in a row in which one tool other than the terminal only failed, before a stop.',
  },
  'tool_loop_guardrails.hard_stop_after.idempotent_no_progress': {
    ...SIZE,
    fallback: 5,
    summary: 'Times that a read gives the same result before a stop. A cycle of calls gets twice as many laps.',
  },
  'tool_loop_guardrails.loop_caps.max_web_searches': {
    ...COUNT,
    fallback: 50,
    summary: 'Web searches in one turn; 0 is unlimited.',
  },
  'tool_loop_guardrails.loop_caps.max_subagents': {
    ...COUNT,
    fallback: 50,
    summary: 'Subagent tasks in one turn; 0 is unlimited.',
  },
} satisfies Record<string, Setting>;
