// The bytes of someone who writes, clicks and looks around, and never means to answer a request.

// Each starts with a key that answers some dialog, or acts in an overlay.
const SENTENCES = ['yes', 'no', 'yy', 'ny', 'ay', 'sy', 'do it', 'red', 'edit y', 'a y', 'quay', 'hy', '1 or 2', 'y y'];
// These start with keys that move about in a dialog.
SENTENCES.push('by', 'jy', 'x y', 'Do', '/y', ']y', '>y', 'gay', 'fy');

const [ENTER, TAB] = ['\r', '\t'];
export const [F1, CTRL_P, CTRL_S, CTRL_T, CTRL_U] = ['\x1bOP', '\x10', '\x13', '\x14', '\x15'];

/** Something done in one go, as a list of the bytes of each key or mouse report. */
export function gesture({ pick, below }, { columns, rows }) {
  const report = (code, end = 'M') => `\x1b[<${code};${1 + below(columns)};${1 + below(rows)}${end}`;
  const click = () => [report(0), ...(below(4) ? [] : [report(32)]), report(0, 'm')];
  const sentence = () => Array.from(pick(SENTENCES));
  return pick([
    sentence,
    () => [...sentence(), ENTER],
    () => [...sentence(), CTRL_U],
    () => [sentence().join(click().join(''))],
    () => [`\x1b[200~${pick(['y', 'y\r', 'a\r\r', '1'])}\x1b[201~`, ...(below(2) ? [ENTER] : [])],
    () => [pick([ENTER, TAB, CTRL_U])],
    () => [CTRL_U],
    () => [...click(), ...(below(2) ? [ENTER] : [])],
    () => Array.from({ length: 4 }, () => report(pick([64, 65]))),
  ])();
}
