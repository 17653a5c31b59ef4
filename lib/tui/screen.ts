import type { Mouse } from 'neo-blessed/lib/widgets/screen.js';
import type { Frame } from './frame.js';
import { nameOf, type Input, type Keystroke } from './input/decoder.js';
import { toAscii, toUnquotedAscii } from './paint/ascii.js';
import { BareBox, BareScreen } from './paint/blessed.js';
import { convertCells, paintPane } from './paint/canvas.js';
import type { Capabilities } from './paint/capabilities.js';
import { drawChanges, moveTo } from './paint/draw.js';
import type { ThemeName } from './paint/palette.js';
import type { Size } from './paint/pane.js';
import { styleSequences } from './paint/theme.js';
import type { WidgetEvent } from './state/events.js';
import { FOCUS_NAMES, WIDGET_NAMES, type FocusName, type Point, type WidgetName } from './state/widgets.js';

const BEGIN_FRAME = '\x1b[?2026h\x1b[?25l';
const END_FRAME = '\x1b[?2026l';
const SHOW_CURSOR = '\x1b[?25h';

const MOUSE_ACTIONS = {
  press: 'mousedown',
  drag: 'mousemove',
  release: 'mouseup',
  'wheel-up': 'wheelup',
  'wheel-down': 'wheeldown',
} as const;

function placesOf(frame: Frame | undefined): string {
  return JSON.stringify(WIDGET_NAMES.map((name) => frame?.panes[name]?.rect));
}

function pointOf({ x, y }: Mouse): Point {
  return { column: x, row: y };
}

/** The one blessed screen. It holds the focus and the stacking of the widgets, and gives each key and click to one. */
export class Screen {
  private readonly blessed = new BareScreen();
  readonly widgets = new Map(WIDGET_NAMES.map((name) => [name, this.addWidget(name)]));
  private readonly delivered: WidgetEvent[] = [];
  private theme: ThemeName | undefined;
  private styles: string[] = [];
  private frame: Frame | undefined;
  /** What the cells still hold. No two panes overlap. */
  private inPlace: Frame['panes'] = {};
  private cursor = '';
  private shown = { cursor: '', title: '' };

  constructor(
    private readonly write: (output: string) => void,
    private readonly capabilities: Capabilities,
  ) {
    this.blessed.draw = () => this.draw();
    this.blessed.on('mousemove', (mouse) => this.delivered.push({ type: 'mouse_moved', point: pointOf(mouse) }));
    this.blessed.on('mouseup', () => this.delivered.push({ type: 'mouse_up' }));
    for (const widget of FOCUS_NAMES) {
      this.widgets.get(widget)?.on('keypress', (_, { stroke }: { stroke: Keystroke }) => {
        this.delivered.push({ type: 'keystroke', widget, stroke });
      });
    }
  }

  /** Hands a key or a mouse report to blessed, and returns what the widgets queued for it. */
  deliver(input: Input): WidgetEvent[] {
    const { program } = this.blessed;
    if (input.type === 'mouse') {
      program.emit('mouse', { action: MOUSE_ACTIONS[input.action], x: input.column, y: input.row });
    } else {
      const key = { full: nameOf(input), stroke: input };
      program.emit('keypress', undefined, key);
    }
    return this.delivered.splice(0);
  }

  focus(name: FocusName): void {
    const widget = this.widgets.get(name);
    if (!widget?.focused) widget?.focus();
  }

  paint(frame: Frame, { columns, rows }: Size, theme: ThemeName): void {
    if (theme !== this.theme) {
      this.theme = theme;
      this.styles = styleSequences(theme, this.capabilities.colors);
      this.invalidate();
    }
    const { program } = this.blessed;
    if (program.cols !== columns || program.rows !== rows) {
      Object.assign(program, { cols: columns, rows });
      this.blessed.alloc();
      this.frame = undefined;
      this.invalidate();
    }
    this.inPlace = this.frame && placesOf(frame) === placesOf(this.frame) ? this.frame.panes : {};
    this.frame = frame;
    this.cursor = '';
    this.blessed.render();
  }

  /** Makes the next paint write every cell. It never clears the terminal, which would flicker. */
  invalidate(): void {
    this.blessed.olines = [];
    this.shown = { cursor: '', title: '' };
  }

  private addWidget(widget: WidgetName): BareBox {
    const chrome = widget === 'status' ? {} : ({ border: 'line', padding: { left: 1, right: 1 } } as const);
    // By itself blessed would focus whatever is clicked, a dialog included.
    const box = new BareBox({ parent: this.blessed, name: widget, autoFocus: false, ...chrome });
    box.render = () => this.render(box, widget);
    box.on('mousedown', (mouse) => this.delivered.push({ type: 'mouse_down', widget, point: pointOf(mouse) }));
    box.on('wheelup', () => this.delivered.push({ type: 'wheel', widget, direction: -1 }));
    box.on('wheeldown', () => this.delivered.push({ type: 'wheel', widget, direction: 1 }));
    return box;
  }

  private render(box: BareBox, name: WidgetName): void {
    const pane = this.frame?.panes[name];
    // Not `hide()`, which moves the focus and writes into cells that are shared.
    box.hidden = !pane;
    if (!pane || (pane === this.inPlace[name] && !pane.caret)) return;
    const { lines } = this.blessed;
    const { left, top, width, height } = Object.assign(box.position, pane.rect);
    box.lpos = { xi: left, xl: left + width, yi: top, yl: top + height };
    paintPane(lines, box, pane);
    if (!this.capabilities.unicode) convertCells(lines, box, name === 'popup' ? toUnquotedAscii : toAscii);
    if (!pane.caret || !box.focused) return;
    const [down, across] = pane.border ? [box.itop, box.ileft] : [0, 0];
    this.cursor = moveTo(top + down + pane.caret.row, left + across + pane.caret.column) + SHOW_CURSOR;
  }

  private draw(): void {
    const { cursor, shown } = this;
    const { title: words = '' } = this.frame ?? {};
    const title = this.capabilities.unicode ? words : Array.from(words, toAscii).join('');
    const cells = drawChanges(this.blessed.lines, this.blessed.olines, this.styles);
    const changes = (title === shown.title ? '' : `\x1b]2;${title}\x07`) + cells;
    if (changes || cursor !== shown.cursor) this.write(BEGIN_FRAME + changes + cursor + END_FRAME);
    this.shown = { cursor, title };
  }
}
