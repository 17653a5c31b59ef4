import { forEachChild, parse } from 'unbash';
import type * as Bash from 'unbash';
import type { Span } from '../situation.js';
import { valuesOf, type Arg, type Survey } from '../survey.js';
import { flagNode, type Context, type Located, type Walker } from './context.js';
import { checkDownloads } from './programs/dangers.js';
import { checkArithmetic, inspectChildren } from './expansions.js';
import { checkRedirects } from './redirects.js';
import { always, assign, either, isPrivateVariable, isSettled, merge } from './scope.js';
import type { Outcome, Scope, Spot } from './scope.js';
import { checkSimpleCommand } from './simple-command.js';
import { checkConditional } from './conditionals.js';
import { expandWord } from './words.js';

const MAX_LENGTH = 128 * 1024;
const MAX_DEPTH = 100;
const MAX_STEPS = 30_000;
/** Past this much work, a loop's variable counts as unknown instead of taking each value in turn. */
const MAX_STEPS_TO_UNROLL = 4000;

class TooComplex extends Error {}

/** Adds to the survey all that a bash script may do when started in `cwd`. */
export function surveyShell(text: string, cwd: string | undefined, survey: Survey): void {
  const walker = new ScriptWalker(text);
  const locate = ({ pos, end }: Located): Span => [pos, end];
  const context: Context = { survey, walker, locate, parent: undefined, stdin: undefined, depth: 0 };
  try {
    if (text.length > MAX_LENGTH) throw new TooComplex();
    if (/[\0\x01\x7f]/.test(text)) survey.flag('opaque', 'Holds control characters that bash treats oddly.', {});
    walker.script(parse(text), { cwds: [cwd], variables: new Map() }, context);
    checkDownloads(survey);
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    // What was not read to the end may hide something that even a bypass must not run.
    survey.risks.push({ kind: 'floor', reason: 'Is too long or too deeply nested to check; split it up.' });
  }
}

type Node = Bash.Statement['command'] | Bash.CompoundList;

const spotsOf = ({ cwds, variables }: Scope): Spot[] => cwds.map((cwd) => ({ cwd, variables }));

class ScriptWalker implements Walker {
  private steps = 0;
  /** The scopes from which the current script or loop may have been left early. */
  private jumps: Scope | undefined;

  constructor(private readonly text: string) {}

  step({ depth }: Context, cost = 1): void {
    this.steps += cost;
    if (this.steps > MAX_STEPS || depth > MAX_DEPTH) throw new TooComplex();
  }

  mayJump(scope: Scope): void {
    this.jumps = this.jumps ? merge(this.jumps, scope) : scope;
  }

  script(script: Bash.ParsedScript, scope: Scope, context: Context): Outcome {
    for (const { message } of script.errors ?? []) {
      if (/nesting|depth/i.test(message)) throw new TooComplex();
      flagNode(context, 'opaque', `Is not valid bash (${message}), so it cannot be checked.`, script);
    }
    let outcome = always(scope);
    // A failed expansion abandons its line, and bash goes on with the next.
    for (const statement of script.commands) {
      outcome = this.statement(statement, this.orJumped(either(outcome)), context);
    }
    return outcome;
  }

  substitution(script: Bash.ParsedScript | undefined, holder: Located, scope: Scope, context: Context): void {
    if (!script) throw new TooComplex();
    const locate = script.source === undefined ? context.locate : () => context.locate(holder);
    this.inSubshell(() => this.script(script, scope, { ...context, locate }));
  }

  payload(words: Arg[], scope: Scope, context: Context): Outcome {
    const text = valuesOf(words).join(' ');
    if (text.length > MAX_LENGTH) throw new TooComplex();
    const span: Span = [words[0]?.span[0] ?? 0, words.at(-1)?.span[1] ?? 0];
    const offset = this.text.slice(...span).indexOf(text);
    const start = span[0] + offset;
    const locate = ({ pos, end }: Located): Span => (offset < 0 ? span : [start + pos, start + end]);
    return this.script(parse(text), scope, { ...context, locate });
  }

  private orJumped(scope: Scope): Scope {
    return this.jumps ? merge(scope, this.jumps) : scope;
  }

  private inSubshell<Result>(walk: () => Result): Result {
    const outer = this.jumps;
    this.jumps = undefined;
    const result = walk();
    this.jumps = outer;
    return result;
  }

  private statement({ command, background }: Bash.Statement, scope: Scope, context: Context): Outcome {
    if (!background) return this.node(command, scope, context);
    this.inSubshell(() => this.node(command, scope, context));
    return always(scope);
  }

  private node(node: Node, scope: Scope, outer: Context): Outcome & { output?: string | undefined } {
    const context = { ...outer, depth: outer.depth + 1 };
    this.step(context);
    const inspect = (child: Bash.SyntaxNode) => spotsOf(scope).forEach((spot) => inspectChildren(child, spot, context));

    switch (node.type) {
      case 'Command':
        return spotsOf(scope)
          .map((spot) => checkSimpleCommand(node, spot, context))
          .reduce((a, b) => ({ ...a, ok: merge(a.ok, b.ok), failed: merge(a.failed, b.failed) }));
      case 'CompoundList':
        return node.commands.reduce((last, next) => this.statement(next, either(last), context), always(scope));
      case 'AndOr':
        return node.commands.reduce((last: Outcome, command, at) => {
          const operator = node.operators[at - 1];
          const next = this.node(command, operator === '||' ? last.failed : last.ok, context);
          if (operator === '&&') return { ok: next.ok, failed: merge(last.failed, next.failed) };
          return operator ? { ok: merge(last.ok, next.ok), failed: next.failed } : next;
        }, always(scope));
      case 'Pipeline':
        return this.pipeline(node, scope, context);
      case 'BraceGroup':
        return this.node(node.body, scope, context);
      case 'Subshell':
        this.inSubshell(() => this.node(node.body, scope, context));
        return always(scope);
      case 'Redirected': {
        const [stdin] = spotsOf(scope).map((spot) => checkRedirects(node.redirects, spot, context));
        const { ok, failed } = this.node(node.command, scope, { ...context, stdin });
        return { ok, failed: merge(failed, scope) };
      }
      case 'If': {
        const ends = [];
        let untaken = scope;
        for (const branch of [node, ...node.elif]) {
          const clause = this.node(branch.clause, untaken, context);
          ends.push(either(this.node(branch.then, clause.ok, context)));
          untaken = clause.failed;
        }
        return always(ends.reduce(merge, node.else ? either(this.node(node.else, untaken, context)) : untaken));
      }
      case 'Case':
        inspect(node.word);
        // Each item may also be reached by falling through from the one before.
        for (const item of node.items) {
          item.pattern.forEach(inspect);
          scope = merge(scope, either(this.node(item.body, scope, context)));
        }
        return always(scope);
      case 'While':
        return this.loop(scope, (start) => {
          const tested = either(this.node(node.clause, start, context));
          return merge(tested, either(this.node(node.body, tested, context)));
        });
      case 'For':
      case 'Select':
        return this.forEach(node, scope, context);
      case 'ArithmeticFor':
        flagNode(context, 'unresolved', 'Loops with arithmetic, which cannot be followed.', node);
        for (const part of [node.initialize, node.test, node.update]) if (part) this.arithmetic(part, scope, context);
        return this.loop(scope, (start) => either(this.node(node.body, start, context)));
      case 'ArithmeticCommand':
        for (const spot of spotsOf(scope)) checkArithmetic(node.body, node, spot, context);
        inspect(node);
        return always(scope);
      case 'TestCommand':
        for (const spot of spotsOf(scope)) checkConditional(node, spot, context);
        return always(scope);
      case 'Function':
        if (forksItself(node.name.value, node.body, false)) flagNode(context, 'floor', 'Is a fork bomb.', node);
        flagNode(context, 'unresolved', 'Defines a function, which can stand in for any program.', node);
        return always(merge(scope, either(this.node(node.body, scope, context))));
      case 'Coproc':
        flagNode(context, 'unresolved', 'Starts a coprocess, which cannot be followed.', node);
        if (node.name) inspect(node.name);
        this.inSubshell(() => this.node(node.body, scope, context));
        return always(scope);
    }
  }

  private arithmetic(expression: Bash.ArithmeticExpression, scope: Scope, context: Context): void {
    const group = { type: 'ArithmeticGroup', pos: expression.pos, end: expression.end, expression } as const;
    for (const spot of spotsOf(scope)) inspectChildren(group, spot, context);
  }

  private pipeline({ commands }: Bash.Pipeline, scope: Scope, context: Context): Outcome {
    // Alone, behind `!` or `time`, a command runs in this shell.
    if (commands.length === 1 && commands[0]) return always(either(this.node(commands[0], scope, context)));
    let { stdin } = context;
    for (const command of commands) {
      stdin = this.inSubshell(() => this.node(command, scope, { ...context, stdin })).output;
    }
    return always(scope);
  }

  /** Walks a loop's body until another round could teach nothing new. */
  private loop(start: Scope, round: (scope: Scope) => Scope): Outcome {
    for (let scope = start; ;) {
      const next = this.orJumped(merge(scope, round(scope)));
      if (isSettled(scope, next)) return always(next);
      scope = next;
    }
  }

  private forEach(node: Bash.For | Bash.Select, start: Scope, context: Context): Outcome {
    const name = node.name.value;
    if (!isPrivateVariable(name, context.survey.situation.env)) {
      flagNode(context, 'unresolved', `Sets ${name}, which can change what later commands do.`, node.name);
    }
    const round = (scope: Scope, value?: string) =>
      either(this.node(node.body, { ...scope, variables: assign(scope.variables, name, value) }, context));
    const items = spotsOf(start).flatMap((spot) => node.wordlist?.flatMap((word) => expandWord(word, spot, context)));
    const values = new Set(items.map((item) => (item?.known && node.type === 'For' ? item.value : undefined)));
    // The order of the values is not relied on, since that of a wildcard's matches depends on the locale.
    return this.loop({ ...start, variables: assign(start.variables, name) }, (scope) => {
      let end = scope;
      for (const value of values.size > 0 ? values : [undefined]) {
        if (this.steps > MAX_STEPS_TO_UNROLL) return merge(end, round(scope));
        end = merge(end, round(scope, value));
      }
      return end;
    });
  }
}

function forksItself(name: string, node: Bash.SyntaxNode, forked: boolean): boolean {
  if (node.type === 'Command') return forked && node.name?.value === name;
  const forks = forked || node.type === 'Pipeline' || (node.type === 'Statement' && node.background === true);
  let found = false;
  forEachChild(node, (child) => {
    found ||= forksItself(name, child, forks);
  });
  return found;
}
