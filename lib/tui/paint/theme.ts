// Every style of the screen, in terms of the palette. Each must still stand out, or not need to, without its colour.
import { colorCode, PALETTES, type ColorDepth, type ColorName, type ThemeName, type TintName } from './palette.js';

const BOLD = '1';
const DIM = '2';
const ITALIC = '3';
const UNDERLINE = '4';
const INVERSE = '7';
const STRUCK = '9';

const RED = 'red';
const GREEN = 'green';
const CYAN = 'cyan';
const AMBER = 'amber';
const MAGENTA = 'magenta';

interface Look {
  attributes?: string[];
  color?: ColorName;
  /** Takes the place of the rest where the theme has tints. */
  tinted?: Look & { tint: TintName };
}

const CODE = {
  codeKeyword: { color: MAGENTA },
  codeString: { color: GREEN },
  codeLiteral: { color: AMBER },
  codeName: { color: CYAN },
  codeComment: { attributes: [DIM, ITALIC] },
} satisfies Record<string, Look>;

type Change = 'added' | 'removed';
type Ink = keyof typeof CODE | 'plain';

/** With no tint to tell them apart, a removed line is red throughout, and an added one green between its colours. */
function changeLooks<Tint extends Change>(tint: Tint, color: ColorName) {
  const inks = Object.entries<Look>({ plain: {}, ...CODE }).map(([ink, look]) => {
    return [`${tint} ${ink}`, { color: (tint === 'added' && look.color) || color, tinted: { ...look, tint } }];
  });
  return Object.fromEntries([
    ...inks,
    [`${tint}Sign`, { attributes: [BOLD], color, tinted: { attributes: [BOLD], color, tint } }],
    [`${tint}Word`, { attributes: [INVERSE], color, tinted: { tint: `${tint}Word` } }],
  ]) as Record<`${Tint}${` ${Ink}` | 'Sign' | 'Word'}`, Look>;
}

const OUTPUT_COLORS = {
  uncolored: undefined,
  red: RED,
  green: GREEN,
  yellow: AMBER,
  blue: 'blue',
  magenta: MAGENTA,
  cyan: CYAN,
} as const;
const OUTPUT_FONTS = { regular: [], bold: [BOLD], dim: [DIM], inverse: [INVERSE] };

/** A command's output takes the theme's shade of each colour, so that it can be read on the theme's background. */
const OUTPUT = Object.fromEntries(
  Object.entries(OUTPUT_COLORS).flatMap(([name, color]) => {
    return Object.entries(OUTPUT_FONTS).map(([font, attributes]) => [`${name} ${font}`, { attributes, color }]);
  }),
) as Record<`${keyof typeof OUTPUT_COLORS} ${keyof typeof OUTPUT_FONTS}`, Look>;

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
  emphasis: { attributes: [ITALIC] },
  strongEmphasis: { attributes: [BOLD, ITALIC] },
  struck: { attributes: [DIM, STRUCK] },
  link: { attributes: [UNDERLINE], color: CYAN },
  code: { color: CYAN },
  /** Indents and lines beside text, which are neither searched nor copied. */
  guide: { attributes: [DIM] },
  /** Has no text. It ends a row whose last word goes on in the next. */
  unbroken: {},
  ...CODE,
  ...changeLooks('added', GREEN),
  ...changeLooks('removed', RED),
  found: { attributes: [INVERSE] },
  foundCurrent: { attributes: [BOLD, UNDERLINE, INVERSE], color: AMBER },
  selection: { attributes: [INVERSE] },
  ...OUTPUT,
} satisfies Record<string, Look>;

export type Style = keyof typeof THEME;

/** A cell holds its style as an index into this list. */
export const STYLES = Object.keys(THEME) as Style[];

/** The style of code on a line of a diff. */
export function onTint(change: Change | undefined, style: Style): Style {
  return change ? `${change} ${style in CODE ? (style as Ink) : 'plain'}` : style;
}

/** The escape sequence of each of `STYLES`. */
export function styleSequences(theme: ThemeName, depth: ColorDepth): string[] {
  const { colors, background, tints, neverDims } = PALETTES[theme];
  return Object.values<Look>(THEME).map((look) => {
    const tinted = tints && depth >= 256 ? look.tinted : undefined;
    const { attributes = [], color } = tinted ?? look;
    const behind = tinted ? tints?.[tinted.tint] : background;
    // Terminals dim by very different amounts, so a theme that knows its background has a grey of its own.
    const grey = attributes.includes(DIM) && !color && depth >= 256 ? colors.grey : undefined;
    const kept = grey || neverDims ? attributes.filter((attribute) => attribute !== DIM) : attributes;
    const foreground = color ? colors[color] : (grey ?? colors.text);
    const codes = [...kept, colorCode(foreground, depth, 'text'), colorCode(behind, depth, 'background')];
    return `\x1b[${['0', ...codes.filter(Boolean)].join(';')}m`;
  });
}
