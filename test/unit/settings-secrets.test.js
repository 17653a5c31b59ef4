import t from 'tap';
import { showValue } from '#lib/config/settings/describe.js';
import { withoutSecrets } from '#lib/config/strip-secrets.js';
import { yamlValue } from '#lib/config/yaml.js';

const RANDOM = 'q7Zp2Lx9Vw4Kt8Rb3Nm6Yc1H';
const stripped = (yaml) => withoutSecrets(yaml, (text) => text).text;

/** The secret stands between « and ». */
const SECRETS = [
  'GITHUB_PAT: «abc»',
  'DB_PASS: «123456»',
  'X-Auth: «abc»',
  'minimax_tokens: «abc»',
  'api_keys: [«one1», «two2»]',
  'env: {POSTGRES_PASSWORD: «postgres», LOG_LEVEL: debug}',
  `env: {ACME: «${RANDOM}»}`,
  'env: {DATABASE_URL: "postgres://me:«pw»@db/app"}',
  'env: {DB: "Server=db;User Id=me;Password=«sesame»;"}',
  'env: {DB: "me:«sesame»@tcp(db:3306)/app"}',
  'headers: {Authorization: «Bearer abc», Cookie: «a=b», Accept: text/plain}',
  'args: [--api-key, «abc», --port, 80]',
  'args: [--password, «123456»]',
  'args: [--token=«abc», -e, "DB_PASSWORD=«open sesame»"]',
  'args: [--header, "Authorization: «Bearer abc»", --header, "X-Api-Key:«abc»"]',
  `args: [--config, '{"apiKey":"«abc»","region":"eu"}']`,
  `args: [-k, «${RANDOM}»]`,
  'args: [-u, "me:«sesame»"]',
  'args: [--header, "X-Key: «abc»", -H, "Ocp-Apim-Subscription-Key: «abc»", -H, "Accept: text/plain"]',
  `command: 'curl -H "X-Functions-Key: «abc»" localhost'`,
  'args: [-p, «Pp4aaS5ddF6g»]',
  'command: mysql -uroot -p«sesame» shop && sshpass -p «sesame» ssh box',
  'args: ["postgresql://u:«sesame»@localhost/db", "redis://:«sesame»@${HOST}"]',
  'command: notify --token «abc» --quiet && curl -u me:«sesame» localhost',
  'url: https://example.com/mcp?api_key=«abc»&team=blue',
  `url: https://example.com/s/«${RANDOM}»/mcp`,
  `url: https://«${RANDOM}»@example.com/mcp`,
  'base_url: http://me:«sesame»@localhost:8000/v1',
];
const OTHERS = [
  'max_tokens: 8000',
  'auth: oauth',
  'PATH: /bin',
  'url: https://example.com:8443/a@b',
  'url: https://example.com/mcp?api_key=${KEY}',
  'token: ${T}',
  'api_key:',
  'api_key: lm-studio',
  'key_env: MY_KEY',
  'client_key: certs/me.key',
  'headers: {Authorization: "Bearer ${T}"}',
  'env: {TOKEN_FILE: /run/token, USE_AUTH: true, MODEL: Qwen2.5-Coder-32B-Instruct}',
  'args: [-y, "@scope/server-postgres@1.2.3", --no-auth, serve, --auth, oauth, --key, ./me.key, --max-tokens, 900]',
  'args: [run, -e, GITHUB_TOKEN, --user, "1000:1000", Qwen/Qwen3-Coder-30B-A3B-Instruct]',
  `command: 'curl -H "Authorization: Bearer $TOKEN" localhost'`,
  'args: [-p, "127.0.0.1:8080:80", -p, 5432, -p, "@scope/server@1.2.3", -p, production]',
  'command: mysql -uroot -p shop && mkdir -p logs/today && mysqldump -p$DB_PASS shop',
  'personalities: {secret: "Say: the password: is never told"}',
  '# The key: ask the team for one',
];

t.test('settings lose their secrets by where they stand, and nothing else', async (t) => {
  for (const line of SECRETS) {
    const written = line.replace(/[«»]/g, '');
    const marked = JSON.stringify(yamlValue(line)).replace(/«.*?»/g, '[redacted]');
    t.equal(JSON.stringify(yamlValue(stripped(written))), marked.replaceAll('"[redacted]"', '""'), line);
    const shown = showValue('mcp_servers', { one: yamlValue(written) });
    for (const [, secret] of line.matchAll(/«(.*?)»/g)) t.notOk(shown.includes(secret), `${line}, as it is shown`);
  }
  for (const line of OTHERS) t.equal(stripped(line), line);
});

t.test('the rest of the file stays as it is written', async (t) => {
  const file = (key, block, old) =>
    `# mine\r\nshared: &k ${key} # why\r\na:\r\n  api_key: *k\r\n  token: ${block}\r\n  # password: ${old}\r\n  b: 'c#d'\r\n`;
  t.same(withoutSecrets(file('abc', '>-\r\n    abc\r\n    def', 'sesame'), String), {
    text: file('""', '""', '[redacted]'),
    changed: ['shared', 'a.token', 'a comment'],
  });
  t.throws(() => stripped('a: [b\napi_key: abc'), /not valid YAML/);
});
