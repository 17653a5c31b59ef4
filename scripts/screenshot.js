// Pictures the real screen: runs the demo up to its first dialog, and draws the terminal's cells.
// Usage: node scripts/screenshot.js FILE.svg|FILE.png [COLUMNSxROWS] [dark|light] [THEME]
// For a file named agents.*, it runs the demo's tasks on the sessions screen instead.
// dark or light is the terminal's own background. A PNG needs ImageMagick.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DIALOG_HAS_FOCUS, launch } from '../test/support/terminal.js';
import { makeWorld } from '../test/support/world.js';

const CELL = { width: 12, height: 26, fontSize: 20, baseline: 20 };
const MARGIN = 16;
// Keyed by the terminal's colour numbers.
const PALETTES = {
  dark: { background: '#16181d', text: '#dcdfe4', 1: '#e06c75', 2: '#98c379', 5: '#c678dd', 6: '#56b6c2' },
  light: { background: '#ffffff', text: '#24292f', 1: '#cf222e', 2: '#116329', 5: '#8250df', 6: '#1b7c83' },
};
const INDEXED = { 32: '#0087d7' };
const hex = (rgb) => `#${rgb.toString(16).padStart(6, '0')}`;
// A font's box characters leave gaps between rows, so these are lines. Points are in half cells.
const STROKES = {
  '─': 'M0,1 L2,1',
  '│': 'M1,0 L1,2',
  '╭': 'M2,1 Q1,1 1,1.5 L1,2',
  '╮': 'M0,1 Q1,1 1,1.5 L1,2',
  '╰': 'M2,1 Q1,1 1,0.5 L1,0',
  '╯': 'M0,1 Q1,1 1,0.5 L1,0',
};

function halfway(one, other) {
  const channel = (color, n) => parseInt(color.slice(1 + 2 * n, 3 + 2 * n), 16);
  return `rgb(${[0, 1, 2].map((n) => Math.round(0.55 * channel(one, n) + 0.45 * channel(other, n))).join()})`;
}

function drawCell(cell, x, y, palette) {
  const number = cell.getFgColor();
  const color = cell.isFgRGB() ? hex(number) : (palette[number] ?? INDEXED[number] ?? palette.text);
  const ink = cell.isInverse() ? palette.background : cell.isDim() ? halfway(color, palette.background) : color;
  const line = cell.isUnderline() ? `<path d="M${x},${y + CELL.height - 2} h${CELL.width}" stroke="${ink}"/>` : '';
  const behind = cell.isInverse() ? color : cell.isBgRGB() && hex(cell.getBgColor());
  const box = `<rect x="${x}" y="${y}" width="${CELL.width}" height="${CELL.height}"`;
  const paper = (behind ? `${box} fill="${behind}" stroke="${behind}"/>` : '') + line;
  const text = cell.getChars().trim();
  if (!text) return paper;
  if (STROKES[text]) {
    const place = (_, across, down) => `${x + (across * CELL.width) / 2},${y + (down * CELL.height) / 2}`;
    return `<path d="${STROKES[text].replace(/([\d.]+),([\d.]+)/g, place)}" fill="none" stroke="${ink}"/>`;
  }
  const font = `${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isItalic() ? ' font-style="italic"' : ''}`;
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return `${paper}<text x="${x}" y="${y + CELL.baseline}" fill="${ink}" stroke="none"${font}>${escaped}</text>`;
}

/** Saves what an @xterm/headless terminal shows. */
export function savePicture({ cols, rows, buffer }, file, theme = 'dark') {
  const corner = buffer.active.getLine(0).getCell(0);
  const palette = { ...PALETTES[theme], ...(corner.isBgRGB() && { background: hex(corner.getBgColor()) }) };
  const size = `width="${cols * CELL.width + 2 * MARGIN}" height="${rows * CELL.height + 2 * MARGIN}"`;
  const parts = [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="${CELL.fontSize}">`,
    `<rect ${size} fill="${palette.background}" stroke="none"/>`,
  ];
  for (let row = 0; row < rows; row++) {
    const line = buffer.active.getLine(row);
    for (let column = 0; column < cols; column++) {
      parts.push(drawCell(line.getCell(column), MARGIN + column * CELL.width, MARGIN + row * CELL.height, palette));
    }
  }
  const svg = `${parts.join('')}</svg>\n`;
  if (file.endsWith('.svg')) writeFileSync(file, svg);
  else execFileSync('convert', ['svg:-', '-strip', '+dither', '-colors', '255', `PNG8:${file}`], { input: svg });
}

async function playFix(app) {
  app.press('Enter');
  await app.sees(DIALOG_HAS_FOCUS);
  while (!app.text.includes('Make this edit?')) {
    await app.approve();
    await app.sees(DIALOG_HAS_FOCUS);
  }
}

async function playTasks(app) {
  async function choose(title) {
    app.press('Ctrl+S', ...title, 'Enter');
    await app.sees('Sessions · “', 'New task');
    app.press('Esc');
    await app.sees('Sessions · project', new RegExp(`›. ${title}`));
  }
  app.press('Alt+A');
  await app.ready();
  app.press('Enter', 'Enter', 'Enter');
  await app.sees('NEEDS YOU 3');
  for (const request of ['+   freeShippingFrom', '$ node']) {
    await app.sees('NEEDS YOU 3');
    await choose('Add free shipping');
    await app.approve(request);
  }
  await app.sees('TO REVIEW 1');
  await choose('Add gift wrap');
  await app.sees(DIALOG_HAS_FOCUS);
}

async function pictureDemo(file = 'screen.png', size = '100x30', background = 'dark', theme = 'dark') {
  const cleanUps = [];
  const scope = { teardown: (cleanUp) => cleanUps.unshift(cleanUp) };
  const [cols, rows] = size.split('x').map(Number);
  try {
    const home = { 'config.yaml': `display:\n  skin: ${theme}\n` };
    const world = await makeWorld(scope, { home, env: { COLORTERM: 'truecolor' } });
    // The demo's folder shows as ~/NAME, so the picture has no path of the machine that made it.
    const app = await launch(scope, world, { args: ['--demo'], cols, rows, env: { TMPDIR: world.env.HOME } });
    await (basename(file).startsWith('agents.') ? playTasks : playFix)(app);
    savePicture(app.emulator, file, background);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await pictureDemo(...process.argv.slice(2));
