// The colours of a command's output, as ranges of its plain text. No escape sequence leaves the engine.
import type { ColorRun } from '../../protocol/values.js';

const SGR = /\x1b\[([\d;:]*)m/;
const MOST_RUNS = 3000;
/** In the order of their codes. Black and white would vanish on one background or the other. */
const BASIC = [null, 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', null] as const;

type Color = ColorRun[2];

export const hasColors = (raw: string) => raw.includes('\x1b[') && SGR.test(raw);

/** The basic colour with the same strong channels, and none for a grey. */
function nearest(channels: number[]): Color {
  const [least, most] = [Math.min(...channels), Math.max(...channels)];
  if (most - least < most / 4) return null;
  return BASIC[channels.reduce((code, level, bit) => code + (level > (least + most) / 2 ? 1 << bit : 0), 0)] ?? null;
}

/** Takes what follows a 38 or a 48 from `codes`. */
function takeColor(codes: number[]): Color {
  if (codes.shift() === 2) return nearest(codes.splice(0, 3));
  const index = codes.shift() ?? 0;
  if (index < 16) return BASIC[index % 8] ?? null;
  return index < 232 ? nearest([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6)) : null;
}

/** What the terminal would be writing with. */
class Pen {
  private color: Color = null;
  private behind: Color = null;
  private weight: 'bold' | 'dim' | null = null;
  private isGrey = false;
  private isInverse = false;

  set(parameters: string): void {
    for (const codes = parameters.split(';').flatMap(codesOf); codes.length > 0;) {
      const code = codes.shift() ?? 0;
      if (code === 0) Object.assign(this, new Pen());
      else if (code === 1 || code === 2 || code === 22) this.weight = code === 22 ? null : code === 1 ? 'bold' : 'dim';
      else if (code === 7 || code === 27) this.isInverse = code === 7;
      else if (code === 58) takeColor(codes);
      else if (code >= 30) this.setColor(code, code === 38 || code === 48 ? takeColor(codes) : BASIC[code % 10]);
    }
  }

  private setColor(code: number, color: Color = null): void {
    const tens = Math.floor(code / 10);
    if (tens === 3 || tens === 9) [this.color, this.isGrey] = [color, code === 90];
    if (tens === 4 || tens === 10) this.behind = color;
  }

  run(start: number, end: number): ColorRun[] {
    const color = this.behind ?? this.color;
    const font = this.behind || this.isInverse ? 'inverse' : this.isGrey ? 'dim' : this.weight;
    return end > start && (color || font) ? [[start, end, color, font]] : [];
  }
}

/** Only a colour's parts after a colon matter, less the colour space that `38:2::R:G:B` leaves empty. */
function codesOf(parameter: string): number[] {
  const [code = 0, ...parts] = parameter.split(':').map(Number);
  return code % 10 === 8 ? [code, ...(parts.length > 4 ? parts.toSpliced(1, 1) : parts)] : [code];
}

/** The lines of some raw output, each found by its plain text. */
export class ColoredLines {
  private readonly pen = new Pen();
  private readonly versions = new Map<string, ColorRun[][]>();

  constructor(private readonly plain: (raw: string) => string) {}

  /** `overwritten` are the stretches that each start at the line's left edge. The last with any text stays. */
  add(overwritten: string[]): void {
    const { text = '', runs = [] } = overwritten.map((raw) => this.read(raw)).findLast((line) => line.text) ?? {};
    const known = this.versions.get(text);
    if (known) known.push(runs);
    else this.versions.set(text, [runs]);
  }

  /** `text` may have been cut or masked since. A line that is no longer the same stays plain. */
  runsIn(text: string): ColorRun[] {
    const found: ColorRun[] = [];
    let start = text.length + 1;
    for (const line of text.split('\n').reverse()) {
      start -= line.length + 1;
      const runs = this.versions.get(line)?.pop() ?? [];
      if (found.length + runs.length > MOST_RUNS) break;
      for (const [from, to, ...look] of runs.reverse()) found.push([start + from, start + to, ...look]);
    }
    return found.reverse();
  }

  private read(raw: string): { text: string; runs: ColorRun[] } {
    let text = '';
    const runs: ColorRun[] = [];
    for (const [index, part] of raw.split(SGR).entries()) {
      if (index % 2 === 1) this.pen.set(part);
      else runs.push(...this.pen.run(text.length, (text += this.plain(part)).length));
    }
    return { text, runs };
  }
}
