// The parts of neo-blessed in use. Its main entry would load every widget before the first frame.

declare module 'neo-blessed/lib/widgets/screen.js' {
  import type { Widgets } from 'blessed';

  export type Cell = [style: number, grapheme: string];

  export default class Screen {
    constructor(options: Widgets.IScreenOptions);
    program: { cols: number; rows: number };
    /** The cells to show, and those that the terminal has. */
    lines: Cell[][];
    olines: Cell[][];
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
    render: () => void;
  }
}

declare module 'neo-blessed/lib/tput.js' {
  export default class Tput {
    readTerminfo: () => object;
  }
}
