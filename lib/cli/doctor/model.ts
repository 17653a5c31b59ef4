// Checks the key and the endpoint by listing the models, which costs nothing.
import { timeLimit } from '../../base/waiting.js';
import type { Config } from '../../config/config.js';
import { type Credential, findApiKey, howToSaveKey } from '../../config/providers/credentials.js';
import type { ModelSpec } from '../../config/settings/model-kinds.js';
import { resolveRoute, type Route, routeForKey } from '../../config/providers/resolve-route.js';
import { enterCloud, withCloudFix } from '../../engine/agent/model/cloud-access.js';
import { runKeyCommand } from '../../engine/agent/model/key-command.js';
import { located } from '../../engine/agent/model/local-servers.js';
import { listModels } from '../../engine/models/list-models.js';
import { ModelError } from '../../engine/models/model.js';
import { messageOf } from '../../base/errors.js';
import { type Finding, finding } from './finding.js';

const PATIENCE_MS = 15_000;

export async function checkModel(config: Config, wanted: ModelSpec): Promise<Finding[]> {
  const { signal } = new AbortController();
  const route = await located(resolveRoute(config, wanted), signal);
  if (route.problem) {
    return [finding('FAIL', 'Endpoint', `${route.problem}. Choose another: hermes-tui config set model.provider NAME`)];
  }
  const { command, isOptional, variables } = route.key;
  const fix = `To save one, ${howToSaveKey(variables[0])}.`;
  let credential: Credential | undefined;
  try {
    credential = command ? await runKeyCommand(config, command, route.provider, signal) : findApiKey(config, route.key);
  } catch (error) {
    return [finding('FAIL', 'Credentials', messageOf(error))];
  }
  if (route.cloud && (credential || isOptional)) return checkCloud(route, credential);
  if (!credential && !isOptional) return [finding('FAIL', 'Credentials', `No key for ${route.title}. ${fix}`)];
  return [
    finding('ok', 'Credentials', credential?.source ?? 'no key is set, and this endpoint may need none'),
    await checkEndpoint(
      routeForKey(route, credential?.key),
      credential,
      credential ? `Correct ${credential.source}.` : fix,
    ),
  ];
}

async function checkCloud(route: Route, credential: Credential | undefined): Promise<Finding[]> {
  try {
    if (!credential) await enterCloud(route, timeLimit(PATIENCE_MS));
  } catch (error) {
    const silence = `${route.title} gave no credentials in ${PATIENCE_MS / 1000} s. Check your network.`;
    return [finding('FAIL', 'Credentials', error instanceof ModelError ? withCloudFix(route, error).message : silence)];
  }
  return [
    finding('ok', 'Credentials', credential?.source ?? `your login for ${route.title}`),
    finding('warn', 'Endpoint', `${route.title} lists no models here, so only a prompt can try ${route.apiModel}.`),
  ];
}

async function checkEndpoint(route: Route, credential: Credential | undefined, keyFix: string): Promise<Finding> {
  const { apiModel, addressSetting, baseUrl } = route;
  const address = URL.canParse(baseUrl) ? new URL(baseUrl).origin : 'The endpoint';
  const patience = timeLimit(PATIENCE_MS);
  try {
    const names = await listModels(route, credential?.key, patience);
    // A listing may add a date or a tag to the name.
    if (names.some((name) => name.includes(apiModel))) return finding('ok', 'Endpoint', `${address} has ${apiModel}`);
    return finding('warn', 'Endpoint', `${address} does not list ${apiModel}. If it is refused, set model.default.`);
  } catch (error) {
    if (patience.aborted) {
      const text = `${address} gave no answer in ${PATIENCE_MS / 1000} s. Check your network and ${addressSetting}.`;
      return finding('FAIL', 'Endpoint', text);
    }
    if (!(error instanceof ModelError)) return finding('FAIL', 'Endpoint', messageOf(error));
    const { status } = error.details;
    if (status === 404 || status === 405) {
      return finding('warn', 'Endpoint', `${address} lists no models. If a prompt fails too, check ${addressSetting}.`);
    }
    return finding('FAIL', 'Endpoint', error.kind === 'auth' ? `${error.message} ${keyFix}` : error.message);
  }
}
