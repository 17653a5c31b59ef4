// All that is known of a slash command before the table is loaded.

/** Tells `/help` from a message that starts with a path, such as `/etc/hosts is wrong`. */
export function looksLikeCommand(text: string): boolean {
  return /^\/(?!\.)[\p{L}\p{N}._-]+(\s|$)/u.test(text);
}
