/** Something that the user can put right. The message is the one line they see. */
export class UsageError extends Error {}
