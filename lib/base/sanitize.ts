// Untrusted text must stay text: nothing that leaves here can move the cursor or change the terminal.

const CONTROL_STRING = String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d\x9e\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?`;
const CONTROL_SEQUENCE = String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]?`;
const SHORT_ESCAPE = String.raw`\x1b[ -/]*[0-~]?`;
const CONTROL_CHARACTER = String.raw`[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]`;
const UNSAFE = new RegExp([CONTROL_STRING, CONTROL_SEQUENCE, SHORT_ESCAPE, CONTROL_CHARACTER].join('|'), 'g');

/** Drops escape sequences, bidirectional overrides and every control character but tab and line feed. */
export function sanitize(text: string): string {
  return text.replace(UNSAFE, '');
}

/** For titles, summaries and error lines. */
export function oneLine(text: string): string {
  return sanitize(text).replace(/\s+/g, ' ').trim();
}

/** For text that the user must judge: hides nothing, and spells out whatever would draw as nothing or as a space. */
export function reveal(text: string): string {
  // Not a constant: such a pattern is slow to make, and the first frame has no use for it.
  return text.replace(/(?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}
