// The parts of neo-blessed in use. Its main entry would load every widget before the first frame.

declare module 'neo-blessed/lib/widgets/screen.js' {
  export type Cell = readonly [style: number, grapheme: string];

  /** What a screen asks of its terminal, as long as it neither reads nor draws. */
  export interface Program {
    cols: number;
    rows: number;
    tput: { numbers: object; strings: object };
    options: object;
    setupTput(): void;
    on(): void;
    destroy(): void;
  }

  export default class Screen {
    constructor(options: { program: Program });
    program: Program;
    /** The cells to show, and those that the terminal has. */
    lines: Cell[][];
    olines: Cell[][];
    /** Switch to the alternate screen and back. */
    enter(): void;
    leave(): void;
    /** Makes both buffers anew, at the program's size. */
    alloc(): void;
    /** Renders the boxes from back to front, then calls `draw`. */
    render(): void;
    draw: () => void;
  }
}

declare module 'neo-blessed/lib/widgets/box.js' {
  import type { Widgets } from 'blessed';
  import type Screen from 'neo-blessed/lib/widgets/screen.js';

  export default class Box {
    constructor(options: Omit<Widgets.BoxOptions, 'parent'> & { parent: Screen });
    position: { left: number; top: number; width: number; height: number };
    /** Where it is on the screen. */
    readonly aleft: number;
    readonly atop: number;
    readonly width: number;
    readonly height: number;
    /** What its border and padding take. */
    readonly ileft: number;
    readonly itop: number;
    readonly iwidth: number;
    readonly iheight: number;
    parseContent(): void;
    render: () => void;
  }
}
