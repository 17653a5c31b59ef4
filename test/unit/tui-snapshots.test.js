// The main states, painted by the real screen into a terminal emulator, on a clock that the test moves.
// After a change that is meant, renew them and read the diff:
//   node scripts/ensure-built.js --tests && RENEW_SNAPSHOTS=1 node test/unit/tui-snapshots.test.js
import { readFileSync, writeFileSync } from 'node:fs';
import xterm from '@xterm/headless';
import t from 'tap';
import { loadWantedLibraries } from '#lib/tui/markdown/on-demand.js';
import { Screen } from '#lib/tui/screen.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const REPLY = `## The cause

\`total\` subtracts the **percentage** as if it were cents:

\`\`\`js
return subtotal(items) - percentOff;
\`\`\`

| Cart | Expected | Got |
|---|--:|--:|
| 10% off 2000 | 1800 | 1990 |

- Take off that share of the price
- Round to whole`;

const DIFF = `--- a/src/cart.js
+++ b/src/cart.js
@@ -7,3 +7,3 @@
 export function total(items, percentOff = 0) {
-  return subtotal(items) - percentOff;
+  return subtotal(items) * (1 - percentOff / 100);
 }
`;

const call = (id, name, summary, state) => ({ role: 'tool', id, name, summary, state });

function working(screen) {
  return screen
    .emit('message.start', { id: 'u', input_id: 'i', text: 'Fix the failing test' })
    .emit('tool.complete', { ...call('read', 'read_file', 'src/cart.js', 'succeeded'), duration_ms: 12 });
}

function asking(screen, tool, command, more) {
  working(screen)
    .emit('tool.start', call('asks', tool, command, 'awaiting_approval'))
    .emit('approval.request', approval('p', { tool, command, choices: ['once', 'session', 'always', 'deny'], ...more }))
    .wait(500);
}

const STATES = {
  empty: () => {},
  streaming: (screen) => working(screen).emit('message.delta', { id: 'm', text: REPLY }),
  'command-dialog': (screen) => asking(screen, 'terminal', 'npm test && git push'),
  'diff-dialog': (screen) => {
    asking(screen, 'patch', 'src/cart.js', {
      action: 'write',
      diff: DIFF,
      reasons: [],
    });
  },
  picker: (screen) => screen.type('/skin').press('Enter'),
};

for (const [columns, rows] of [
  [80, 24],
  [160, 50],
]) {
  // One terminal for all the states, so that each is drawn as changes to the last.
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const real = new Screen((output) => terminal.write(output), { colors: 256, unicode: true });
  for (const [name, enter] of Object.entries(STATES)) {
    const screen = new SimulatedScreen({ columns, rows });
    enter(screen);
    do real.paint(screen.frame, { columns, rows }, 'default');
    while (await loadWantedLibraries());
    await new Promise((resolve) => terminal.write('', resolve));
    const lines = Array.from({ length: rows }, (_, y) =>
      terminal.buffer.active.getLine(y).translateToString().trimEnd(),
    );
    const text = `${lines.join('\n')}\n`;
    const file = new URL(`../fixtures/screens/${name}-${columns}x${rows}.txt`, import.meta.url);
    if (process.env.RENEW_SNAPSHOTS) writeFileSync(file, text);
    t.equal(text, readFileSync(file, 'utf8'), `${name} at ${columns}x${rows}`);
  }
}
