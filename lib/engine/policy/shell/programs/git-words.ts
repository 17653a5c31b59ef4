import { setOf } from '../../survey.js';

export const GLOBALS_WITH_VALUE = setOf('-C -c --git-dir --work-tree --namespace --config-env');
const SAFE_GLOBALS = setOf('--no-pager -P --no-optional-locks --literal-pathspecs --no-replace-objects --version');
const SAFE_SETTING = /^(color\.\w+=\w+|core\.quotepath=\w+|core\.pager=cat)$/i;

/** `value` is the word after an option that takes one. */
export const isSafeGlobal = (option: string, value = '') =>
  option === '-c' ? SAFE_SETTING.test(value) : SAFE_GLOBALS.has(option);

/** Parts git's arguments at the subcommand. `isPlain` says that what precedes it can at most choose a folder. */
export function splitGit<Word extends { value: string }>(args: Word[], otherSettings?: RegExp) {
  const folders: Word[] = [];
  let isPlain = true;
  let at = 0;
  for (let arg = args[at]; arg?.value.startsWith('-'); arg = args[++at]) {
    const value = GLOBALS_WITH_VALUE.has(arg.value) ? args[++at] : undefined;
    if (arg.value === '-C' && value) folders.push(value);
    else if (arg.value !== '-c' || !otherSettings?.test(value?.value ?? ''))
      isPlain &&= isSafeGlobal(arg.value, value?.value);
  }
  return { globals: args.slice(0, at), folders, isPlain, verb: args[at]?.value ?? 'version', rest: args.slice(at + 1) };
}
