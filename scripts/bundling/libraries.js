// Large libraries that many runs never use get a bundle each, which lib/cli/launch.ts loads on demand.
const BUNDLE_OF = {
  '@agentclientprotocol/sdk': 'acp',
  '@anthropic-ai/bedrock-sdk': 'bedrock',
  '@anthropic-ai/vertex-sdk': 'vertex',
  '@aws-sdk/credential-providers': 'bedrock',
  '@exodus/bytes/encoding.js': 'encodings',
  '@exodus/bytes/multi-byte.js': 'encodings',
  '@exodus/bytes/single-byte.js': 'encodings',
  '@modelcontextprotocol/client': 'mcp2026',
  '@modelcontextprotocol/sdk': 'mcp',
  ajv: 'ajv',
  'ajv-formats': 'ajv',
  croner: 'croner',
  diff: 'diff',
  'google-auth-library': 'vertex',
  'http-proxy-agent': 'proxy',
  'https-proxy-agent': 'proxy',
  marked: 'marked',
  openai: 'openai',
  tar: 'tar',
  unbash: 'unbash',
  'vscode-jsonrpc': 'jsonrpc',
  yaml: 'yaml',
};

/** The plugin leaves them out of a build. After that, `entries` gives the source of each one's own bundle. */
export function librariesApart() {
  const wanted = new Map();
  const plugin = {
    name: 'libraries-apart',
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(${Object.keys(BUNDLE_OF).join('|')})(/|$)`) }, ({ path, importer }) => {
        const [library] = /^(@[^/]+\/)?[^/]+/.exec(path);
        // The part of a library that stays in the bundle keeps what it imports of itself.
        if (importer.includes(`node_modules/${library}/`)) return undefined;
        const name = BUNDLE_OF[path] ?? BUNDLE_OF[library];
        wanted.set(name, (wanted.get(name) ?? new Set()).add(path));
        return { path: `library:${name}:${path}`, external: true };
      });
    },
  };
  const sourceOf = (modules) =>
    [...modules]
      .toSorted((one, other) => one.localeCompare(other))
      .map((path) => `export * as '${path}' from '${path}';`)
      .join('\n');
  return { plugin, entries: () => [...wanted].map(([name, modules]) => [name, sourceOf(modules)]) };
}
