/** A file that is read in parts of its own: a PDF's pages, or a notebook's cells. */
export interface DocumentRequest {
  kind: 'pdf' | 'notebook';
  bytes: Uint8Array;
  /** From 1. */
  first: number;
  limit: number;
  mostCharacters: number;
}

export interface Part {
  text: string;
  /** In base 64. */
  images?: string[];
}

export interface Document {
  total: number;
  part(number: number): Promise<Part> | Part;
}

export interface Excerpt {
  total: number;
  parts: Part[];
}
