// Every colour of the screen. Text and background stay the terminal's own, so dark and light both work.

const BOLD = '1';
const DIM = '2';
const ITALIC = '3';
const UNDERLINE = '4';
const INVERSE = '7';

const RED = '31';
const GREEN = '32';
const CYAN = '36';
// The palette's yellow cannot be read on white.
const AMBER = '38;5;172';

interface Look {
  attributes?: string[];
  color?: string;
}

const THEME = {
  plain: {},
  strong: { attributes: [BOLD] },
  muted: { attributes: [DIM] },
  thinking: { attributes: [DIM, ITALIC] },
  accent: { color: CYAN },
  heading: { attributes: [BOLD], color: CYAN },
  good: { color: GREEN },
  bad: { color: RED },
  warning: { color: AMBER },
  attention: { attributes: [BOLD], color: AMBER },
  danger: { attributes: [BOLD], color: RED },
  flagged: { attributes: [BOLD, UNDERLINE], color: AMBER },
  flaggedDanger: { attributes: [BOLD, UNDERLINE], color: RED },
  infoBadge: { attributes: [INVERSE], color: CYAN },
  attentionBadge: { attributes: [INVERSE], color: AMBER },
  dangerBadge: { attributes: [INVERSE], color: RED },
} satisfies Record<string, Look>;

export type Style = keyof typeof THEME;

/** A cell holds its style as an index into this list. */
export const STYLES = Object.keys(THEME) as Style[];

/** The escape sequence of each of `STYLES`. */
export function styleSequences(useColor: boolean): string[] {
  return Object.values<Look>(THEME).map(({ attributes = [], color }) => {
    return `\x1b[${['0', ...attributes, ...(useColor && color ? [color] : [])].join(';')}m`;
  });
}
