#!/usr/bin/env node
// CommonJS, by the package.json beside it: Node's loader of ES modules would delay the first frame.
require('../dist/main.cjs');
