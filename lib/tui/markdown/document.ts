// The pieces of a text that grows. Each character is scanned once, but for those of the line being written.
import { previousBoundary } from '../paint/graphemes.js';
import { sliceOf, type TextEntry } from '../state/transcript.js';
import { MAX_CHARACTERS, scanLine, START, type Piece, type Scan } from './blocks.js';

export interface Pieces {
  length: number;
  at(index: number): Piece | undefined;
}

/** Where a line that is too long for one piece is cut: after a sentence, else after a word. */
function cutOf(window: string): number {
  const places = [window.lastIndexOf('. ') + 2, window.lastIndexOf('。') + 1, window.lastIndexOf(' ') + 1];
  return places.find((place) => place > window.length / 2) ?? previousBoundary(window, window.length - 1);
}

class Document {
  length = 0;
  private readonly done: Piece[] = [];
  private unsettled: Piece[] = [];
  private scan: Scan = START;
  private scanned = 0;

  get pieces(): Pieces {
    const { done, unsettled } = this;
    const { length } = done;
    return { length: length + unsettled.length, at: (n) => (n < length ? done[n] : unsettled[n - length]) };
  }

  catchUp(entry: TextEntry): void {
    this.length = entry.text.length;
    const lines = sliceOf(entry, this.scanned, this.length).split('\n');
    const last = lines.pop() ?? '';
    for (const line of lines) {
      this.settle(this.cutDown(line));
      this.scanned++;
    }
    const rest = this.cutDown(last);
    this.unsettled = [];
    const { open } = rest ? scanLine(this.scan, rest, this.length, this.unsettled) : this.scan;
    if (open) this.unsettled.push(open);
  }

  private settle(line: string): void {
    this.scanned += line.length;
    this.scan = scanLine(this.scan, line, this.scanned, this.done);
  }

  /** Settles the start of an overlong line, and gives what is left. */
  private cutDown(line: string): string {
    let rest = line;
    while (rest.length > MAX_CHARACTERS) {
      const cut = cutOf(rest.slice(0, MAX_CHARACTERS));
      this.settle(rest.slice(0, cut));
      const { open } = this.scan;
      if (open) this.scan = { ...this.scan, open: { ...open, goesOn: 'same-line' } };
      rest = rest.slice(cut);
    }
    return rest;
  }
}

const documents = new WeakMap<object, Document>();

export function piecesOf(entry: TextEntry): Pieces {
  let document = documents.get(entry.identity);
  if (!document || document.length > entry.text.length) documents.set(entry.identity, (document = new Document()));
  if (document.length < entry.text.length) document.catchUp(entry);
  return document.pieces;
}

export function linesOf(entry: TextEntry, { lines }: Piece): string[] {
  return lines.map(([start, end]) => sliceOf(entry, start, end));
}

/** The fenced blocks as they were written, without their fences and the indents of their lists. */
export function codeBlocksOf(entry: TextEntry): { language: string; text: string }[] {
  const pieces = piecesOf(entry);
  const blocks = [];
  let text = '';
  for (let index = 0, piece; (piece = pieces.at(index)); index++) {
    if (piece.kind !== 'code') continue;
    text += linesOf(entry, piece).join('\n') + (piece.goesOn === 'next-line' ? '\n' : '');
    if (piece.goesOn) continue;
    if (text) blocks.push({ language: piece.language ?? '', text });
    text = '';
  }
  return blocks;
}
