// Preloaded into the product: its wall clock is off by the milliseconds in the file that CLOCK_SHIFT_FILE names.
import { readFileSync } from 'node:fs';

const RealDate = Date;
const path = process.env.CLOCK_SHIFT_FILE;
const now = () => RealDate.now() + Number(readFileSync(path, 'utf8'));

globalThis.Date = new Proxy(RealDate, {
  construct: (_, values, target) => Reflect.construct(RealDate, values.length > 0 ? values : [now()], target),
  get: (_, name) => (name === 'now' ? now : RealDate[name]),
});
