// What stands for a secret in the conversation. Its tag tells one secret from another, and nothing of the value.

export const MASK = /\[redacted:([\da-f]{8})\]/g;

export const maskOf = (tag: string) => `[redacted:${tag}]`;

export const masksIn = (text: string): string[] => text.match(MASK) ?? [];
