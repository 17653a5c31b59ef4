/** Ends the message of a /moa turn, which so stays one whichever client submits it, and when it is retried. */
export const MOA_MARK = '\n\n[Other models are asked for advice on this message.]';
