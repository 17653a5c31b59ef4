// Turns what a client attaches into what is stored. All is checked here, before the input is accepted.
import { basename, resolve } from 'node:path';
import { type Notify, warningOnce } from '../feed.js';
import { expandTilde } from '../../../base/paths.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Attachment } from '../../../protocol/shapes.js';
import { decodeText, describeInvalid } from '../../../base/decode.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { asSpelledOnDisk } from '../../../base/spelling.js';
import { looksLikeImage, MOST_IMAGE_CHARACTERS } from '../../models/images/inspect.js';
import { LARGEST_SCALED_BYTES, takeImage } from '../../models/images/scale.js';
import { describeMasked, type LoadFilter, withNote } from '../../secrets/notes.js';
import type { StoredAttachment } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { versionOf } from '../../workspace/seen-files.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Permissions } from '../approvals/permissions.js';

const LARGEST_TEXT_BYTES = 256_000;
const MOST_ATTACHMENTS = 20;

const refuse = (message: string) => new RequestError('invalid_params', message, 'attachments');

/** A picture that is dropped on the terminal has a path of this machine, which counts where the workspace has none. */
async function locate(named: string, { workspace, local }: Permissions): Promise<{ path: string; side: Workspace }> {
  const locateIn = async (side: Workspace) => {
    await side.open();
    return { side, path: await asSpelledOnDisk(resolve(side.folder, expandTilde(named, side.home)), side.files) };
  };
  const there = await locateIn(workspace);
  if (!workspace.far || (await workspace.files.entryAt(there.path))) return there;
  const here = await locateIn(local);
  return (await readStart(here.path, local).then(looksLikeImage, () => false)) ? here : there;
}

/** Naming a file is the user's leave to read it, so only a deny rule stands in the way. */
async function checkMayAttach(given: Attachment[], permissions: Permissions): Promise<void> {
  if (given.length > MOST_ATTACHMENTS)
    throw refuse(`A message takes ${MOST_ATTACHMENTS} images and files at most, and this one has ${given.length}.`);
  for (const attachment of given) {
    // What is sent along, or kept from an earlier message, has the file's path for its name.
    const { path, side } = await locate('path' in attachment ? attachment.path : attachment.name, permissions);
    const { decision, rule } = await permissions.judge(
      'read_file',
      { kind: 'read', path },
      'manual',
      undefined,
      [],
      side.far !== undefined,
    );
    if (decision !== 'deny') continue;
    throw new RequestError(
      'permission_denied',
      `Cannot attach ${path}: the rule ${rule} forbids reading it.`,
      'attachments',
    );
  }
}

type Warn = (text: string) => void;

export async function loadAttachments(
  given: Attachment[],
  log: SessionLog,
  permissions: Permissions,
  notify: Notify,
  secrets: LoadFilter,
): Promise<StoredAttachment[]> {
  await checkMayAttach(given, permissions);
  // A file is loaded when it is attached, and again when it is sent.
  const loaded = await Promise.all(
    given.map((attachment) => load(attachment, log, permissions, warningOnce(log, notify))),
  );
  const characters = loaded.reduce((sum, one) => sum + (one.kind === 'image' ? one.data.length : 0), 0);
  if (characters > MOST_IMAGE_CHARACTERS)
    throw refuse(`The images come to over ${(MOST_IMAGE_CHARACTERS * 0.75) / 1e6} MB; send fewer at a time.`);
  return Promise.all(loaded.map((one) => withoutSecrets(one, permissions, secrets, warningOnce(log, notify))));
}

async function withoutSecrets(attachment: StoredAttachment, permissions: Permissions, secrets: LoadFilter, warn: Warn) {
  if (attachment.kind !== 'file') return attachment;
  const { path } = await locate(attachment.name, permissions);
  const filtered = await (await secrets()).apply(attachment.text, { path, signal: new AbortController().signal });
  if (filtered.masked > 0)
    warn(`${attachment.name}: ${describeMasked(filtered.masked)}. The model can ask to see one.`);
  return { ...attachment, text: withNote(filtered) };
}

async function load(
  attachment: Attachment,
  log: SessionLog,
  permissions: Permissions,
  warn: Warn,
): Promise<StoredAttachment> {
  if ('data' in attachment)
    return classify(attachment.name, Buffer.from(attachment.data, 'base64'), attachment.mime, warn);
  if ('path' in attachment) {
    const { path, side } = await locate(attachment.path, permissions);
    const bytes = await readStart(path, side);
    const name = looksLikeImage(bytes) ? basename(attachment.path) : attachment.path;
    const loaded = await classify(name, bytes, attachment.mime, warn);
    // Only a read tells the model that a file may be in another encoding.
    if (loaded.kind === 'image' || decodeText(bytes).invalid) return loaded;
    return { ...loaded, seen: { path: await side.files.resolve(path), version: versionOf(bytes) } };
  }
  const [inputId, index] = attachment.ref.split('/');
  const input = log.entries.findLast(({ id }) => id === inputId);
  const kept = input?.type === 'input' ? input.attachments?.[Number(index)] : undefined;
  if (!kept) throw refuse('An attachment belongs to another session; attach its file again.');
  return kept;
}

/** The bytes decide. A stated image type only keeps a file that is none from going as text. */
async function classify(given: string, bytes: Buffer, mime: string | undefined, warn: Warn): Promise<StoredAttachment> {
  const name = oneLine(given);
  if (looksLikeImage(bytes) || mime?.startsWith('image/')) {
    const found = await takeImage(bytes);
    if ('problem' in found) throw refuse(`${name} ${found.problem}.`);
    return { kind: 'image', name, ...found.image };
  }
  const { text, invalid } = decodeText(bytes.subarray(0, LARGEST_TEXT_BYTES + 1));
  if (text.includes('\0')) throw refuse(`${name} is neither text nor a PNG, JPEG, GIF or WebP image.`);
  if (bytes.length > LARGEST_TEXT_BYTES)
    throw refuse(`${name} is over ${LARGEST_TEXT_BYTES / 1000} KB; name it in the message, and the model can read it.`);
  if (invalid) warn(describeInvalid(name, invalid));
  return { kind: 'file', name, text };
}

/** Enough to tell that a file is too large. A pipe or a device could block, so it is not opened. */
async function readStart(path: string, { files }: Workspace): Promise<Buffer> {
  try {
    const kind = await files.kindAt(path);
    const file = kind === 'file' ? await files.open(await files.resolve(path)) : undefined;
    if (!file) throw new Error(kind ? 'not a file' : 'no such file');
    const reading = file.size > LARGEST_SCALED_BYTES ? file.read(0, LARGEST_SCALED_BYTES + 1) : file.readAll();
    return await reading.finally(() => file.close());
  } catch (error) {
    const why = codeOf(error) ?? messageOf(error);
    throw refuse(`Cannot attach ${path} (${why}); check the path.`);
  }
}
