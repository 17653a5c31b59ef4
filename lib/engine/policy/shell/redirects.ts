import type { HereDoc, Redirect, Redirection } from 'unbash';
import { pathOf } from '../survey.js';
import { flagNode, type Context } from './context.js';
import { checkDeviceWrite } from './programs/dangers.js';
import { checkLiteral, inspectChildren } from './expansions.js';
import type { Spot } from './scope.js';
import { expandValue, expandWord } from './words.js';

/** Judges redirections, and returns the text that they put on standard input, if they spell it out. */
export function checkRedirects(redirects: readonly Redirection[], spot: Spot, context: Context): string | undefined {
  let stdin = context.stdin;
  for (const redirect of redirects) {
    const { descriptor } = redirect;
    // Through /dev/stdout, a file that was opened for reading there could be opened again for writing.
    const misplaced =
      descriptor?.type === 'FileDescriptor' && descriptor.value !== 0 && redirect.operator.startsWith('<');
    if (misplaced || descriptor?.type === 'FileDescriptorVariable') flagDescriptor(redirect, context);

    if (redirect.type === 'HereDoc') stdin = checkHereDoc(redirect, spot, context);
    else if (redirect.type === 'Redirect') checkFile(redirect, spot, context);
    else if (redirect.target) stdin = expandValue(redirect.target, spot, context) ?? redirect.target.value;
  }
  return stdin;
}

function flagDescriptor(redirect: Redirection, context: Context): void {
  flagNode(context, 'unresolved', 'Rearranges file descriptors in a way that cannot be followed.', redirect);
}

function checkHereDoc(doc: HereDoc, spot: Spot, context: Context): string {
  const { body, delimiter } = doc;
  // Bash joins continued lines before it looks for the end, and it has its own ways with odd delimiters.
  const continued = !delimiter?.quoted && body.text.includes('\\\n');
  if (continued || !doc.closing || !/^[\w'"\\. -]+$/.test(delimiter?.text ?? '')) {
    flagNode(context, 'unresolved', 'Has a here-document whose end is not certain.', doc);
  }
  if (delimiter?.quoted) return body.text;
  if (body.parts) inspectChildren(body, spot, context);
  else checkLiteral(body, context);
  return body.text;
}

function checkFile(redirect: Redirect, spot: Spot, context: Context): void {
  const { operator, target } = redirect;
  const { survey } = context;
  if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target?.text ?? '')) {
    if (!/^[12-]$/.test(target?.text ?? '') || operator === '<&') flagDescriptor(redirect, context);
    return;
  }
  // Bash expands the target of `>&` twice.
  if (operator.endsWith('&') && !/^[\w./-]+$/.test(target?.text ?? '')) flagDescriptor(redirect, context);

  const origin = { span: context.locate(redirect), command: context.parent };
  for (const arg of target ? expandWord(target, spot, context) : []) {
    const path = pathOf(arg, spot.cwd);
    if (path === undefined) {
      survey.flag('unresolved', 'Redirects to or from a file that is not known beforehand.', origin);
    } else if (/^\/dev\/(tcp|udp)\//.test(path)) survey.flag('opaque', 'Opens a network connection.', origin);
    else {
      if (operator.startsWith('<')) survey.read(path, 'content', origin);
      if (operator === '<') continue;
      checkDeviceWrite(path, origin, survey);
      survey.write(path, origin);
    }
  }
}
