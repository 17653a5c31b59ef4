const MAX_MENTIONS = 20;
const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]+))/g;

/** What follows each @, less the punctuation of the sentence. Not all of them need be files. */
export function mentionsIn(text: string): string[] {
  const names = [...text.matchAll(MENTION)].map(([, quoted, bare = '']) => quoted ?? bare.replace(/[.,;:!?)]+$/, ''));
  return [...new Set(names.map((name) => name.replace(/^\.\//, '')))].filter(Boolean).slice(0, MAX_MENTIONS);
}
