// A server's form, asked as one question for each field.
import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Question } from '../../../protocol/shapes.js';
import type { Prompts } from '../../agent/prompts.js';
import { tidy } from './results.js';

const SKIP = '(leave empty)';
const FORMATS: Record<string, [z.ZodType, string]> = {
  email: [z.email(), 'an e-mail address'],
  uri: [z.url(), 'an address such as https://example.com'],
  date: [z.iso.date(), 'a date such as 2030-01-31'],
  'date-time': [z.iso.datetime({ offset: true }), 'a time such as 2030-01-31T09:00:00Z'],
};

type Value = NonNullable<ElicitResult['content']>[string];
type Titled = { const: string; title: string }[];

/** The SDK has checked it against the protocol's kinds of field, of which this is the sum. */
interface Field {
  type: string;
  title?: string;
  description?: string;
  default?: Value;
  format?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
  enum?: string[];
  enumNames?: string[];
  oneOf?: Titled;
  items?: { enum?: string[]; anyOf?: Titled };
}

export async function elicit(
  server: string,
  params: ElicitRequest['params'],
  prompts: Pick<Prompts, 'askForWork'>,
  signal: AbortSignal,
): Promise<ElicitResult> {
  if (!('requestedSchema' in params)) return { action: 'decline' };
  const { properties, required = [] } = params.requestedSchema;
  const fields = Object.entries<Field>(properties);
  const title = `MCP server ${server} asks`;
  async function ask(question: Pick<Question, 'kind' | 'title' | 'question'>): Promise<string | null> {
    const settlement = await prompts.askForWork(question, signal);
    return settlement.outcome === 'answered' ? settlement.answer.text : null;
  }

  const wanted = tidy(fields.map(([name, field]) => field.title ?? name).join(', '), 1000);
  const offer = wanted ? `It wants: ${wanted}. Your answers go to the server. Answer it?` : 'Agree?';
  const consent = await ask({ kind: 'confirm', title, question: `${tidy(params.message, 4000)}\n\n${offer}` });
  if (consent !== 'yes') return { action: consent === null ? 'cancel' : 'decline' };

  const content: [string, Value][] = [];
  for (const [index, [name, field]] of fields.entries()) {
    const isOptional = !required.includes(name);
    const asked = { ...questionFor(name, field, isOptional), title: `${title} (${index + 1} of ${fields.length})` };
    for (let complaint = ''; ;) {
      const answer = await ask({ ...asked, question: complaint + asked.question });
      if (answer === null) return { action: 'cancel' };
      const isBlank = answer.trim() === '';
      if (field.default === undefined && isOptional && (isBlank || answer === SKIP)) break;
      const isDefault = field.default !== undefined && (isBlank || answer === defaultChoice(field));
      const read = isDefault ? { value: field.default as Value } : readAnswer(answer.trim(), field);
      if ('value' in read) {
        content.push([name, read.value]);
        break;
      }
      complaint = `That must be ${read.expects}.\n\n`;
    }
  }
  return { action: 'accept', content: Object.fromEntries(content) };
}

/** Labels, and the values that they stand for. */
function optionsOf(field: Field): Map<string, string | boolean> {
  if (field.type === 'boolean') return new Map(Object.entries({ yes: true, no: false }));
  const plain = (field.enum ?? field.items?.enum ?? []).map((value, at) => ({
    const: value,
    title: field.enumNames?.[at] ?? value,
  }));
  const options = field.oneOf ?? field.items?.anyOf ?? plain;
  return new Map(options.map((option) => [tidy(option.title, 200).replaceAll('\n', ' '), option.const]));
}

function defaultChoice(field: Field): string {
  const options = [...optionsOf(field)];
  const labels = [field.default].flat().map((value) => options.find(([, own]) => own === value)?.[0] ?? String(value));
  return `(default: ${tidy(labels.join(', '), 200).replaceAll('\n', ' ') || 'empty'})`;
}

function questionFor(name: string, field: Field, isOptional: boolean) {
  const labels = [...optionsOf(field).keys()];
  const unanswered = field.default === undefined ? isOptional && SKIP : defaultChoice(field);
  const choices = [...labels, ...(unanswered ? [unanswered] : [])];
  return {
    kind: 'clarify' as const,
    question: [tidy(field.title ?? name, 200), tidy(field.description, 1000)].filter(Boolean).join(': '),
    choices: choices.length > 0 ? choices : undefined,
    choices_only: labels.length > 0 || undefined,
    multi_select: field.type === 'array' || undefined,
  };
}

function readAnswer(answer: string, field: Field): { value: Value } | { expects: string } {
  const options = optionsOf(field);
  const labels = [...options.keys()].join(', ');
  const within = (count: number, least = -Infinity, most = Infinity) => count >= least && count <= most;
  const range = (least?: number, most?: number) =>
    (least === undefined ? '' : `, at least ${least}`) + (most === undefined ? '' : `, at most ${most}`);

  if (field.type === 'array') {
    const picked = answer.split('\n').filter((label) => label && label !== SKIP && label !== defaultChoice(field));
    const fits = picked.every((label) => options.has(label)) && within(picked.length, field.minItems, field.maxItems);
    if (fits) return { value: picked.map((label) => String(options.get(label))) };
    return { expects: `some of ${labels}${range(field.minItems, field.maxItems)}` };
  }
  if (options.size > 0) {
    const value = options.get(answer);
    return value === undefined ? { expects: `one of ${labels}` } : { value };
  }
  if (field.type !== 'string') {
    const value = answer ? Number(answer) : NaN;
    const [isKind, kind] =
      field.type === 'integer' ? [Number.isInteger, 'a whole number'] : [Number.isFinite, 'a number'];
    const fits = isKind(value) && within(value, field.minimum, field.maximum);
    return fits ? { value } : { expects: kind + range(field.minimum, field.maximum) };
  }
  const [format, words] = FORMATS[field.format ?? ''] ?? [];
  if (words && !format?.safeParse(answer).success) return { expects: words };
  const fits = within(Array.from(answer).length, field.minLength, field.maxLength);
  return fits ? { value: answer } : { expects: `text${range(field.minLength, field.maxLength)} characters long` };
}
