import { join } from 'node:path';
import t from 'tap';
import { clipMiddle } from '#lib/base/clip.js';
import { homeAt } from '#lib/config/home.js';
import { SecretsFilter } from '#lib/engine/secrets/filter.js';
import { OutputBuffer } from '#lib/engine/workspace/output.js';
import { dummies, leakedIn } from '../support/dummy-secrets.js';
import { scratch, writeFiles } from '../support/scratch.js';

const make = dummies();
const home = scratch(t);
process.env.HOME = home;
const signal = new AbortController().signal;

function filterIn(t, files = {}, shellEnv = {}, forbidden) {
  const workspace = scratch(t, files);
  const parts = { workspace, config: { home: homeAt(join(home, '.hermes')), shellEnv }, forbidden };
  const filter = new SecretsFilter(parts);
  const apply = async (text, passage) => (await filter.apply(text, { signal, ...passage })).text;
  const plain = async (text) => (await apply(text)).replace(/\[redacted:\w{8}\]/g, '*');
  return { workspace, parts, filter, apply, plain };
}

const fold = (text, width) => text.match(new RegExp(`.{1,${width}}`, 'g')).join('\n');

t.test('a token is known by its form, also when it is folded', async (t) => {
  const { plain } = filterIn(t);
  for (const [kind, token] of Object.entries(make.tokens)) {
    t.equal(await plain(`use("${token()}")`), 'use("*")', kind);
    t.equal(await plain(`${token()}\nnext_line`), '*\nnext_line', kind);
    for (const lead of [2, 31, 39]) {
      const secret = token();
      const folded = await plain(fold(`${'.'.repeat(lead - 1)} ${secret}`, 40));
      t.same(leakedIn(folded.replaceAll('\n', ''), [secret]), [], `${kind}, folded after ${lead}`);
    }
  }
});

t.test('a password is known by where it stands', async (t) => {
  const { plain } = filterIn(t);
  const cases = [
    [(s) => `origin\thttps://me:${s}@example.test/a.git (fetch)`, make.phrase()],
    [(s) => `origin\thttps://${s}@example.test/a.git`, make.hex(40)],
    [(s) => `redis://:${s}@cache:6379/0`, 'hunter2'],
    [(s) => `> Authorization: Bearer ${s}`, make.random()],
    [(s) => `GET /v1?api_key=${s}&page=2`, make.hex()],
    [(s) => `{"client_secret": "${s}"}`, make.random()],
    [(s) => `aws_secret_access_key = ${s}`, make.random(40)],
    [(s) => `  password: ${s}`, make.password()],
    [(s) => `  password: ${s}`, 'kQzXWpmRtB'],
    [(s) => `db_password = ${s}`, 'xK!wq*Tr'],
    [(s) => `-SMTP_PASS=${s}`, make.phrase()],
    [(s) => `export DEPLOY_TOKEN="${s}"`, make.phrase()],
    [(s) => `{"text":"A=1\\nDB_PASSWORD=${s}\\n"}`, make.phrase()],
    [(s) => `MAILER=${s}`, make.random()],
    [(s) => `SECRET_KEY = '${s}'`, 'django-insecure-(w#kq=vnb!ta_x5ue%mrpo)zc&ilhd+sgyf*j-wnebrato^ku'],
    [(s) => `    'PASSWORD': '${s}',`, 'Winter1987'],
    [(s) => `"Server=db;User Id=sa;Password=${s};"`, 'Winter1987'],
    [(s) => `  POSTGRES_PASSWORD: ${s}`, 'Gr33n&door'],
    [(s) => `- name: DB_PASSWORD\n  value: "${s}"`, make.random()],
    [(s) => `<password>${s}</password>`, make.random()],
    [(s) => `<add key="ApiKey" value="${s}" />`, make.hex()],
    [(s) => `define( 'DB_PASSWORD', '${s}' );`, make.random()],
    [(s) => `os.environ["API_KEY"] = "${s}"`, make.random()],
    [(s) => `const apiKey: string = "${s}";`, make.random()],
    [(s) => `node serve.js --api-key ${s} --port 1`, make.random()],
    [(s) => `ENV API_TOKEN ${s}`, make.random()],
    [(s) => `CREATE USER app PASSWORD '${s}';`, make.random()],
    [(s) => `curl -u admin:${s} localhost`, make.random()],
    [(s) => `< Set-Cookie: session=${s}; Path=/`, make.random()],
    [(s) => `/a.zip?X-Amz-Signature=${s}&b=1`, make.hex(64)],
  ];
  for (const [line, secret] of cases) t.equal(await plain(line(secret)), line('*'));
  for (const name of ['sunshine', 'tmpDbCfgStr', 'getPWFromDB', 'myDBPwdStr', 'nRows*nCols', 'base64Value'])
    t.equal(await plain(`password: ${name}`), `password: ${name}`);
});

t.test('a private key goes line by line, however it is quoted, and with either end cut off', async (t) => {
  const lines = (text, change) => text.trimEnd().split('\n').map(change).join('\n');
  const quotings = {
    plain: (text) => text,
    numbered: (text) => lines(text, (line, at) => `${at + 7}|${line}`),
    catNumbered: (text) => lines(text, (line, at) => `     ${at + 1}\t${line}`),
    removed: (text) => lines(text, (line) => `-${line}`),
    added: (text) => lines(text, (line) => `+${line}`),
    searched: (text) => lines(text, (line, at) => `a/b.txt-${at + 1}-${line}`),
    json: (text) => JSON.stringify({ key: text }),
    twiceJson: (text) => JSON.stringify(JSON.stringify({ key: text })),
    yaml: (text) => `key: |\n${lines(text, (line) => `    ${line}`)}`,
    joined: (text) => lines(text, (line) => `  "${line}\\n" +`),
    echoed: (text) => text.replaceAll('\n', ' '),
    windows: (text) => text.replaceAll('\n', '\r\n'),
    encrypted: (text) => text.replace('\n', '\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n'),
    withoutStart: (text) => text.slice(text.indexOf('\n')),
    withoutEnd: (text) => text.slice(0, text.lastIndexOf('-----END')),
  };
  const { apply } = filterIn(t);
  for (const [name, quote] of Object.entries(quotings)) {
    const { text, body } = make.privateKey();
    const filtered = await apply(quote(text));
    t.same(leakedIn(filtered, body), [], name);
    t.equal(filtered.split('\n').length, quote(text).split('\n').length, `${name} keeps its lines`);
  }
});

t.test('an old value is known by the file that its line is from', async (t) => {
  const { plain } = filterIn(t);
  const hunk = (a, b) => `@@ -3,2 +3,2 @@ smtp_login=${a}\n PORT=2525\n-db_pass = ${b}\n+REGION=eu-west-1\n`;
  const header = 'diff --git a/api/.env.production b/api/.env.production\nindex 1..2\n--- a/api/.env.production\n';
  const cases = [
    (a, b) => `${header}+++ /dev/null\n${hunk(a, b)}db_pass = fromCode`,
    (a, b) => `--- a/.env\n+++ b/.env\n${hunk(a, b)}`,
    (a, b) => `* commit\n${`${header}${hunk(a, b)}`.replace(/^(?=.)/gm, '| ')}`,
    (a, b) => `${header}@@ -1 +1 @@\n[-mail_pass=${a}-]{+mail_pass=${b}+}`,
    (a, b) => `diff -r a/.env b/.env\n1c1\n< mail_pass=${a}\n---\n> mail_pass=${b}`,
    (a, b) => `./.env:3:mail_pass=${a}\n./.env-4-other_pass=${b}\nsrc/a.py:1:mail_pass=fromCode`,
    (a, b) => `HEAD~3:.env:mail_pass=${a}\nabc1234:deploy/prod.env:7:mail_pass="${b}" # old`,
    (a, b) => `.env.local\n3:mail_pass=${a}\n--\n9-other_pass=${b}\n\na.py\n1:mail_pass=fromCode`,
    (a, b) => `==> a/secrets.yml <==\npassword: ${a}\nuser: me\n==> .pgpass <==\nhost:5432:db:me:${b}`,
  ];
  for (const text of cases) t.equal(await plain(text(make.phrase(), 'sunshine')), text('*', '*'));
});

t.test('the values of credential files and variables are known wherever they turn up', async (t) => {
  const s = Array.from({ length: 12 }, (_, at) => (at % 2 ? make.phrase() : make.password()));
  const key = make.privateKey('OPENSSH PRIVATE');
  const [unnamed, master, hook] = [make.hex(), make.hex(), make.random(24)];
  writeFiles(home, {
    '.aws/credentials': `[default]\nregion = eu-central-1\naws_secret_access_key = ${s[0]}\n`,
    '.netrc': `machine example.test login me password ${s[1]}\n`,
    '.git-credentials': `https://me:${s[2]}@example.test\n`,
    '.bashrc': `alias l=ls\nexport FORGE_TOKEN='${s[3]}'\n`,
    '.docker/config.json': JSON.stringify({ auths: { 'example.test': { auth: s[4] } } }),
    '.ssh/deploy': key.text,
  });
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`packages/${at}/index.js`, '']));
  const files = {
    ...many,
    'packages/299/a/b/.env.local': `\uFEFFDB_PASSWORD="${s[5]}" # mine\r\n# OLD_TOKEN=${s[6]}\r\nMAILER=${unnamed}\r\n`,
    '.env': `DATABASE_URL=postgres://app:${s[7]}@localhost/app\nWEBHOOK_URL=https://example.test/hooks/${hook}\n`,
    '.npmrc': `//example.test/:_authToken=${s[8]}\n`,
    'config/master.key': master,
  };
  const { workspace, plain } = filterIn(t, files, { PGPASSWORD: s[9], REDIS_URL: `redis://:${s[10]}@cache` });
  for (const secret of [...s.slice(0, 11), key.body[3], unnamed, master, hook])
    t.equal(await plain(`(${secret})`), '(*)');
  t.equal(await plain('eu-central-1 https://example.test/hooks/'), 'eu-central-1 https://example.test/hooks/');

  writeFiles(workspace, { 'new/.env': `API_TOKEN=${s[11]}`, '.env': '' });
  t.equal(await plain(`${s[11]} ${s[7]}`), '* *', 'a new file counts at once, and an old value still does');
  t.equal(await plain(`?x=${encodeURIComponent(`${s[0]}`)}`), '?x=*');
  t.equal(await plain(`${master.slice(0, 14)}… …${master.slice(-14)}`), '*… …*', 'cut short');
  t.equal(
    await plain(fold(`a ${s[9]} b`, 9)).then((text) => text.replace(/[*\n]+/, '*').replaceAll('\n', '')),
    'a * b',
  );
});

t.test('ordinary code and plain words are left alone', async (t) => {
  const env = `POSTGRES_PASSWORD=postgres\nDB_PASS=sunshine\nAPP_NAME=my-shop-frontend\nAPI_URL=http://localhost:3000/v1
    TOKEN_HEADER=x-access-token\nSSH_KEY=~/.ssh/deploy\nPORT=3000\nAWS_REGION=us-east-1\nJWT_SECRET=\${OTHER}`;
  const { apply, plain } = filterIn(t, { '.env': env, '.env.example': 'API_KEY=your-api-key-here' });
  const code = `
    image: postgres, sunshine, my-shop-frontend, http://localhost:3000/v1, x-access-token, ~/.ssh/deploy, us-east-1
    .env:1:POSTGRES_PASSWORD=postgres
    API_KEY=your-api-key-here TOKEN=<token> DB_PASS=$FROM_THE_VAULT SECRET=\${SECRET:-none} KEY=$(cat key)
    const token = base64Url2Utf8(input); password: hashedPassword, apiKey: process.env.OPENAI_API_KEY
    @override_settings(PASSWORD_HASHERS=PASSWORD_HASHERS) with settings(SECRET_KEY_FALLBACKS=None):
    postgres://user:password@localhost/db redis://:\${PASSWORD}@cache git@example.test:a/b.git ["http://a:80","b@c.d"]
    "integrity": "sha512-${make.random(86)}==", checksum = "${make.hex(64)}", commit ${make.hex(40)}
    key: "${make.hex()}", next_page_token: "${make.random()}", public_key = "${make.random(44)}"
    login(password="Testing123", pw=md5Hash1) Fix auth ${make.hex(40)} getenv("API_KEY", "dev-only")
    PWD=/tmp/ht-L5t0zO/q7Zp2Lx9 TMPDIR=/var/folders/k2/x7Qp3zt91Lb4_c8m0000gn/T/ OUT=/Users/k8sE2E/b4Xz9Qw2Lp
    hf_model_name_or_path sk_buff_head_init_class .sk-folding-cube-delay Bearer authentication-scheme
    if (pem.startsWith('-----BEGIN PRIVATE ${'KEY'}-----')) {
      return parseUnencryptedPrivateKey(pem);
    }`;
  t.equal(await apply(code), code);
  t.equal(await plain('AWS_SECRET_ACCESS_KEY=/q7Z/p2Lx9Vw4Kt8Rb3Nm6Yc1H'), 'AWS_SECRET_ACCESS_KEY=*');
  t.equal(await plain('DB_PASS=sunshine'), 'DB_PASS=*', 'a word is a secret only behind its own name');
});

t.test('no cut leaves a part of a secret, wherever it falls and however the output came', async (t) => {
  const { apply } = filterIn(t);
  for (let shift = 0; shift < 120; shift += 7) {
    const secrets = [make.tokens.github(), make.random(20), make.tokens.github(), make.random(20)];
    const line = (at) => `got ${secrets[at]} from amqp://app:${secrets[at + 1]}@queue`;
    const padding = 'so on '.repeat(100);
    const text = `${padding.slice(0, 290 + shift)} ${line(0)} ${padding.repeat(9)}${line(2)} ${padding.slice(0, 490 + shift)}`;
    const buffer = new OutputBuffer(1000);
    for (const chunk of text.match(/.{1,13}/g)) buffer.push(chunk);
    for (const cut of [buffer.text(), clipMiddle(text, 1000, 0.4)]) t.same(leakedIn(await apply(cut), secrets), []);
  }
});

t.test('a mask is the same after a resume, and turns back only where its value is', async (t) => {
  const token = make.tokens.stripe();
  const file = `stripe("${token}")\n`;
  const { workspace, parts, apply } = filterIn(t);
  const masked = await apply(file);
  const resumed = new SecretsFilter(parts);
  t.equal(resumed.restore(`// new\n${masked}`, join(workspace, 'a.js'), file), `// new\n${file}`);
  t.equal(resumed.restore(masked, join(workspace, 'b.js'), 'other'), masked);
  t.equal(await apply(masked), masked, 'a mask is not masked');
});

t.test('an approved read passes that credential and no other', async (t) => {
  const [mine, other] = [make.phrase(), make.phrase()];
  const { workspace, apply } = filterIn(t, { '.env': `A_TOKEN=${mine}`, 'b/.env': `B_TOKEN=${other}` });
  const disclosure = { paths: [join(workspace, '.env')], variables: [], isWhole: false };
  t.same(leakedIn(await apply(`${mine} ${other}`, { disclosure }), [mine, other]), [mine]);
});

t.test('lines of a file that a rule forbids are withheld', async (t) => {
  const { apply } = filterIn(t, { 'a.pem': '' }, {}, async () => (path) => path.endsWith('.pem'));
  const text = (line) =>
    `--- a/gone.pem\n+++ /dev/null\n@@ -1 +0,0 @@\n-${line}\na.pem:${line}\nb.txt:walrus\nno.pem: No such file`;
  t.equal(await apply(text('walrus')), text('[withheld: a rule forbids reading this file]'));
});

t.test('no input takes more than linear time', async (t) => {
  const secret = `${'ab'.repeat(40)}9`;
  const { filter } = filterIn(t, { '.env': `A_TOKEN=${secret}\nB_TOKEN=${make.phrase()}` });
  const units = `a|A|1| |\n|\\|-|:|=|"|a\n|ab|ababababab |A=|key=|KEY="|KEY=a,|KEY |key: |key>|key"\n |--key | -u a:|sk-|sk_a_|eyJ|eyJaaaaaaaa.|://|://a:|://a:b@|Bearer |\\n
    |@@ -1 |diff -|diff --git a/|.env:|.env:a=|.netrc:password |secrets.yml:key:|[-|-----BEGIN PRIVATE ${'KEY'}-----|-----END PRIVATE ${'KEY'}-----\n`;
  // At this size, any pattern that goes back over its input would take minutes, and the test would time out.
  for (const unit of units.split('|')) {
    for (const lead of ['', '.env:A_TOKEN=']) filter.applyNow(lead + unit.repeat(200_000 / unit.length));
  }
  t.equal(filter.applyNow(secret).masked, 1);
});
