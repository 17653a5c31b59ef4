#!/usr/bin/env node
// CommonJS, by the package.json beside it: Node's loader of ES modules would delay the first frame.
// The chat alone is quicker to load. It hands over to the whole program if a subcommand follows the options.
const [first = '-'] = process.argv.slice(2);
require(first.startsWith('-') ? '../dist/chat.cjs' : '../dist/main.cjs');
