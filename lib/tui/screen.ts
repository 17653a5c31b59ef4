import type { Frame } from './frame.js';
import { toAscii, toUnquotedAscii } from './paint/ascii.js';
import { Box } from './paint/box.js';
import { convertCells, paintPane } from './paint/canvas.js';
import type { Capabilities } from './paint/capabilities.js';
import { drawChanges, moveTo } from './paint/draw.js';
import type { ThemeName } from './paint/palette.js';
import type { Size } from './paint/pane.js';
import { Screen } from './paint/screen.js';
import { styleSequences } from './paint/theme.js';
import { PANE_NAMES, type WidgetName } from './state/widgets.js';

const BEGIN_FRAME = '\x1b[?2026h\x1b[?25l';
const END_FRAME = '\x1b[?2026l';
const SHOW_CURSOR = '\x1b[?25h';

function placesOf(frame: Frame | undefined): string {
  return JSON.stringify(PANE_NAMES.map((name) => frame?.panes[name]?.rect));
}

/** The one blessed screen, with a box for each pane. */
export class Surface {
  private readonly screen = new Screen();
  private theme: ThemeName | undefined;
  private styles: string[] = [];
  private frame: Frame | undefined;
  /** The cells still hold the chat, which lies behind all else. */
  private isChatInPlace = false;
  private cursor = '';
  private shown = { cursor: '', title: '' };

  constructor(
    private readonly write: (output: string) => void,
    private readonly capabilities: Capabilities,
  ) {
    this.screen.draw = () => this.draw();
    for (const name of PANE_NAMES) {
      const chrome = name === 'status' ? {} : ({ border: 'line', padding: { left: 1, right: 1 } } as const);
      const box = new Box({ parent: this.screen, name, ...chrome });
      box.render = () => this.renderBox(box, name);
    }
  }

  paint(frame: Frame, { columns, rows }: Size, theme: ThemeName): void {
    if (theme !== this.theme) {
      this.theme = theme;
      this.styles = styleSequences(theme, this.capabilities.colors);
      this.invalidate();
    }
    const { program } = this.screen;
    if (program.cols !== columns || program.rows !== rows) {
      Object.assign(program, { cols: columns, rows });
      this.screen.alloc();
      this.frame = undefined;
      this.invalidate();
    }
    this.isChatInPlace = frame.panes.chat === this.frame?.panes.chat && placesOf(frame) === placesOf(this.frame);
    this.frame = frame;
    this.cursor = '';
    this.screen.render();
  }

  /** Makes the next paint write every cell. It never clears the terminal, which would flicker. */
  invalidate(): void {
    this.screen.olines = [];
    this.shown = { cursor: '', title: '' };
  }

  private renderBox(box: Box, name: WidgetName): void {
    const pane = this.frame?.panes[name];
    if (!pane || (name === 'chat' && this.isChatInPlace)) return;
    Object.assign(box.position, pane.rect);
    paintPane(this.screen.lines, box, pane);
    if (!this.capabilities.unicode) convertCells(this.screen.lines, box, name === 'popup' ? toUnquotedAscii : toAscii);
    if (!pane.caret) return;
    this.cursor = moveTo(box.atop + box.itop + pane.caret.row, box.aleft + box.ileft + pane.caret.column) + SHOW_CURSOR;
  }

  private draw(): void {
    const { cursor, shown } = this;
    const { title: words = '' } = this.frame ?? {};
    const title = this.capabilities.unicode ? words : Array.from(words, toAscii).join('');
    const cells = drawChanges(this.screen.lines, this.screen.olines, this.styles);
    const changes = (title === shown.title ? '' : `\x1b]2;${title}\x07`) + cells;
    if (changes || cursor !== shown.cursor) this.write(BEGIN_FRAME + changes + cursor + END_FRAME);
    this.shown = { cursor, title };
  }
}
