// Preloaded: a resolver that knows only NAME.loopback.example, and that only the first time. No question leaves the
// machine. Each is noted in the file that LOOKUPS names.
const dns = require('node:dns');
const { appendFileSync } = require('node:fs');
require('./closed-resolver.cjs');

const { lookup } = dns.promises;
const answered = new Set();
dns.promises.lookup = async (name, options) => {
  if (name !== '127.0.0.1') appendFileSync(process.env.LOOKUPS, `${name}\n`);
  if (!name.endsWith('.loopback.example') || answered.has(name)) return lookup(name, options);
  answered.add(name);
  return [{ address: '127.0.0.1', family: 4 }];
};
