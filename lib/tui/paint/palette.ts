// The colours of each theme, and what becomes of them on a terminal that has fewer.

export type ColorName = 'red' | 'green' | 'amber' | 'blue' | 'magenta' | 'cyan';

/** How many colours the terminal shows. */
export type ColorDepth = 0 | 16 | 256 | 16_777_216;

/** Its code among the 16 basic colours; then, if it is not simply that one, its number of 256 and its true colour. */
type Color = readonly [basic: number, indexed?: number, rgb?: number];

/** Behind the changed lines of a diff, and behind the words that changed in them. */
export type TintName = 'added' | 'removed' | 'addedWord' | 'removedWord';

const DARK_TINTS = {
  added: [0, 22, 0x15301f],
  removed: [0, 52, 0x3a1b20],
  addedWord: [0, 28, 0x236b3b],
  removedWord: [0, 124, 0x8a2b34],
} as const;

interface Palette {
  summary: string;
  colors: Record<ColorName, Color> & { text?: Color; grey?: Color };
  /** Absent, the terminal's own stays. */
  background?: Color;
  /** Only for a known background, and from 256 colours on. */
  tints?: Record<TintName, Color>;
  neverDims?: boolean;
}

const BY_NAME = {
  default: {
    summary: "The terminal's own colours, on dark or light",
    // The basic yellow cannot be read on white, nor the basic blue on black.
    colors: { red: [31], green: [32], amber: [33, 136, 0xb87608], blue: [94, 33, 0x2f81f7], magenta: [35], cyan: [36] },
  },
  dark: {
    summary: 'Soft colours for a dark background',
    colors: {
      red: [91, 210, 0xf47f86],
      green: [92, 114, 0x8fd18a],
      amber: [93, 179, 0xe8b866],
      blue: [94, 111, 0x82aaff],
      magenta: [95, 183, 0xc9a0f0],
      cyan: [96, 80, 0x66cdd6],
      grey: [90, 246, 0x8d95a3],
    },
    tints: DARK_TINTS,
  },
  light: {
    summary: 'Deep colours for a light background',
    colors: {
      red: [31, 124, 0xbf2233],
      green: [32, 22, 0x1b7334],
      amber: [35, 94, 0x955800],
      blue: [34, 26, 0x1a5fc8],
      magenta: [35, 91, 0x803bb8],
      cyan: [34, 24, 0x086d80],
      grey: [90, 242, 0x656c76],
    },
    tints: {
      added: [0, 194, 0xe6fbea],
      removed: [0, 224, 0xffeeed],
      addedWord: [0, 157, 0xa6eab6],
      removedWord: [0, 217, 0xffbdbb],
    },
  },
  'high-contrast': {
    summary: 'Bright on black, with nothing dimmed',
    colors: {
      red: [91, 217, 0xff9c9c],
      green: [92, 83, 0x5fff5f],
      amber: [93, 226, 0xffff00],
      blue: [96, 153, 0xafd7ff],
      magenta: [95, 219, 0xffafff],
      cyan: [96, 51, 0x00ffff],
      text: [97, 231, 0xffffff],
    },
    background: [30, 16, 0x000000],
    tints: DARK_TINTS,
    neverDims: true,
  },
} satisfies Record<string, Palette>;

export type ThemeName = keyof typeof BY_NAME;

export const PALETTES: Record<ThemeName, Palette> = BY_NAME;

export const THEME_NAMES = Object.keys(PALETTES) as ThemeName[];

export function findTheme(name: string | undefined): ThemeName | undefined {
  return THEME_NAMES.find((theme) => theme === name?.toLowerCase());
}

/** The parameters of the escape sequence that sets it; empty where there is nothing to set. */
export function colorCode(color: Color | undefined, depth: ColorDepth, layer: 'text' | 'background'): string {
  if (!color || depth === 0) return '';
  const [basic, indexed, rgb] = color;
  const shift = layer === 'background' ? 10 : 0;
  if (depth > 256 && rgb !== undefined) return `${38 + shift};2;${rgb >> 16};${(rgb >> 8) & 255};${rgb & 255}`;
  return depth >= 256 && indexed !== undefined ? `${38 + shift};5;${indexed}` : String(basic + shift);
}
