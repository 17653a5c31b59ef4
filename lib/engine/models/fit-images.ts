import { inspectImage, MOST_IMAGE_CHARACTERS, MOST_IMAGES } from './image.js';
import type { Image, Message } from './model.js';

/** The image with its real type, or what is wrong with it. Tools return whatever their servers gave them. */
const inspected = new WeakMap<Image, Image | string>();

function inspect(image: Image): Image | string {
  let verdict = inspected.get(image);
  if (verdict === undefined) {
    const found = inspectImage(Buffer.from(image.data, 'base64'));
    const isExact = 'image' in found && found.image.mime === image.mime && found.image.data === image.data;
    verdict = 'problem' in found ? found.problem : isExact ? image : found.image;
    inspected.set(image, verdict);
  }
  return verdict;
}

/** Keeps the newest images that one request can hold, and tells the model of each that is left out. */
export function fitImages(stored: Message[], isRefused: (image: Image) => boolean) {
  const sent: Image[] = [];
  let characters = 0;

  function admit(image: Image): Image | string {
    const verdict = inspect(image);
    if (typeof verdict === 'string') return verdict;
    if (isRefused(image)) return 'cannot be shown to this model; say so if it matters';
    characters += verdict.data.length;
    if (sent.length === MOST_IMAGES || characters > MOST_IMAGE_CHARACTERS) return 'made room for newer ones';
    sent.push(image);
    return verdict;
  }

  const messages = [...stored].reverse().map((message): Message => {
    if (message.role === 'assistant' || !message.images?.length) return message;
    const verdicts = message.images.map(admit);
    const notes = verdicts.flatMap((verdict) => (typeof verdict === 'string' ? `[An image here ${verdict}.]` : []));
    const images = verdicts.filter((verdict) => typeof verdict !== 'string');
    return { ...message, text: [message.text, ...notes].join('\n'), images };
  });
  return { messages: messages.reverse(), sent };
}
