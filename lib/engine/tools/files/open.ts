// What the file tools take.
export const LARGEST_EDITED_MB = 16;
const SNIFFED_CHARACTERS = 8192;

export function isBinary(text: string): boolean {
  return text.slice(0, SNIFFED_CHARACTERS).includes('\0');
}
