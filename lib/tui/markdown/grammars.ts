// Prism's grammars, each loaded when code in its language first comes into view.
import { onDemand } from './on-demand.js';

// Spelled out, so that the bundler finds them.
const FILES = {
  typescript: () => import('prismjs/components/prism-typescript.js'),
  jsx: () => import('prismjs/components/prism-jsx.js'),
  tsx: () => import('prismjs/components/prism-tsx.js'),
  json: () => import('prismjs/components/prism-json.js'),
  yaml: () => import('prismjs/components/prism-yaml.js'),
  toml: () => import('prismjs/components/prism-toml.js'),
  ini: () => import('prismjs/components/prism-ini.js'),
  bash: () => import('prismjs/components/prism-bash.js'),
  python: () => import('prismjs/components/prism-python.js'),
  ruby: () => import('prismjs/components/prism-ruby.js'),
  go: () => import('prismjs/components/prism-go.js'),
  rust: () => import('prismjs/components/prism-rust.js'),
  c: () => import('prismjs/components/prism-c.js'),
  cpp: () => import('prismjs/components/prism-cpp.js'),
  csharp: () => import('prismjs/components/prism-csharp.js'),
  java: () => import('prismjs/components/prism-java.js'),
  kotlin: () => import('prismjs/components/prism-kotlin.js'),
  swift: () => import('prismjs/components/prism-swift.js'),
  lua: () => import('prismjs/components/prism-lua.js'),
  sql: () => import('prismjs/components/prism-sql.js'),
  diff: () => import('prismjs/components/prism-diff.js'),
  docker: () => import('prismjs/components/prism-docker.js'),
  makefile: () => import('prismjs/components/prism-makefile.js'),
  hcl: () => import('prismjs/components/prism-hcl.js'),
  'markup-templating': () => import('prismjs/components/prism-markup-templating.js'),
  php: () => import('prismjs/components/prism-php.js'),
};

/** The names of each language, Prism's first, and the files that it needs in order. Three come with Prism itself. */
const LANGUAGES: [names: string[], files: (keyof typeof FILES)[]][] = [
  [['markup', 'html', 'xml', 'svg'], []],
  [['css'], []],
  [['javascript', 'js', 'mjs', 'cjs'], []],
  [['typescript', 'ts'], ['typescript']],
  [['jsx'], ['jsx']],
  [['tsx'], ['typescript', 'jsx', 'tsx']],
  [['json', 'jsonc', 'jsonl'], ['json']],
  [['yaml', 'yml'], ['yaml']],
  [['toml'], ['toml']],
  [['ini'], ['ini']],
  [['bash', 'sh', 'shell', 'zsh', 'console'], ['bash']],
  [['python', 'py'], ['python']],
  [['ruby', 'rb'], ['ruby']],
  [['go', 'golang'], ['go']],
  [['rust', 'rs'], ['rust']],
  [['c', 'h'], ['c']],
  [
    ['cpp', 'c++', 'cc', 'hpp'],
    ['c', 'cpp'],
  ],
  [['csharp', 'cs', 'c#'], ['csharp']],
  [['java'], ['java']],
  [['kotlin', 'kt'], ['kotlin']],
  [['swift'], ['swift']],
  [['lua'], ['lua']],
  [['sql'], ['sql']],
  [['diff', 'patch'], ['diff']],
  [['docker', 'dockerfile'], ['docker']],
  [['makefile', 'make'], ['makefile']],
  [['hcl', 'terraform', 'tf'], ['hcl']],
  [['php'], ['markup-templating', 'php']],
];

/** Prism's name for the language, once its grammar is there. */
export function loadedGrammar(language: string): string | undefined {
  const [[name] = [], files = []] = LANGUAGES.find(([names]) => names.includes(language.toLowerCase())) ?? [];
  if (name === undefined || files.length === 0) return name;
  return onDemand(`grammar ${name}`, async () => {
    for (const file of files) await FILES[file]();
    return name;
  });
}
