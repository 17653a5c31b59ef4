import type { AttachmentLabel } from './shapes.js';

/** A user's message as the transcript shows it. */
export function withMarkers(text: string, attachments: readonly Pick<AttachmentLabel, 'kind' | 'name'>[] = []): string {
  return attachments.reduce((all, { kind, name }) => `${all}\n[${kind}: ${name}]`, text);
}
