import type { Readable } from 'node:stream';
import { REPLACEMENT, TextStream } from '../base/decode.js';
import { LineSplitter, MAX_REQUEST_BYTES } from '../protocol/framing.js';

export type Line = string | { problem: string };

/** Lines with any ending, but no empty ones. Reads no faster than they are taken. */
export async function* linesOf(input: Readable): AsyncGenerator<Line> {
  const lines: Line[] = [];
  let stream: TextStream | undefined;
  const splitter = new LineSplitter(
    MAX_REQUEST_BYTES,
    (line) => {
      const isGarbled = stream?.invalid && line.includes(REPLACEMENT);
      lines.push(isGarbled ? { problem: 'The line is in another encoding; send UTF-8.' } : line);
    },
    () => lines.push({ problem: 'The line is over the 8 MiB limit.' }),
  );
  for await (const chunk of input as AsyncIterable<Buffer>) {
    stream ??= new TextStream(chunk);
    splitter.push(Buffer.from(stream.push(chunk).replaceAll('\r', '\n')));
    yield* lines.splice(0);
  }
  splitter.push(Buffer.from('\n'));
  yield* lines;
}
