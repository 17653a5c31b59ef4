// Preloaded: a resolver that knows no name, as behind many a company's proxy. No question leaves the machine.
const dns = require('node:dns');
const { isIP } = require('node:net');

const { lookup } = dns;
dns.lookup = (name, ...rest) =>
  isIP(name)
    ? lookup(name, ...rest)
    : process.nextTick(rest.at(-1), Object.assign(new Error(name), { code: 'ENOTFOUND' }));
dns.promises.lookup = require('node:util').promisify(dns.lookup);
