import { getDocumentProxy } from 'unpdf';
import type { Document } from './document.js';

export async function open(bytes: Uint8Array): Promise<Document> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch((cause: Error) => {
    throw new Error(cause.name === 'PasswordException' ? 'it needs a password' : cause.message);
  });
  return {
    total: pdf.numPages,
    async part(number) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
      return { text: `--- page ${number} ---\n${text.trim() || '(no text; it may be a scan or a drawing)'}` };
    },
  };
}
