// The far side's grep knows another kind of pattern, so it only picks the files that may match, by their plain text.

const PIECE =
  /\\(?:[pPxuU]\{[^}]*\}|.)|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^[\]\\])*\]|\((?:\?(?:P?<\w+>|<?[=!]|[a-zA-Z-]*:?))?|\{[\d, ]*\}|./gsu;
/** What follows these is not what it seems. */
const UNCLEAR = /^(\\[^bBdDwWsSAznrt\W]$|\[$|\{$|\(\?$|\(\?.*x)/;

export interface RequiredText {
  /** Each match holds one of these. */
  texts: string[];
  ignoresCase: boolean;
}

/** Undefined where nothing is sure to be there. */
export function requiredText(pattern: string): RequiredText | undefined {
  const pieces = pattern.match(PIECE) ?? [];
  if (pieces.some((piece) => UNCLEAR.test(piece))) return undefined;
  const ignoresCase = pieces.some((piece) => /^\(\?[a-zA-Z-]*i/.test(piece));
  const plainOf = (piece: string) => {
    const char = /^(?:\\([^\w<>])|([^\\.^$[({*+?|)]))$/su.exec(piece)?.slice(1).join('');
    return char && char >= ' ' && !(ignoresCase && char > '~') ? char : undefined;
  };
  const isOptional = () => /^[*?{]/.test(pieces[0] ?? '');

  /** Takes pieces up to the end of a group. */
  function ofAlternatives(): string[] | undefined {
    const branches: (string[] | undefined)[] = [];
    let choices: string[][] = [];
    let run = '';
    for (;;) {
      const piece = pieces.shift() ?? ')';
      const plain = isOptional() ? undefined : plainOf(piece);
      run += plain ?? '';
      if (plain) continue;
      if (run) choices.push([run]);
      run = '';
      const inner = piece.startsWith('(') ? ofAlternatives() : undefined;
      if (inner && !isOptional() && !/[=!]$/.test(piece)) choices.push(inner);
      if (piece !== '|' && piece !== ')') continue;
      branches.push(choices.sort((one, other) => shortestOf(other) - shortestOf(one))[0]);
      choices = [];
      if (piece === ')') return branches.every((texts) => texts !== undefined) ? branches.flat() : undefined;
    }
  }

  const texts = ofAlternatives();
  return texts && pieces.length === 0 ? { texts, ignoresCase } : undefined;
}

const shortestOf = (texts: string[]) => Math.min(...texts.map(({ length }) => length));
