// Amazon Bedrock and Google Vertex AI: their addresses go by region, and the cloud's own credentials stand in for a key.
import type { Config } from '../config.js';
import { type KnownProvider, originOf } from './known-providers.js';

export interface Aws {
  kind: 'bedrock';
  region: string;
  /** These may come from the home's .env, which AWS's own chain does not read. */
  profile?: string;
  keys?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

export interface Google {
  kind: 'vertex';
  region: string;
  /** Else the credentials say. */
  project?: string;
  /** Else Google's default credentials. */
  credentialsFile?: string;
}

export type Cloud = Aws | Google;

/** Stands in an address until the credentials have named the project. */
export const SOME_PROJECT = '/projects/-/';
export const REGION_SHAPE = /^[a-z\d-]+$/;

/** `address` is the one that the user gave, if any. */
export function cloudOf({ settings, env }: Config, known: KnownProvider | undefined, address = ''): Cloud | undefined {
  const first = (...values: (string | undefined)[]) => values.map((value) => value?.trim()).find(Boolean);
  if (known?.cloud === 'vertex') {
    return {
      kind: 'vertex',
      region: first(env.VERTEX_REGION, settings['vertex.region']) ?? 'global',
      project: first(env.VERTEX_PROJECT_ID, settings['vertex.project_id']),
      credentialsFile: first(env.VERTEX_CREDENTIALS_PATH, env.GOOGLE_APPLICATION_CREDENTIALS),
    };
  }
  if (known?.cloud !== 'bedrock') return undefined;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  // A signature holds only in its own region.
  const inAddress = /^https:\/\/bedrock-runtime[\w-]*\.([a-z\d-]+)\./.exec(address)?.[1];
  return {
    kind: 'bedrock',
    region: first(inAddress, settings['bedrock.region'], env.AWS_REGION, env.AWS_DEFAULT_REGION) ?? 'us-east-1',
    profile: first(env.AWS_PROFILE),
    keys:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: first(env.AWS_SESSION_TOKEN) }
        : undefined,
  };
}

export function regionalAddress({ kind, region }: Cloud): string {
  if (kind === 'bedrock') return `https://bedrock-runtime.${region}.amazonaws.com`;
  if (region === 'us' || region === 'eu') return `https://aiplatform.${region}.rep.googleapis.com`;
  return `https://${region === 'global' ? '' : `${region}-`}aiplatform.googleapis.com`;
}

/** Claude's clients add their own paths to the cloud's address. Other models lie under an OpenAI-compatible one. */
export function addressOn(cloud: Cloud, address: string, isMessages: boolean): string {
  if (!originOf(address)) return address;
  const root = address.replace(/(\/openai)?(\/v1(beta1)?(\/projects\/.*)?)?\/*$/, '');
  if (isMessages) return root;
  if (cloud.kind === 'bedrock') return `${root}/openai/v1`;
  const project = cloud.project ? `/projects/${encodeURIComponent(cloud.project)}/` : SOME_PROJECT;
  return `${root}/v1beta1${project}locations/${cloud.region}/endpoints/openapi`;
}
