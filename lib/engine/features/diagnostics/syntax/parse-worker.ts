import { parentPort, workerData } from 'node:worker_threads';

export interface ParseRequest {
  grammar: 'json' | 'commented-json' | 'jsonc' | 'yaml' | 'javascript' | 'typescript';
  text: string;
}

async function parse({ grammar, text }: ParseRequest) {
  if (grammar === 'yaml') return (await import('./yaml.js')).parseYaml(text);
  if (grammar === 'javascript' || grammar === 'typescript')
    return (await import('./script.js')).parseScript(text, grammar);
  return (await import('./json.js')).parseJson(text, grammar);
}

parentPort?.postMessage(await parse(workerData as ParseRequest));
