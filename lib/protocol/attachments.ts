import type { AttachmentLabel } from './shapes.js';

/** A user's message as the transcript shows it. */
export function withMarkers(text: string, attachments: readonly Pick<AttachmentLabel, 'kind' | 'name'>[] = []): string {
  return [text, ...attachments.map(({ kind, name }) => `[${kind}: ${name}]`)].join('\n');
}
