import t from 'tap';
import { isCredentialName } from '#lib/base/secrets/files.js';
import { isSecretField, isSecretVariable, mayGiveSecret, speaksOfSecret } from '#lib/base/secrets/names.js';
import { holdsSecret, redact, redactTokens, rememberSecretVariables } from '#lib/base/secrets/redact.js';

const words = (text) => text.trim().split(/\s+/);
const QUESTIONS = { mayGiveSecret, isSecretVariable, isSecretField };

function answers(t, names, wanted) {
  for (const [question, ask] of Object.entries(QUESTIONS)) {
    const wrong = words(names).filter((name) => ask(name) !== wanted[question]);
    t.same(wrong, [], question);
  }
}

t.test('every common name of a secret is one, for every guard', async (t) => {
  const names = `
    PGPASSWORD GH_PAT DB_PASS DB_PASSWD MYSQL_PWD DB_PW SSHPASS DBPASS GPG_PASSPHRASE ANTHROPIC_API_KEY APIKEY API_KEY_2
    STRIPE_KEY_LIVE SECRET_KEY_BASE AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN API_TOKENS GITHUB_TOKEN REDISCLI_AUTH SENTRY_DSN
    SESSION_COOKIE SERVICE_JWT SLACK_WEBHOOK SLACK_WEBHOOK_URL AZURE_CREDENTIALS HERMES_KEY_LAB_EXAMPLE KEYCLOAK_SECRET
    DAEMONKEY PASS PAT TF_VAR_db_password npm_config__authToken npm_config__auth api_key apiKey clientSecret passWord
    password pass smtp_pass Authorization Proxy-Authorization X-Api-Key X-Auth Cookie`;
  answers(t, names, { mayGiveSecret: true, isSecretVariable: true, isSecretField: true });
});

t.test('a name that only looks like one is none', async (t) => {
  const names = `
    max_tokens MAX_OUTPUT_TOKENS maxTokens threshold_tokens TOKEN_LIMIT hf_model_name_or_path TOKENIZERS_PARALLELISM PATH
    PWD OLDPWD PATTERN COMPASS bypass GIT_ASKPASS GIT_AUTHOR_NAME XAUTHORITY KEYBOARD_LAYOUT KEYTIMEOUT record_key
    GIT_CONFIG_KEY_0 env_passthrough VALKEY_HOST HOME`;
  answers(t, names, { mayGiveSecret: false, isSecretVariable: false, isSecretField: false });
});

t.test('the way to a secret is withheld, but is not itself one', async (t) => {
  const names = 'SSH_AUTH_SOCK API_KEY_FILE key_env key_cmd token_url AUTH0_DOMAIN COOKIE_DOMAIN';
  answers(t, names, { mayGiveSecret: true, isSecretVariable: false, isSecretField: false });
});

t.test('a name that the user chose in the settings is not taken for a secret', async (t) => {
  t.same(words('secret_agent token-saver secret.save auth').filter(isSecretField), []);
});

t.test('free text speaks of a secret by a sure word, a variable or a flag', async (t) => {
  const sure = ['api.?key', 'my Password', 'DB_PASS', 'GH_PAT', 'mysql --pass'];
  t.same(sure.filter(speaksOfSecret), sure);
  t.same(['gh auth status', 'the tests pass', 'useAuth', 'max_tokens', 'keyboard'].filter(speaksOfSecret), []);
});

t.test('files of credentials are known by name, and their templates are not', async (t) => {
  const held = words('.env .ENV .env.production .envrc .netrc auth.json mcp-tokens.json id_ed25519');
  t.same(held.filter(isCredentialName), held);
  t.same(words('.env.example env.ts id_ed25519.pub oauth.json').filter(isCredentialName), []);
});

const filler = (length) => 'aB3'.repeat(length).slice(0, length);

t.test('tokens and private keys are known by their form', async (t) => {
  const armour = (kind) => `-----BEGIN ${kind}-----\n${filler(64)}\n-----END ${kind}-----`;
  const secrets = [
    ...words('sk-ant- sk_live_ hf_ ghp_ ghr_ github_pat_ glpat- xoxb- npm_ whsec_ pypi-AgE ya29.').map(
      (prefix) => prefix + filler(36),
    ),
    'sk-my-gateway-master-key',
    `AKIA${'A1'.repeat(8)}`,
    `eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`,
    ...['RSA PRIVATE KEY', 'OPENSSH PRIVATE KEY', 'PGP PRIVATE KEY BLOCK'].map(armour),
  ];
  for (const secret of secrets) t.equal(redactTokens(`("${secret}")`), '("[redacted]")', secret.slice(0, 24));
});

t.test('a password goes from an address, and a value from behind its name', async (t) => {
  const cases = {
    'postgres://app:pw@db/app': 'postgres://app:[redacted]@db/app',
    'redis://:hunter2@cache:6379': 'redis://:[redacted]@cache:6379',
    'https://me:p@ss@host/a@b': 'https://me:[redacted]@host/a@b',
    'DB_PASS=correct-horse GH_PAT="battery-staple"': 'DB_PASS=[redacted] GH_PAT="[redacted]"',
    'aws_secret_access_key = wJalrXUtnFEMI': 'aws_secret_access_key = [redacted]',
  };
  for (const [text, hidden] of Object.entries(cases)) t.equal(redact(text), hidden);
});

t.test('ordinary code holds no secret', async (t) => {
  const code = [
    'hf_model_name_or_path = "bert"',
    'sk_buff_head_init_class(&queue); rk_iommu_v2_probe_device();',
    'npm_config_update_notifier npm_lifecycle_event',
    'http://localhost:3000/@scope/name git@github.com:a/b.git',
    'MAX_TOKENS=100000000 DB_PASS=$FROM_THE_VAULT { key: "created_at" }',
  ];
  t.same(code.filter(holdsSecret), []);
});

t.test('the value of a secret variable is known wherever it turns up', async (t) => {
  rememberSecretVariables({ MYSQL_PWD: 'orchid-lantern', API_KEY_FILE: '/etc/app/first', EDITOR: 'emacsclient' });
  t.equal(redactTokens('orchid-lantern /etc/app/first emacsclient'), '[redacted] /etc/app/first emacsclient');
});
