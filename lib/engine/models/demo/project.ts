// The project that the demo repairs.

export const SOURCE_PATH = 'src/cart.js';
export const BUGGY_LINE = 'return Math.round(subtotal(items) - percentOff);';
export const FIXED_LINE = 'return Math.round(subtotal(items) * (1 - percentOff / 100));';

export const SHOP_PATH = 'src/shop.js';
export const shopWith = (settings: string[]) =>
  `export const shop = {\n${settings.map((line) => `  ${line}\n`).join('')}};\n`;

export const DEMO_FILES: Record<string, string> = {
  'package.json': `{
  "name": "corner-shop",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  [SOURCE_PATH]: `// Prices are in cents.

export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function total(items, percentOff = 0) {
  ${BUGGY_LINE}
}
`,
  [SHOP_PATH]: shopWith(["name: 'Corner Shop',", "currency: 'EUR',"]),
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

const cart = [
  { name: 'tea', price: 450, quantity: 2 },
  { name: 'mug', price: 1100, quantity: 1 },
];

test('an empty cart costs nothing', () => {
  assert.equal(total([]), 0);
});

test('adds up prices and quantities', () => {
  assert.equal(total(cart), 2000);
});

test('takes a percentage off', () => {
  assert.equal(total(cart, 10), 1800);
});
`,
};
