// What stands in for an API key on Bedrock and Vertex. Each cloud's libraries load only when it is used.
import { SOME_PROJECT } from '../../../config/providers/clouds.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { ModelError } from '../../models/model.js';
import { abortable } from '../../../base/waiting.js';

const FIXES = {
  bedrock: 'Check AWS_PROFILE or AWS_ACCESS_KEY_ID, or save a Bedrock API key with /login bedrock.',
  vertex: 'Check VERTEX_CREDENTIALS_PATH and VERTEX_PROJECT_ID, or run: gcloud auth application-default login',
};

/** The route, complete, with the token to send there, if it takes one. Throws where the cloud has no credentials. */
export async function enterCloud(route: Route, signal: AbortSignal): Promise<{ route: Route; key?: string }> {
  const { cloud } = route;
  if (cloud?.kind === 'bedrock') {
    const { awsCredentials } = await import('../../models/clouds/bedrock.js');
    await abortable(awsCredentials(route, cloud), signal);
  }
  if (cloud?.kind !== 'vertex') return { route };
  const { googleAccess } = await import('../../models/clouds/vertex.js');
  const { token, project } = await abortable(googleAccess(route, cloud), signal);
  const baseUrl = route.baseUrl.replace(SOME_PROJECT, `/projects/${encodeURIComponent(project)}/`);
  return { route: { ...route, baseUrl, cloud: { ...cloud, project } }, key: token };
}

/** After a refusal: the next request gets its credentials anew. */
export async function leaveCloud({ cloud }: Route): Promise<void> {
  if (cloud?.kind === 'bedrock') (await import('../../models/clouds/bedrock.js')).forgetAwsCredentials();
  if (cloud?.kind === 'vertex') (await import('../../models/clouds/vertex.js')).forgetGoogleAccess();
}

export function withCloudFix({ cloud }: Route, cause: ModelError): ModelError {
  return new ModelError('auth', cause.problem.replace(/\.?$/, '.'), { advice: cloud && FIXES[cloud.kind], cause });
}
