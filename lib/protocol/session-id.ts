/** What a client may choose as a session's id, which becomes a file's name. */
export const SESSION_ID = /^\w[\w.:@-]{0,127}$/;
