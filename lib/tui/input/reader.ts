import type { Readable } from 'node:stream';
import { afterInput } from './timer.js';
import { Decoder, type Input } from './decoder.js';

/** The only reader of the keyboard. Returns a function that stops it. */
export function readKeyboard(input: Readable, deliver: (strokes: Input[]) => void): () => void {
  const decoder = new Decoder();
  let cancelFlush: (() => void) | undefined;

  function emit(strokes: Input[]): void {
    const { patience } = decoder;
    cancelFlush?.();
    cancelFlush = patience === undefined ? undefined : afterInput(patience, () => emit(decoder.flush()));
    if (strokes.length > 0) deliver(strokes);
  }

  const onData = (bytes: Buffer) => emit(decoder.push(bytes));
  input.on('data', onData).resume();
  return () => {
    cancelFlush?.();
    input.off('data', onData).pause();
  };
}
