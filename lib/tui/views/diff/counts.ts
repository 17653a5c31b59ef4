import { grouped } from '../../../base/amounts.js';
import { joinRows, type Row } from '../../paint/row.js';

/** As in `+12 -3`. */
export function countsRow({ added, removed }: { added: number; removed: number }): Row {
  return joinRows(
    [added ? [[`+${grouped(added)}`, 'good']] : [], removed ? [[`-${grouped(removed)}`, 'bad']] : []],
    ' ',
  );
}
