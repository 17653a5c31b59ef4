#!/usr/bin/env node
// CommonJS, by the package.json beside it: Node's loader of ES modules would delay the first frame.
// The chat alone is quicker to load. It takes options and a quoted prompt, and hands anything else to the whole program.
const [first = '-'] = process.argv.slice(2);
require(/^-|\s/.test(first) ? '../dist/chat.cjs' : '../dist/main.cjs');
