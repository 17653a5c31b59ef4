import BlessedScreen, { type Cell, type Program } from 'neo-blessed/lib/widgets/screen.js';
import { BLANK } from './cells.js';

const nothing = () => {};

/** blessed's own would compile a terminfo, which is slow, and run `tmux -V`. */
function programWithoutTerminal(): Program {
  const tput = { numbers: {}, strings: {} };
  return { cols: 0, rows: 0, tput, options: {}, setupTput: nothing, on: nothing, destroy: nothing };
}

/**
 * blessed keeps the boxes, their geometry and stacking, and the cell buffers. It gets no terminal, because its
 * reading and drawing mangle pastes, emoji and colours.
 */
export class Screen extends BlessedScreen {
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
