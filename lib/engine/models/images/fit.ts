import { inspectImage, MOST_IMAGE_CHARACTERS } from './inspect.js';
import type { Message } from '../model.js';
import type { Image } from '../../store/sessions/blocks.js';

const MOST_IMAGES = 20;
// Claude takes more than twenty only if all are this small.
const MANY_IMAGES = { count: 100, longestSide: 2000 };

interface Inspected {
  /** With its real type. Tools return whatever their servers gave them. */
  image: Image;
  longestSide: number;
}

const inspected = new WeakMap<Image, Inspected | string>();

function inspect(image: Image): Inspected | string {
  let verdict = inspected.get(image);
  if (verdict === undefined) {
    const found = inspectImage(Buffer.from(image.data, 'base64'));
    if ('problem' in found) verdict = found.problem;
    else {
      const isExact = found.image.mime === image.mime && found.image.data === image.data;
      verdict = { image: isExact ? image : found.image, longestSide: Math.max(found.width, found.height) };
    }
    inspected.set(image, verdict);
  }
  return verdict;
}

interface Fitting {
  isRefused(image: Image): boolean;
  /** Thinking is bound to the images before it, and would go with them. */
  bindsThinking: boolean;
}

/** Keeps the newest images that one request can hold, and tells the model of each that is left out. */
export function fitImages(stored: Message[], fitting: Fitting): { messages: Message[]; sent: Image[] } {
  const judge = (image: Image) =>
    fitting.isRefused(image) ? 'cannot be shown to this model; say so if it matters' : inspect(image);
  const verdicts = stored.map((message) => (message.role === 'assistant' ? [] : (message.images ?? []).map(judge)));
  let dropped = countDropped(stored, verdicts, fitting.bindsThinking);
  const sent: Image[] = [];

  const messages = stored.map((message, index): Message => {
    if (message.role === 'assistant' || !message.images?.length) return message;
    const images: Image[] = [];
    const notes: string[] = [];
    for (const [position, image] of message.images.entries()) {
      const verdict = verdicts[index]?.[position];
      if (typeof verdict !== 'object') notes.push(`[An image here ${verdict}.]`);
      else if (dropped-- > 0) notes.push('[An image here made room for newer ones.]');
      else {
        images.push(verdict.image);
        sent.push(image);
      }
    }
    return { ...message, text: [message.text, ...notes].join('\n'), images };
  });
  return { messages, sent };
}

/** Half go at a time, and only what came before decides when, so that the request's prefix seldom changes. */
function countDropped(stored: Message[], verdicts: (Inspected | string)[][], bindsThinking: boolean): number {
  const kept: Inspected[] = [];
  let dropped = 0;
  let hasThought = false;
  const fits = (share: number) => {
    const mayHoldMany = hasThought && kept.every(({ longestSide }) => longestSide <= MANY_IMAGES.longestSide);
    const characters = kept.reduce((sum, { image }) => sum + image.data.length, 0);
    const most = mayHoldMany ? MANY_IMAGES.count : MOST_IMAGES;
    return kept.length <= most * share && characters <= MOST_IMAGE_CHARACTERS * share;
  };
  for (const [index, message] of stored.entries()) {
    if (message.role === 'assistant')
      hasThought ||= bindsThinking && message.content.some((block) => 'prefix' in block);
    const added = verdicts[index]?.filter((verdict) => typeof verdict !== 'string') ?? [];
    kept.push(...added);
    if (added.length === 0 || fits(1)) continue;
    for (; !fits(kept.length > added.length ? 1 / 2 : 1); dropped++) kept.shift();
  }
  return dropped;
}
