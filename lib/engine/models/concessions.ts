// An endpoint that refuses an optional part of a request would refuse every later request too. So that part is given
// up, in the open, and stays out for as long as the adapter lives.
import { fitImages } from './fit-images.js';
import { type Image, type Model, ModelError, type ModelRequest, type Reply, type StreamOptions } from './model.js';

const ABOUT_IMAGES = /image|\bvision|multi-?modal|mmproj/i;
const ABOUT_LEVEL =
  /effort|reasoning(?!_content|_details)|thinking\.type|support.{0,20}thinking|thinking.{0,30}support/i;
const ABOUT_SPEED = /speed|fast.mode|service.tier/i;
const ABOUT_THOUGHTS = /reasoning|signature/i;
const BAD_REQUEST = [400, 413, 422];

export function withConcessions(model: Model): Model {
  const refusedLevels = new Set<string>();
  const acceptedImages = new WeakSet<Image>();
  const refusedImages = new WeakSet<Image>();
  let refusesSpeed = false;
  let refusesThoughts = false;

  /** `suspects` are left out on trial. They are blamed only if the request passes without them. */
  async function stream(request: ModelRequest, options: StreamOptions, suspects: Image[]): Promise<Reply> {
    const stored = refusesThoughts ? request.messages.map(withoutReplay) : request.messages;
    const { messages, sent } = fitImages(stored, (image) => refusedImages.has(image) || suspects.includes(image));
    const reasoning = request.reasoning && !refusedLevels.has(request.reasoning) ? request.reasoning : undefined;
    const isFast = request.isFast && !refusesSpeed;
    try {
      const reply = await model.stream({ ...request, messages, reasoning, isFast }, options);
      for (const image of sent) acceptedImages.add(image);
      for (const image of suspects) refusedImages.add(image);
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind === 'auth') throw error;
      const { status = 0, detail = '' } = error.details;
      if (error.kind === 'too_long' && status !== 413) throw error;
      const isBad = BAD_REQUEST.includes(status);
      const retryWithout = (what: string, images = suspects) => {
        options.onEvent({ type: 'retry', reason: `${model.id} refused a request with ${what}. Going on without.` });
        return stream(request, options, images);
      };

      if (isBad && isFast && ABOUT_SPEED.test(detail)) {
        refusesSpeed = true;
        return retryWithout('the fast tier');
      }
      if (isBad && reasoning && ABOUT_LEVEL.test(detail)) {
        refusedLevels.add(reasoning);
        return retryWithout(`the reasoning level ${reasoning}`);
      }
      if (isBad && ABOUT_THOUGHTS.test(detail) && stored.some((message) => withoutReplay(message) !== message)) {
        refusesThoughts = true;
        return retryWithout('its earlier reasoning');
      }
      // For a model without vision, OpenRouter answers 404 and local servers 500.
      const blamesImages = [404, 500].includes(status) && ABOUT_IMAGES.test(detail);
      if (sent.length === 0 || !(isBad || blamesImages)) throw error;
      const fresh = sent.filter((image) => !acceptedImages.has(image));
      return retryWithout('images', [...suspects, ...(fresh.length > 0 ? fresh : sent)]);
    }
  }

  return {
    id: model.id,
    contextWindow: model.contextWindow,
    stream: (request, options) => stream(request, options, []),
  };
}

/** Anthropic's thoughts have no origin, and its adapter mends their refusal itself. */
function withoutReplay(message: ModelRequest['messages'][number]): typeof message {
  if (message.role !== 'assistant') return message;
  const content = message.content.filter((block) => block.type !== 'thinking' || !block.origin);
  return content.length === message.content.length ? message : { ...message, content };
}
