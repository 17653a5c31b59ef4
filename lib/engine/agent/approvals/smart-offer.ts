// With no mode configured, the first question that the sandbox would have spared offers `smart`.
import * as z from 'zod';
import { isMapping } from '../../../base/json.js';
import type { Config } from '../../../config/config.js';
import { readConfigText } from '../../../config/config-file.js';
import { JsonFile } from '../../store/json-file.js';

const schema = z.object({ smart: z.boolean() });

const offersFile = ({ home }: Config) =>
  new JsonFile(home.offers, { version: 1, schema, empty: () => ({ smart: false }) }, () => {});

export async function isOfferDue(config: Config): Promise<boolean> {
  if (offersFile(config).read().smart) return false;
  const { text } = readConfigText(config.home.config);
  if (!text.includes('approvals')) return true;
  const { root } = await (await import('../../../config/settings/kept-parse.js')).parsedConfig(config.home, text);
  return !(isMapping(root) && isMapping(root['approvals']) && 'mode' in root['approvals']);
}

export async function noteOffered(config: Config): Promise<void> {
  await offersFile(config).update((content) => void (content.smart = true));
}
