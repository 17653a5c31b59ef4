import t from 'tap';
import { Alerts } from '#lib/tui/effects/alerts.js';
import { capabilitiesOf } from '#lib/tui/paint/capabilities.js';
import { toAscii, toUnquotedAscii } from '#lib/tui/paint/ascii.js';
import { drawChanges } from '#lib/tui/paint/draw.js';
import { PALETTES, THEME_NAMES } from '#lib/tui/paint/palette.js';
import { themeOf } from '#lib/tui/state/preferences.js';
import { STYLES, styleSequences } from '#lib/tui/paint/theme.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

t.test('colours fall back with the terminal', async (t) => {
  const good = (env) => styleSequences('dark', capabilitiesOf(env).colors)[STYLES.indexOf('good')];
  t.equal(good({ TERM: 'xterm-256color', COLORTERM: 'truecolor' }), '\x1b[0;38;2;143;209;138m');
  t.equal(good({ TERM: 'tmux-256color' }), '\x1b[0;38;5;114m');
  t.equal(good({ TERM: 'linux' }), '\x1b[0;92m');
  t.equal(good({ COLORTERM: 'truecolor', NO_COLOR: '1' }), '\x1b[0m');
  for (const theme of THEME_NAMES) {
    t.notMatch(styleSequences(theme, 0).join(''), /\d\d/, `${theme} without colour`);
    t.notMatch(styleSequences(theme, 16).join(''), /[34]8;/, `${theme} in 16 colours`);
  }
});

t.test('every true colour has the contrast that WCAG asks for', async (t) => {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const light = (rgb) =>
    [0.0722, 0.7152, 0.2126].reduce((sum, part, n) => sum + part * linear(((rgb >> (8 * n)) & 255) / 255), 0.05);
  for (const [theme, background, least] of [
    ['dark', 0x1e1e1e, 4.5],
    ['light', 0xffffff, 4.5],
    ['high-contrast', 0, 7],
  ]) {
    const ratios = Object.values(PALETTES[theme].colors).map(([, , rgb]) => light(rgb) / light(background));
    t.ok(
      ratios.every((ratio) => Math.max(ratio, 1 / ratio) >= least),
      theme,
    );
  }
});

t.test('ASCII follows the locale, and never turns a letter into quoting in a request', async (t) => {
  const cases = [{ LANG: 'en_US.utf8' }, { LANG: 'C.UTF-8', LC_ALL: 'C' }, { LANG: 'de_DE' }, {}, { TERM: 'vt100' }];
  t.same(
    cases.map((env) => capabilitiesOf(env).unicode),
    [true, false, false, true, false],
  );
  t.equal(Array.from('╭─“é’', toAscii).join(''), `+-"?'`);
  t.equal(Array.from('╭─“⠸’', toUnquotedAscii).join(''), '+-???');
});

t.test('a skin of Hermes falls back quietly, and a wrong /skin is refused', async (t) => {
  const screen = new SimulatedScreen().send({ type: 'settings', settings: { 'display.skin': 'ares' } });
  t.same([themeOf(screen.state), screen.state.transcript.entries], ['default', []]);
  screen.type('/skin ares').press('Enter');
  t.match(screen.rows('chat').join(' '), '"ares" is not one of default');
  t.same(screen.effectsOf('save_theme'), []);
});

t.test('below 40x10 there is a message, and no request can be answered', async (t) => {
  const screen = new SimulatedScreen().emit('approval.request', approval('p')).wait(500);
  screen
    .send({ type: 'resized', size: { columns: 39, rows: 30 } })
    .wait(500)
    .type('y')
    .wait(500);
  t.same(Object.keys(screen.frame.panes), ['status']);
  t.match(screen.rows('status').join(' '), /Too small.*An approval waits.*40x10/);
  t.same(screen.answers, []);
  screen
    .send({ type: 'resized', size: { columns: 40, rows: 10 } })
    .wait(500)
    .type('y')
    .wait(500);
  t.same(screen.answers, ['p once']);
});

t.test('the status bar has reasoning and fast where there is room', async (t) => {
  const bar = (columns) => new SimulatedScreen({ columns, info: { reasoning: 'high', fast: true } }).rows('status')[0];
  t.match(bar(100), 'a-model · reasoning high · fast · manual · ~/project');
  t.match(bar(44), 'a-model · manual');
});

t.test('alerts', async (t) => {
  function alertsFor({ isAway = true, env = {}, settings = {}, turnMs }) {
    let output = '';
    const alerts = new Alerts((text) => (output += text), env);
    alerts.takeFocusReports([{ type: 'key', name: isAway ? 'FocusOut' : 'FocusIn' }]);
    const screen = new SimulatedScreen({ running: true, info: { cwd: '/a;b\x1b]0;x\x07\x9c', turn_started_at: 1 } });
    alerts.observe(screen.send({ type: 'settings', settings }).state);
    if (turnMs) screen.wait(turnMs).emit('message.complete', {});
    else screen.emit('approval.request', approval('p'));
    alerts.observe(screen.state);
    alerts.observe(screen.state);
    return output;
  }
  t.equal(alertsFor({}), '\x07');
  t.equal(alertsFor({ isAway: false }), '');
  t.equal(alertsFor({ settings: { 'display.bell_on_prompt': false } }), '');
  t.same([alertsFor({ turnMs: 2000 }), alertsFor({ turnMs: 11_000 })], ['', '\x07']);
  t.equal(alertsFor({ isAway: false, turnMs: 50, settings: { 'display.bell_on_complete': true } }), '\x07');
  t.equal(alertsFor({ env: { TERM: 'foot' } }), '\x07\x1b]777;notify;hermes-tui;An approval waits in a,b\x07');
  t.equal(
    alertsFor({ env: { LC_TERMINAL: 'iTerm2', TMUX: 'x' } }),
    '\x07\x1bPtmux;\x1b\x1b]9;hermes-tui: An approval waits in a,b\x07\x1b\\',
  );
});

t.test('only changed cells are written', async (t) => {
  const cells = (text) => [text.split('').map((unit) => [0, unit])];
  const changes = drawChanges(cells('A bC          D'), cells('a bc          d'), ['']);
  t.equal(changes, '\x1b[1;1HA bC\x1b[1;15HD');
});
