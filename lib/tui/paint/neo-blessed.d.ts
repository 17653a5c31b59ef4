// The parts of neo-blessed in use. Its main entry would load every widget before the first frame.

declare module 'neo-blessed/lib/widgets/screen.js' {
  export type Cell = readonly [style: number, grapheme: string];

  export interface Mouse {
    action: 'mousedown' | 'mousemove' | 'mouseup' | 'wheelup' | 'wheeldown';
    x: number;
    y: number;
  }

  /** What a screen asks of its terminal, as long as it neither reads nor draws. */
  export interface Program {
    cols: number;
    rows: number;
    tput: { numbers: object; strings: object };
    options: object;
    setupTput(): void;
    enableMouse(): void;
    /** Has the screen deliver a key to the focused box. */
    emit(type: 'keypress', character: undefined, key: { full: string }): void;
    /** Has it deliver a report to the frontmost box at that cell, and then to its own listeners. */
    emit(type: 'mouse', data: Mouse): void;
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
    on(type: Mouse['action'], listener: (data: Mouse) => void): void;
  }
}

declare module 'neo-blessed/lib/widgets/box.js' {
  import type { Widgets } from 'blessed';
  import type { default as Screen, Mouse } from 'neo-blessed/lib/widgets/screen.js';

  export default class Box {
    constructor(options: Omit<Widgets.BoxOptions, 'parent'> & { parent: Screen; autoFocus: boolean });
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
    /** Where it was last rendered, which is where the mouse finds it. The ends are exclusive. */
    lpos?: { xi: number; xl: number; yi: number; yl: number };
    hidden: boolean;
    readonly focused: boolean;
    focus(): void;
    /** It gets the key that the program emitted. */
    on<Key>(type: 'keypress', listener: (character: undefined, key: Key) => void): void;
    on(type: Mouse['action'], listener: (data: Mouse) => void): void;
    parseContent(): void;
    render: () => void;
  }
}
