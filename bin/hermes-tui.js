#!/usr/bin/env node
// CommonJS, by the package.json beside it: Node's loader of ES modules would delay the first frame.
// With nothing but flags there can be no subcommand, and the same program without those is quicker to load.
const hasOnlyFlags = process.argv.slice(2).every((argument) => argument.startsWith('-'));
require(hasOnlyFlags ? '../dist/chat.cjs' : '../dist/main.cjs');
