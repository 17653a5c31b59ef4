import BlessedBox from 'neo-blessed/lib/widgets/box.js';

/** Only its geometry is used: panes are written straight into the cells, so it holds no content to parse. */
export class Box extends BlessedBox {
  override parseContent(): void {}
}
