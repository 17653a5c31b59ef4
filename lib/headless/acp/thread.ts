import { sanitize } from '../../base/sanitize.js';
import type { Item, NoticeItem, TextItem, ToolItem } from '../../protocol/shapes.js';
import type { Editor } from './editor.js';
import { isOver, toolCallOf } from './tool-calls.js';

const REMARK = `remark-${process.pid}-`;

const CHUNKS = {
  user: 'user_message_chunk',
  assistant: 'agent_message_chunk',
  reasoning: 'agent_thought_chunk',
} as const;

/** The conversation as the editor has it. It can only be added to, so this remembers what has been sent. */
export class Thread {
  workspace = '';
  /** Its files lie on a host or in a container. */
  isFar = false;
  /** By item, how much of its text. */
  private readonly sent = new Map<string, number>();
  private readonly openCalls = new Map<string, ToolItem>();
  /** The text that the next chunk would be joined to. */
  private last: { role: TextItem['role']; id: string } | undefined;
  private remarks = 0;

  constructor(private readonly editor: Editor) {}

  /** Sends whatever the editor lacks of this item. */
  show(item: Item): void {
    const length = this.sent.get(item.id);
    if (item.role === 'tool') return this.showCall(item);
    if (item.role !== 'notice') return this.append({ ...item, text: item.text.slice(length) });
    if (length === undefined) this.notify(item.level, item.text);
    this.sent.set(item.id, 0);
  }

  /** For what the editor has already, or does not want. */
  skip(item: Item): void {
    if (item.role !== 'tool' || isOver(item)) this.sent.set(item.id, item.role === 'tool' ? 0 : Infinity);
    // A note may have come after the user's message, and the reply must not run on in it.
    if (!this.last?.id.startsWith(REMARK)) this.last = undefined;
  }

  append({ role, id, text }: TextItem): void {
    if (!text) return;
    const gap = this.last?.role === role && this.last.id !== id ? '\n\n' : '';
    this.last = { role, id };
    this.sent.set(id, (this.sent.get(id) ?? 0) + text.length);
    const content = { type: 'text', text: gap + sanitize(text) } as const;
    this.editor.update({ sessionUpdate: CHUNKS[role], messageId: id, content });
  }

  /** Words of our own, in Markdown. */
  say(text: string): void {
    this.append({ role: 'assistant', id: REMARK + ++this.remarks, text });
  }

  notify(severity: NoticeItem['level'], text: string): void {
    if (!this.editor.capabilities.session?.notices) return this.say(text.replace(/^/gm, '> '));
    const [title = '', ...more] = sanitize(text).trim().split('\n');
    this.editor.update({ sessionUpdate: 'notice', severity, title, description: more.join('\n') || undefined });
  }

  discard(ids: string[]): void {
    const wasShown = ids.some((id) => Number.isFinite(this.sent.get(id)));
    if (wasShown) this.notify('info', 'The last part above was taken out of the conversation.');
  }

  /** A call that has yet to start. */
  waitingCall(id: string): ToolItem | undefined {
    const call = this.openCalls.get(id);
    return call?.started_at ? undefined : call;
  }

  failOpenCalls(): void {
    for (const call of this.openCalls.values()) this.showCall({ ...call, state: 'cancelled' });
  }

  private showCall(item: ToolItem): void {
    const isKnown = this.sent.has(item.id);
    if (isKnown && !this.openCalls.has(item.id)) return;
    this.sent.set(item.id, 0);
    if (isOver(item)) this.openCalls.delete(item.id);
    else this.openCalls.set(item.id, item);
    const call = toolCallOf(item, this.isFar ? undefined : this.workspace);
    if (!isKnown) this.last = undefined;
    // What its request shows stays until there is something to put in its place.
    const content = isOver(item) || call.content?.length ? call.content : undefined;
    this.editor.update(
      isKnown ? { ...call, content, sessionUpdate: 'tool_call_update' } : { ...call, sessionUpdate: 'tool_call' },
    );
  }
}
