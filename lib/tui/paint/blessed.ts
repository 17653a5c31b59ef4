// blessed without a terminal. Its own reading and drawing mangle pastes, emoji and colours.
import { EventEmitter } from 'node:events';
import BlessedBox from 'neo-blessed/lib/widgets/box.js';
import BlessedScreen, { type Cell, type Program } from 'neo-blessed/lib/widgets/screen.js';
import { BLANK } from './cells.js';

const nothing = () => {};

/** blessed's own would compile a terminfo, which is slow, and run `tmux -V`. */
function programWithoutTerminal(): Program {
  const terminal = { cols: 0, rows: 0, tput: { numbers: {}, strings: {} }, options: {} };
  return Object.assign(new EventEmitter(), terminal, { setupTput: nothing, enableMouse: nothing, destroy: nothing });
}

export class BareScreen extends BlessedScreen {
  constructor() {
    super({ program: programWithoutTerminal() });
  }

  override enter(): void {}

  override leave(): void {}

  override alloc(): void {
    const { cols, rows } = this.program;
    this.lines = Array.from({ length: rows }, () => Array<Cell>(cols).fill(BLANK));
    this.olines = [];
  }
}

/** Panes are written straight into the cells, so it holds no content to parse. */
export class BareBox extends BlessedBox {
  override parseContent(): void {}
}
